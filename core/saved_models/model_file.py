"""model.zip: plain JSON and arrays. Opening one runs nothing."""

import io
import json
import zipfile
from dataclasses import astuple

import numpy as np
from pydantic import TypeAdapter

from core.arrays import Floats
from core.errors import InputError
from core.io import limits
from core.io.source import SourceFile, open_bytes
from core.saved_models.model import ARRAYS, Card, Model

FORMAT = "methylsift-model"
FORMAT_VERSION = 2
CARD_FILE = "model.json"
MOST_BYTES = 500_000_000
MAY_HAVE_GAPS = ("control_levels", "case_levels")


def model_members(model: Model) -> dict[str, bytes]:
    card = {"format": FORMAT, "version": FORMAT_VERSION, **TypeAdapter(Card).dump_python(model.card, mode="json")}
    members = {CARD_FILE: json.dumps(card, indent=2, ensure_ascii=False).encode()}
    for name, array in {"ids": model.ids, **model.arrays}.items():
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        members[f"{name}.npy"] = buffer.getvalue()
    return members


def read_model(source: SourceFile) -> Model:
    with open_bytes(source, is_text=False) as (content, _):
        packed = content.read(MOST_BYTES)
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            limits.check_unpacked(unpacked, len(packed), MOST_BYTES, source.name)
            return _checked(archive, source.name)
    except InputError:
        raise
    except Exception:  # zipfile, JSON and NumPy raise errors of many types on a damaged member
        raise InputError(
            "This is not a Methylsift model, or it is damaged.",
            "Use the model.zip of a finished analysis.",
            file=source.name,
        ) from None


def _checked(archive: zipfile.ZipFile, file: str) -> Model:
    if archive.testzip():
        raise ValueError
    fields = json.loads(archive.read(CARD_FILE))
    if fields["format"] == FORMAT and fields["version"] > FORMAT_VERSION:
        raise InputError("A later version of Methylsift saved this model.", "Upgrade to use it.", file=file)
    card = TypeAdapter(Card).validate_python(fields)
    ids, *loaded = (np.lib.format.read_array(archive.open(f"{name}.npy")) for name in ("ids", *ARRAYS[card.method]))
    arrays: dict[str, Floats] = {
        name: np.asarray(array, np.float64) for name, array in zip(ARRAYS[card.method], loaded, strict=True)
    }
    held_out = (*card.validation.case_scores, *card.validation.control_scores)
    line = astuple(card.calibration) if card.calibration else ()
    is_sound = (
        fields["format"] == FORMAT
        and isinstance(ids, np.ndarray)
        and (ids.dtype.kind, ids.ndim) == ("U", 1)
        and len(np.unique(ids)) == len(ids) > 0
        and np.isfinite([card.intercept, card.cutoff, card.farthest_in_training, *held_out, *line]).all()
        and all(array.ndim == 1 + name.startswith("sva") and len(array) == len(ids) for name, array in arrays.items())
        and all(np.isfinite(array).all() for name, array in arrays.items() if name not in MAY_HAVE_GAPS)
        and (
            card.method != "msspca"
            or (arrays["mad"].all() and arrays["sva_effects"].shape == arrays["sva_projection"].shape)
        )
    )
    if not is_sound:
        raise ValueError
    return Model(card, ids, arrays)
