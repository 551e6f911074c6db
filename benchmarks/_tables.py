"""Write a benchmark's table, with the command and the hardware that gave it."""

import os
import platform
import sys
from pathlib import Path

import pandas as pd

RESULTS = Path(__file__).parent / "results"


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    return f"{names[0] if names else platform.processor()}, {os.cpu_count()} cores"


def write_table(name: str, table: pd.DataFrame, card: str | None = None) -> None:
    """Print a table as Markdown, and keep it in results/ for publish.py."""
    rows = [table.columns, ["---"] * table.shape[1], *table.fillna("").to_numpy(dtype=object)]
    data = os.environ.get("BEARING_DATA")
    arguments = [word.replace(data, "$BEARING_DATA") if data else word for word in sys.argv[1:]]
    command = " ".join(["python", f"benchmarks/{Path(sys.argv[0]).name}", *arguments])
    text = "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)
    text += f"\n\n`{command}` ({card or hardware()})\n"
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.md").write_text(text, encoding="utf-8")
    print(text)
