"""Run the named benchmarks, or all of them, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

everything = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[!_]*.py")
    if "__main__" in path.read_text("utf-8")
)
failed = []
for name in sys.argv[1:] or everything:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
        failed.append(name)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
