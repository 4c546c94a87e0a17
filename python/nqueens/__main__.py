"""`python -m nqueens` runs the command, even where pip has put it in a folder that is not on PATH."""

import os
import signal
import subprocess
import sys
from importlib.metadata import files
from pathlib import Path


def find_command() -> str:
    for file in files("nqueens-count") or []:
        if file.name in ("nqueens", "nqueens.exe") and (path := Path(str(file.locate()))).is_file():
            return str(path.resolve())
    sys.exit("error: the nqueens command is not where pip put it; install nqueens-count again")


def main() -> None:
    words = [find_command(), *sys.argv[1:]]
    if sys.platform == "win32":
        # Windows cannot replace a process. Ctrl-C reaches both, and the command must have time to save its work.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(words))
    os.execv(words[0], words)


if __name__ == "__main__":
    main()
