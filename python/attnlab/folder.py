"""Writes the folder that docs/recording.md describes."""

import json
import os
import shutil
import uuid
from pathlib import Path
from typing import Any

import numpy as np

LOG = "attnlab.jsonl"
ARRAYS = "attnlab-arrays"
FORMAT = 1
to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Folder:
    def __init__(self, path: str | os.PathLike[str], resume: bool, overwrite: bool) -> None:
        if resume and overwrite:
            raise ValueError("give resume=True or overwrite=True, not both")
        self.path = Path(path).expanduser().absolute()
        self.log = self.path / LOG
        self.run = uuid.uuid4().hex[:8]
        self.files_written = 0
        self.is_resuming = resume and self.log.exists()
        if overwrite:
            self.log.unlink(missing_ok=True)
            shutil.rmtree(self.path / ARRAYS, ignore_errors=True)
        (self.path / ARRAYS).mkdir(parents=True, exist_ok=True)
        if self.is_resuming:
            # A crash may have left half a line.
            os.truncate(self.log, self.log.read_bytes().rfind(b"\n") + 1)
            return
        try:
            self.log.touch(exist_ok=False)
        except FileExistsError:
            raise FileExistsError(
                f"{path} holds a recording already. Name another folder, "
                "or give resume=True to go on with it, or overwrite=True to replace it"
            ) from None
        self._append([{"format": FORMAT, "run": self.run}])

    def write(self, step: int, lines: list[dict[str, Any]]) -> None:
        """Arrays go to one file first, so a line never names what is not there yet."""
        name = f"{ARRAYS}/{step:07}-{self.run}-{self.files_written}.npz"
        arrays: dict[str, Any] = {}
        for index, line in enumerate(lines):
            for key, value in line.items():
                if isinstance(value, np.ndarray):
                    arrays[f"{index}.{key}"] = value
                    line[key] = f"{name}#{index}.{key}"
        if arrays:
            np.savez(self.path / name, **arrays)
            self.files_written += 1
        restart = [{"restart": True}] if self.is_resuming else []
        self._append([{"step": step, **line} for line in restart + lines])
        self.is_resuming = False

    def _append(self, lines: list[dict[str, Any]]) -> None:
        unwritten = "".join([to_json(line) + "\n" for line in lines]).encode()
        # This runs at every step, and a buffer would take longer to set up than the write.
        with open(self.log, "ab", buffering=0) as log:
            while unwritten:
                unwritten = unwritten[log.write(unwritten) :]
