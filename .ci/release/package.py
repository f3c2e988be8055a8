"""What a release holds besides the build: package.py licences TARGET | archive TARGET FROM TO | sums FOLDER TAG"""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

NOTICES = Path("python/attnlab/THIRD-PARTY.txt")


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], encoding="utf-8")


def packages(*flags: str) -> Any:
    return json.loads(cargo("metadata", "--format-version", "1", *flags))["packages"]


def version() -> str:
    return str(packages("--no-deps")[0]["version"])


def licences(target: str) -> None:
    """The terms of every crate and font in the binary, in their owners' words."""
    tree = cargo("tree", "--edges", "normal,no-proc-macro", "--prefix", "none", "--target", target)
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()[1:]}
    owners = {Path("src/export/fonts/OFL.txt").read_text(encoding="utf-8"): ["Nanum Gothic Coding"]}
    lines = []
    for crate in packages("--filter-platform", target):
        if (crate["name"], f"v{crate['version']}") not in linked:
            continue
        lines.append(f"{crate['name']} {crate['version']}: {crate['license']}; {crate['repository']}")
        for file in sorted(Path(crate["manifest_path"]).parent.rglob("*")):
            if file.is_file() and file.name.upper().startswith(("LICEN", "COPYING", "NOTICE")):
                owners.setdefault(file.read_text(encoding="utf-8", errors="replace"), []).append(crate["name"])
    texts = [f"\n==== {', '.join(names)} ====\n{text}" for text, names in owners.items()]
    NOTICES.write_text("\n".join(lines + texts), encoding="utf-8")


def archive(target: str, wheels: str, out: str) -> None:
    """Moves the wheel to `out`, beside an archive of the very binary that it holds."""
    [wheel] = Path(wheels).glob("*.whl")
    name = f"attnlab-{version()}-{target}"
    with tempfile.TemporaryDirectory() as staging, zipfile.ZipFile(wheel) as contents:
        folder = Path(staging, name)
        folder.mkdir()
        [entry] = (entry for entry in contents.namelist() if ".data/scripts/" in entry)
        program = folder / Path(entry).name
        program.write_bytes(contents.read(entry))
        program.chmod(0o755)
        shutil.copy("README.md", folder)
        shutil.move(NOTICES, folder)
        shutil.make_archive(str(Path(out, name)), "zip" if "windows" in target else "gztar", staging, name)
    wheel.replace(Path(out, wheel.name))


def sums(folder: str, tag: str) -> None:
    if tag != f"v{version()}":
        sys.exit(f"the tag is {tag}, but Cargo.toml says {version()}")
    files = sorted(Path(folder).glob("attnlab-*"))
    lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files]
    Path(folder, "SHA256SUMS").write_text("".join(lines))


if __name__ == "__main__":
    commands: dict[str, Any] = {"licences": licences, "archive": archive, "sums": sums}
    commands[sys.argv[1]](*sys.argv[2:])
