"""Opens an exported report in headless Chromium, and moves its slider.

    python check_report.py [PROGRAM]

Needs `chromium` on PATH, or CHROMIUM set to another.
"""

import base64
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SCENARIO = """title: "</svg><b>bold</b>"
task: {kind: pairs, valid: 0, tokens: spaces, examples: [["</svg> <b>", "=1+1 x"], ["<b> y", "</script>"]]}
model: {kind: rnn}
train: {steps: 40}
"""
PROBE = """<script>
const seen = () => [...document.querySelectorAll(".frame")].filter(f => f.offsetHeight).map(f => f.dataset.step);
const before = seen();
slider.value = 0;
slider.dispatchEvent(new Event("input"));
document.body.dataset.result = btoa(JSON.stringify({
  before, after: seen(), label: document.getElementById("shown").textContent,
  heading: document.querySelector("h1").textContent, bold: document.querySelectorAll("b").length,
  loaded: performance.getEntriesByType("resource").length,
}));
</script></body>"""
WANTED = {"before": ["40"], "after": ["0"], "label": "0", "heading": "</svg><b>bold</b>", "bold": 0, "loaded": 0}
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


def main(program: str = "target/release/attnlab") -> None:
    with tempfile.TemporaryDirectory() as folder:
        scenario, page = Path(folder, "s.yaml"), Path(folder, "report.html")
        scenario.write_text(SCENARIO)
        subprocess.run([program, "export", scenario, page], check=True)
        page.write_text(page.read_text().replace("</body>", PROBE))
        # Chromium will not start as root with its sandbox on.
        as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        options = ["--headless", *QUIET.split(), "--disable-sync", f"--user-data-dir={folder}/profile", *as_root]
        browser = [os.environ.get("CHROMIUM", "chromium"), *options, "--dump-dom", page.as_uri()]
        dom = subprocess.run(browser, capture_output=True, text=True, check=True).stdout
    result = re.search(r'data-result="([^"]*)"', dom)
    found = json.loads(base64.b64decode(result[1])) if result else None
    if found != WANTED:
        sys.exit(f"found {found}, wanted {WANTED}")
    print("the slider moves the grid, text stays text, and nothing is loaded")


if __name__ == "__main__":
    main(*sys.argv[1:])
