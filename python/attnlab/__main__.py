"""`python -m attnlab` is the `attnlab` command."""

import os
import signal
import subprocess
import sys

from .program import find_program


def main() -> int:
    try:
        command = [find_program(), *sys.argv[1:]]
    except FileNotFoundError as error:
        sys.exit(f"error: {error}")
    # Exercises then run in this same Python.
    os.environ.setdefault("ATTNLAB_PYTHON", sys.executable)
    if os.name != "nt":
        os.execv(command[0], command)
    # Windows cannot replace a process. Ctrl-C reaches both, and is the program's to deal with.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main())
