"""Sets Methylsift up in its own virtual environment, and starts it. Needs only Python.

python start.py             open the app
python start.py test        run the tests
python start.py ARGUMENTS   the same as `methylsift ARGUMENTS`
"""

import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
ENVIRONMENT = FOLDER / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)
NEWEST_PYTHON = (3, 15)
OLDEST_MACOS = 12
ANOTHER_PYTHON = "Install Python 3.15 from python.org (it can stay beside this one), and start Methylsift with that."


def obstacle(version: "tuple[int, ...]", build: str, machine: str, macos: str = "", has_gil: bool = True) -> str:
    """Why the libraries have no wheels for this Python, with the remedy. `build` is as in “win-amd64”."""
    if not OLDEST_PYTHON <= version <= NEWEST_PYTHON:
        return f"Methylsift needs Python 3.11 to 3.15, and this is {'.'.join(map(str, version))}. {ANOTHER_PYTHON}"
    if not has_gil:
        return "This Python is a free-threaded build, which some of Methylsift's libraries lack. Use the ordinary one."
    if build.startswith("win") and build != "win-amd64":
        return (
            "Methylsift needs the ordinary 64-bit Python. From python.org, install its Windows installer (64-bit), "
            "which also runs on ARM computers."
        )
    if macos and machine != "arm64":
        return (
            "This Python runs as an Intel program, and Numba, which Methylsift needs, is no longer "
            "built for Intel Macs. "
            "If this Mac has Apple silicon, install Python from python.org and use a Terminal that is not opened "
            "with Rosetta. Otherwise use a Mac with Apple silicon, or a computer with Windows or Linux."
        )
    if macos and int(macos.split(".")[0]) < OLDEST_MACOS:
        return f"Methylsift needs macOS {OLDEST_MACOS} or later. Update it under Software Update."
    return ""


def install(requirements_name: str) -> None:
    """Does nothing when this very list is already installed."""
    requirements, installed = FOLDER / requirements_name, ENVIRONMENT / f"installed-{requirements_name}"
    if PYTHON.exists() and installed.exists() and installed.read_bytes() == requirements.read_bytes():
        return
    print(f"Installing {requirements_name} into {ENVIRONMENT}. This takes a few minutes, once.", flush=True)
    try:
        if not PYTHON.exists() or not any(ENVIRONMENT.glob("installed-*")):
            venv.create(ENVIRONMENT, with_pip=True, clear=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"The environment could not be made ({error}). On Debian or Ubuntu, install python3-venv.")
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "--only-binary=:all:"]
    if subprocess.call([*pip, "-r", str(requirements)]):
        sys.exit("The installation failed, as shown above. Check the internet connection and run this again.")
    installed.write_bytes(requirements.read_bytes())


def main(arguments: "list[str]") -> int:
    has_gil = not sysconfig.get_config_var("Py_GIL_DISABLED")
    reason = obstacle(
        sys.version_info[:2], sysconfig.get_platform(), platform.machine(), platform.mac_ver()[0], has_gil
    )
    if reason and not (PYTHON.exists() and any(ENVIRONMENT.glob("installed-*"))):
        sys.exit(reason)
    install("requirements.txt")
    if arguments[:1] == ["test"]:
        install("requirements-dev.txt")
        return subprocess.call([str(PYTHON), "-m", "pytest", *arguments[1:]], cwd=FOLDER)
    # The user's folder stays the current one, so that their relative paths work.
    python = next(filter(shutil.which, ("py", "python") if os.name == "nt" else ("python", "python3")), "python")
    environment = dict(os.environ, PYTHONPATH=str(FOLDER), METHYLSIFT_STARTED_BY=f"{python} {sys.argv[0]}")
    return subprocess.call([str(PYTHON), "-P", "-m", "methylsift", *arguments], env=environment)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
