"""Copy each table in results/ between its markers in the docs."""

import re
from pathlib import Path

from _tables import RESULTS

BLOCK = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def refresh(block: re.Match[str]) -> str:
    table = RESULTS / f"{block[2]}.md"
    if not table.exists():
        return block[0]
    return f"{block[1]}\n{table.read_text(encoding='utf-8')}\n{block[3]}"


if __name__ == "__main__":
    for page in (Path(__file__).parents[1] / "docs").glob("*.md"):
        page.write_text(BLOCK.sub(refresh, page.read_text(encoding="utf-8")), encoding="utf-8")
