"""Keeping uploaded models and new samples' scores, so that they outlast a reload."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from core.digests import digest
from core.project.home import private_folder
from core.project.store import Store
from core.saved_models.model import Model


@dataclass(frozen=True)
class SavedModel:
    file_name: str
    model: Model


@dataclass(frozen=True)
class ScoreBook:
    """The scores given so far: in a project's folder, or beside an uploaded model."""

    folder: Path
    method: str = ""

    @property
    def store(self) -> Store:
        return Store(self.folder / f"scored-{self.method}")

    def add(self, model: Model, scores: pd.DataFrame) -> None:
        self.store.save(f"{model_id(model)}-{digest(scores.to_json())}", scores)

    def of(self, model: Model) -> pd.DataFrame:
        """The latest first."""
        return self._joined(self.store.keys(model_id(model)))

    def of_earlier_models(self, model: Model) -> pd.DataFrame:
        return self._joined([key for key in self.store.keys("*") if not key.startswith(model_id(model))])

    def clear(self) -> None:
        self.store.discard(self.store.keys("*"))

    def _joined(self, keys: list[str]) -> pd.DataFrame:
        tables = [self.store.load(key, pd.DataFrame) for key in reversed(keys)]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def model_id(model: Model) -> str:
    return digest(model.card, model.ids, *model.arrays.values())


def keep_model(model: Model, file_name: str) -> str:
    _shelf().save(key := f"model-{model_id(model)}", SavedModel(file_name, model))
    return key


def saved_models() -> dict[str, SavedModel]:
    return {key: _shelf().load(key, SavedModel) for key in _shelf().keys("model")}


def book_of_saved_model(key: str) -> ScoreBook:
    return ScoreBook(_shelf().folder / key)


def forget_model(key: str) -> None:
    """With its scores."""
    _shelf().discard([key])


def _shelf() -> Store:
    return Store(private_folder("models"))
