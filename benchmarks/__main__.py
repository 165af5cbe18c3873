"""Run the named benchmarks, or those of speed and memory, each in a process of its own."""

import subprocess
import sys

failed = []
for name in sys.argv[1:] or ["export", "switch", "window", "video", "correction", "memory"]:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
        failed.append(name)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
