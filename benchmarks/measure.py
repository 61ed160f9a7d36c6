"""The time and memory of one `methylsift` command."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def simulated_once(folder: Path, write: Callable[..., None], *design: int) -> Path:
    """In a process of its own, whose memory the measured one then does not inherit."""
    if not (done := folder / "complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with ProcessPoolExecutor(1) as process:
            process.submit(write, folder, *design).result()
        done.touch()
    return folder


def measure(home: Path, *arguments: object) -> tuple[float, float]:
    """Seconds, and peak resident gigabytes with mapped files included. The project stays in `home`."""
    command = [sys.executable, "-m", "methylsift", *map(str, arguments), "--keep-project", "--out", str(home / "out")]
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"METHYLSIFT_HOME": str(home)})
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
