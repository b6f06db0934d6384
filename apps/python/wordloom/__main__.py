"""The `wordloom` command, which starts one of the two programs in the package."""

import os
import sys
from pathlib import Path

from wordloom import __version__
from wordloom.run import CONFIGS, find_config

USAGE = """usage: wordloom COMMAND [ARGUMENT...]

  train ...      train word vectors, for example: --config royal_family
  vectors ...    query, score and convert vectors
  configs        list the example configs, which --config takes by name"""


def main() -> int:
    """Runs the command line, and returns its exit status."""
    command, *arguments = sys.argv[1:] or [""]
    if command in ("train", "vectors"):
        for i, argument in enumerate(arguments):
            if argument.startswith("--config="):
                arguments[i] = "--config=" + find_config(argument.removeprefix("--config="))
            elif i > 0 and arguments[i - 1] == "--config":
                arguments[i] = find_config(argument)
        os.execv(Path(__file__).with_name(command), [f"wordloom {command}", *arguments])
    if command == "configs":
        print(*sorted(one for one in CONFIGS.glob("*.json") if one.stem != "schema"), sep="\n")
    elif command == "--version":
        print("Wordloom", __version__)
    elif command in ("-h", "--help"):
        print(USAGE)
    else:
        print(USAGE, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
