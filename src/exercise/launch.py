"""Starts a check in whichever Python the learner has, and says what that Python lacks."""

import os
import sys

try:
    from attnlab_checker.exercises.main import main

    main(*sys.argv[1:])
except ModuleNotFoundError as error:
    with open(os.path.join(sys.argv[3], "missing.txt"), "w") as missing:
        missing.write(error.name or "")
# Threads that the learner's code started must not keep it alive.
os._exit(0)
