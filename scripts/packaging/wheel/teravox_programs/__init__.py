"""Says where this wheel's programs were installed."""

from pathlib import Path


def folder() -> Path:
    """Return the folder that holds ``teravox`` and ``teravox-server``."""
    # They lie at the top of the environment, and this module's depth below it varies.
    for top in Path(__file__).absolute().parents:
        if (top / "lib/teravox-programs").is_dir() and (top / "bin/teravox-server").is_file():
            return top / "bin"
    raise FileNotFoundError(
        f"no folder above {__file__} has bin/teravox-server; install teravox-programs again"
    )
