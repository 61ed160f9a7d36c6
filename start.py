"""Sets Methylsift up in its own virtual environment, and starts it. Needs only Python.

python start.py             open the app
python start.py test        run the tests
python start.py ARGUMENTS   the same as `methylsift ARGUMENTS`
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
ENVIRONMENT = FOLDER / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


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
    if subprocess.call([str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "-r", str(requirements)]):
        sys.exit("The installation failed, as shown above. Check the internet connection and run this again.")
    installed.write_bytes(requirements.read_bytes())


def main(arguments: "list[str]") -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Methylsift needs Python 3.11 or later, from python.org.")
    install("requirements.txt")
    if arguments[:1] == ["test"]:
        install("requirements-dev.txt")
        return subprocess.call([str(PYTHON), "-m", "pytest", *arguments[1:]], cwd=FOLDER)
    # The user's folder stays the current one, so that their relative paths work.
    environment = dict(os.environ, PYTHONPATH=str(FOLDER))
    return subprocess.call([str(PYTHON), "-P", "-m", "methylsift", *arguments], env=environment)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
