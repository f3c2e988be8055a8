"""Finds the `attnlab` program that was installed with this package."""

import os
import shutil
from importlib import metadata

NAME = "attnlab.exe" if os.name == "nt" else "attnlab"


def find_program() -> str:
    """`ATTNLAB` if it is set, or else the wheel's own, which need not be on the path."""
    found = os.environ.get("ATTNLAB") or _installed() or shutil.which(NAME)
    if found is None:
        raise FileNotFoundError("cannot find the attnlab program: install attnlab again, or set ATTNLAB to its path")
    return found


def _installed() -> str | None:
    listed = (file for package in metadata.distributions(name="attnlab") for file in package.files or [])
    paths = (os.path.normpath(file.locate()) for file in listed if file.name == NAME)
    return next(filter(os.path.isfile, paths), None)
