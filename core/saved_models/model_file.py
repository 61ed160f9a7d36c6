"""model.zip: plain JSON and arrays. Opening one runs nothing."""

import io
import json
import zipfile
from dataclasses import astuple

import numpy as np
from pydantic import TypeAdapter

from core.arrays import Floats, Strings
from core.errors import InputError
from core.io import limits
from core.io.source import SourceFile, open_bytes
from core.saved_models.formulas import FORMULAS
from core.saved_models.model import Card, Model
from core.saved_models.training_profile import MOST_COMPONENTS, SKETCH_SIZES, Subspace, TrainingProfile

FORMAT = "methylsift-model"
FORMAT_VERSION = 4
CARD_FILE = "model.json"
MOST_BYTES = 500_000_000
PROFILE_SHAPES = {
    "means": ("sites",),
    "scales": ("sites",),
    "loadings": ("sites", "components"),
    "deviations": ("sites",),
    "farthest": (),
    "residual_squares": ("sites",),
    "usual_residual": (),
    "sketches": ("samples", "sums"),
    "radii": ("samples",),
}


def model_members(model: Model) -> dict[str, bytes]:
    """The contents of each file of model.zip, by its name."""
    card = {"format": FORMAT, "version": FORMAT_VERSION, **TypeAdapter(Card).dump_python(model.card, mode="json")}
    members = {CARD_FILE: json.dumps(card, indent=2, ensure_ascii=False).encode()}
    arrays = {"ids": model.ids, **model.arrays}
    if model.profile:
        parts = vars(model.profile) | vars(model.profile.components)
        arrays |= {f"profile_{name}": parts[name] for name in ("ids", *PROFILE_SHAPES)}
    for name, array in arrays.items():
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        members[f"{name}.npy"] = buffer.getvalue()
    return members


def read_model(source: SourceFile) -> Model:
    """Read and check a model.zip. Raises InputError if it is damaged, too large or from a later version."""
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
    ids = _ids_in(archive, "ids")
    arrays = {name: _numbers_in(archive, name) for name in FORMULAS[card.method].array_names}
    held_out = (*card.validation.case_scores, *card.validation.control_scores)
    line = astuple(card.calibration) if card.calibration else ()
    is_sound = (
        fields["format"] == FORMAT
        and np.isfinite([card.intercept, card.cutoff, card.farthest_in_training, *held_out, *line]).all()
        and all(array.shape[:1] == ids.shape for array in arrays.values())
        and Model(card, ids, arrays).formula.is_sound
        and _is_calibrated(card, arrays)
    )
    if not is_sound:
        raise ValueError
    return Model(card, ids, arrays, _profile_in(archive) if "profile_ids.npy" in archive.namelist() else None)


def _is_calibrated(card: Card, arrays: dict[str, Floats]) -> bool:
    """A ridge must have a calibration that suits its weights, and no other model has one."""
    if not (calibration := card.outcome_calibration):
        return card.method != "ridge"
    outputs = calibration.outputs(np.zeros((1, arrays["weights"].shape[1])) - card.offsets)
    return bool(
        len(card.offsets) == arrays["weights"].shape[1]
        and np.isfinite(outputs).all()
        and len(calibration.table(outputs))
    )


def _profile_in(archive: zipfile.ZipFile) -> TrainingProfile:
    ids = _ids_in(archive, "profile_ids")
    parts = {name: _numbers_in(archive, f"profile_{name}") for name in PROFILE_SHAPES}
    sizes = {"sites": len(ids)}
    for name, axes in PROFILE_SHAPES.items():
        expected = tuple(map(sizes.setdefault, axes, parts[name].shape))
        if (parts[name].ndim, parts[name].shape) != (len(axes), expected) or not np.isfinite(parts[name]).all():
            raise ValueError
    if not parts["scales"].all() or sizes["sums"] > SKETCH_SIZES[1] or sizes["components"] > MOST_COMPONENTS:
        raise ValueError
    return TrainingProfile(
        ids,
        Subspace(parts["means"], parts["scales"], parts["loadings"]),
        parts["deviations"],
        float(parts["farthest"]),
        parts["residual_squares"],
        float(parts["usual_residual"]),
        parts["sketches"],
        parts["radii"],
    )


def _ids_in(archive: zipfile.ZipFile, name: str) -> Strings:
    ids = np.lib.format.read_array(archive.open(f"{name}.npy"))
    if (ids.dtype.kind, ids.ndim) != ("U", 1) or not len(np.unique(ids)) == len(ids) > 0:
        raise ValueError
    return ids


def _numbers_in(archive: zipfile.ZipFile, name: str) -> Floats:
    return np.asarray(np.lib.format.read_array(archive.open(f"{name}.npy")), np.float64)
