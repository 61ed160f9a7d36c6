"""Commands for the user to type, in the way that they started Methylsift."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from core.io.names import base_name

START_SCRIPT = Path(__file__).resolve().parents[2] / "start.py"
STARTED_BY = "METHYLSIFT_STARTED_BY"
"""start.py sets this to the name of Python and its own path, since it puts no `methylsift` on the PATH."""


def launch_words(*, with_folder: bool = False) -> list[str]:
    """The words that start Methylsift: “methylsift” if that is on the PATH, and else Python and start.py.

    Without the folder, they are fit to show to others, and work in Methylsift's own.
    """
    python, _, script = os.environ.get(STARTED_BY, "").partition(" ")
    if not python and not shutil.which("methylsift"):  # as under `streamlit run`, or in a folder of its own
        python = "python" if shutil.which("python") else "python3"
        if not START_SCRIPT.is_file():
            return [sys.executable if with_folder else python, "-m", "methylsift"]
        script = str(START_SCRIPT)
    return [python, script if with_folder else base_name(script)] if script else ["methylsift"]


def command_line(words: Sequence[str]) -> str:
    """The words as one command, quoted for this system's shell. Windows's prompt knows no single quotation marks."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
