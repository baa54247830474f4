"""Prints viewer/python/teravox/keywords.py, from the option tables of a built service.

After a change to an option table, run this from the project's root:

    PYTHONPATH=build/python python3 scripts/python_keywords.py > viewer/python/teravox/keywords.py
"""

import json
import keyword
import textwrap
from typing import Any

from teravox import messages
from teravox.private_service import PrivateService
from teravox.session import Session

Options = dict[str, str]

HEAD = '''"""Each command's keywords. scripts/python_keywords.py writes this file."""

from typing import Annotated, Any, TypedDict

# fmt: off
'''
CHOSEN_AT_OPENING = {"hdu", "stokes", "time"}
# The package chooses the encoding, dilate=False stands for the other, and two commands have none.
NOT_OFFERED = {"encoding", "no_dilate"}
WITHOUT_KEYWORDS = {"calibrate", "close"}
OVERWRITE = {"overwrite": "Replace a cube or a file of that name"}


def options_of(command: Any) -> Options:
    options = {
        option.name + "_" * keyword.iskeyword(option.name): option.help
        for option in command.options
        if not option.is_argument and option.name not in NOT_OFFERED
    }
    return options | OVERWRITE if options.keys() & {"as_", "on_service"} else options


def class_text(name: str, base: str, options: Options) -> str:
    lines = [f"\n\nclass {name}({base}, total=False):"]
    for option, help_text in options.items():
        pieces = textwrap.wrap(help_text, 80 - len(option) - 12, drop_whitespace=False)
        indent = "\n" + " " * (len(option) + 21)
        lines.append(f"    {option}: Annotated[Any, {indent.join(map(json.dumps, pieces))}]")
    return "\n".join(lines) + "\n"


def module_text(commands: dict[str, Options]) -> str:
    """Options that many commands share go into base classes."""
    opening = {
        name: text for name, text in commands["info"].items() if commands["noise"].get(name) == text
    }
    cube = {name: text for name, text in opening.items() if name not in CHOSEN_AT_OPENING}
    masked = {name: commands["stats"][name] for name in ("mask", "mask_by", "source")}
    text = HEAD + class_text("CubeOptions", "TypedDict", cube)
    text += class_text("MaskedCubeOptions", "CubeOptions", masked)
    text += class_text(
        "OpenOptions", "CubeOptions", {n: opening[n] for n in sorted(CHOSEN_AT_OPENING)}
    )
    for command, options in sorted(commands.items()):
        base, inherited = "TypedDict", set[str]()
        if opening.keys() <= options.keys():
            base, inherited = "CubeOptions", set(opening)
        if masked.keys() <= options.keys():
            base, inherited = "MaskedCubeOptions", inherited | set(masked)
        own = {name: text for name, text in options.items() if name not in inherited}
        text += class_text(command.title().replace("-", "") + "Options", base, own)
    return text


def main() -> None:
    private = PrivateService([])
    listed = Session(private.url, private).call(messages.CommandsRequest()).reply.commands
    commands = {one.name: options_of(one) for one in listed if one.name not in WITHOUT_KEYWORDS}
    print(module_text(commands), end="")


if __name__ == "__main__":
    main()
