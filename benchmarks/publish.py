"""Copy each table in results/ between its markers in the docs, and from there into the README.

A marker in the README may choose rows by a pattern: <!-- table: NAME PATTERN -->.
"""

import re
from pathlib import Path

from _tables import RESULTS

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(
    r"(?P<start><!-- table: (?P<name>[\w-]+) (?:(?P<rows>[^\n]+) )?-->\n)(?P<body>.*?)<!-- end -->",
    re.DOTALL,
)
tables = {path.stem: path.read_text(encoding="utf-8") for path in RESULTS.glob("*.md")}


def refresh(block: re.Match[str]) -> str:
    table = tables.setdefault(block["name"], block["body"].strip() + "\n")
    if block["rows"] and table.strip():
        header, rule, *lines = table.splitlines()
        rows = [line for line in lines if line.startswith("|") and re.search(block["rows"], line)]
        table = "\n".join([header, rule, *rows]) + "\n"
    return f"{block['start']}\n{table}\n<!-- end -->"


if __name__ == "__main__":
    for page in [*(ROOT / "docs").glob("*.md"), ROOT / "README.md"]:
        page.write_text(BLOCK.sub(refresh, page.read_text(encoding="utf-8")), encoding="utf-8")
