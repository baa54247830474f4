"""Print a compile database with one g++ command for each file, as clang-tidy needs it."""

import json
import sys
from pathlib import Path


def main() -> None:
    entries: list[dict[str, str]] = json.loads(Path(sys.argv[1]).read_text())
    by_file = {entry["file"]: entry for entry in entries if " -x cu " not in entry["command"]}
    json.dump(list(by_file.values()), sys.stdout)


if __name__ == "__main__":
    main()
