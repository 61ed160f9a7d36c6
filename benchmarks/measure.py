"""The time and memory of one `methylsift` command."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    gigabytes: float
    """Peak resident size, with mapped files."""
    estimate: str
    """What the command said beforehand."""

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.0f} s of CPU, {self.gigabytes:.2f} GB. {self.estimate}"


def simulated_once(folder: Path, write: Callable[..., None], *design: int) -> Path:
    """In a process of its own, whose memory the measured one then does not inherit."""
    if not (done := folder / "complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with ProcessPoolExecutor(1) as process:
            process.submit(write, folder, *design).result()
        done.touch()
    return folder.resolve()


def measure(home: Path, *arguments: object, checkout: Path | None = None) -> Run:
    """The project stays in `home`."""
    home = home.resolve()
    command = [sys.executable, "-m", "methylsift", *map(str, arguments), "--keep-project", "--out", str(home / "out")]
    started = time.perf_counter()
    environment = os.environ | {"METHYLSIFT_HOME": str(home), "PYTHONDONTWRITEBYTECODE": ""}  # as when installed
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=checkout, env=environment)
    estimates = [line.strip() for line in process.stdout or () if "should take" in line]
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    gigabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return Run(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, gigabytes, " ".join(estimates))
