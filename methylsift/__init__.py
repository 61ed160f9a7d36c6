"""The `methylsift` command."""

import sys
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# In a checkout the app lies beside this package; a wheel carries it inside.
APP_FOLDER = _PACKAGE.parent if (_PACKAGE.parent / "core" / "msspca").is_dir() else _PACKAGE / "_app"
sys.path.insert(0, str(APP_FOLDER))
