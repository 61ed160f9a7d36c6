"""Methylsift from Python. See docs/python.md."""

import importlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING

_PACKAGE = Path(__file__).resolve().parent
# In a checkout the app lies beside this package; a wheel carries it inside.
APP_FOLDER = _PACKAGE.parent if (_PACKAGE.parent / "core" / "msspca").is_dir() else _PACKAGE / "_app"
sys.path.insert(0, str(APP_FOLDER))

if TYPE_CHECKING:
    from core.errors import InputError
    from methylsift.detection import Detection, detect
    from methylsift.estimator import MSSPCA
    from methylsift.exploration import Exploration, explore
    from methylsift.models import SavedModel, load_model
    from methylsift.ridge_estimators import GroupClassifier, RiskScore, TraitRegressor
    from methylsift.site_tests import Differences, differences
    from methylsift.tables import read

__all__ = [
    "MSSPCA",
    "Detection",
    "Differences",
    "Exploration",
    "GroupClassifier",
    "InputError",
    "RiskScore",
    "SavedModel",
    "TraitRegressor",
    "detect",
    "differences",
    "explore",
    "load_model",
    "read",
]
_MODULES = {
    "InputError": "core.errors",
    "Detection": "methylsift.detection",
    "detect": "methylsift.detection",
    "Differences": "methylsift.site_tests",
    "differences": "methylsift.site_tests",
    **dict.fromkeys(["Exploration", "explore"], "methylsift.exploration"),
    "MSSPCA": "methylsift.estimator",
    **dict.fromkeys(["GroupClassifier", "RiskScore", "TraitRegressor"], "methylsift.ridge_estimators"),
    "SavedModel": "methylsift.models",
    "load_model": "methylsift.models",
    "read": "methylsift.tables",
}


def __getattr__(name: str) -> object:
    """Each name is imported when first used, so that the command starts quickly."""
    if name not in _MODULES:
        raise AttributeError(f"module 'methylsift' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)
