"""Write history-1.db, which every later version must read. Run it only for format 1."""

import json
import tempfile
from pathlib import Path

from sklearn_bearing.workflows import monitor, write_example_plant

HERE = Path(__file__).parent

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        manifest = write_example_plant(folder, n_days=16)
        lines = manifest.read_text().splitlines()
        manifest.write_text("\n".join(line for line in lines if "Conveyor" not in line))
        plant = monitor(manifest, history=HERE / "history-1.db", restart={"Fan 2": "2025-01-03"})
    print(json.dumps([[p.machine, p.point, p.status, p.fault] for p in plant]))
