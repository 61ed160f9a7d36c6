"""Merging a settings file with the options that override it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from core.errors import InputError
from core.io.source import SourceFile
from core.study.assembly import Design, with_test_labels_following
from core.workflow.exports import read_toml, validated

COLUMN_OPTIONS = ("phenotype", "age", "subject")
GROUP_OPTIONS = ("phenotype", "case", "controls")


def chosen_settings(
    file: Path | None, options: Mapping[str, object], design_options: Mapping[str, object]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings that were chosen, and those of the design table among them."""
    chosen = read_toml(SourceFile.at(file)) if file else {}
    chosen |= {name: value for name, value in options.items() if value is not None}
    design = chosen.pop("design", {})
    if not isinstance(design, dict):
        raise InputError("The setting design must be a table.", "Write it as [design].", file=str(file))
    given = {name: value for name, value in design_options.items() if value is not None}
    if isinstance(look := chosen.get("look"), dict) and _changes_groups(design, given):
        look |= {"case_name": "", "control_name": ""}  # they would label other people
    if design.get("test_cases") or design.get("test_controls"):
        saved = validated(Design, design, str(file))
        following = with_test_labels_following(saved, validated(Design, design | given, str(file)))
        design |= {name: getattr(following, name) for name in ("test_cases", "test_controls")}
    if design.get("phenotype") and given.get("phenotype", design["phenotype"]) != design["phenotype"]:
        design.pop("test_phenotypes", None)
    design |= given
    design |= {name: "" for name in COLUMN_OPTIONS if str(design.get(name, "")).casefold() == "none"}
    if not design.get("case"):
        raise InputError("The case is not named.", "Give the label of the cases, as in --case tumour.")
    return chosen, design


def _changes_groups(design: Mapping[str, Any], given: Mapping[str, object]) -> bool:
    return any(design.get(name) and given.get(name, design[name]) != design[name] for name in GROUP_OPTIONS)
