"""settings.toml, and settings given as plain data."""

import math
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields, replace
from typing import Any, TypeVar

import pandas as pd
import tomli_w
from pydantic import TypeAdapter, ValidationError

from core.detection.settings import DetectSettings
from core.differences.settings import DifferencesSettings
from core.errors import InputError
from core.explore.settings import ExploreSettings
from core.io import limits
from core.io.source import SourceFile
from core.io.text import open_text
from core.msspca.settings import PredictSettings
from core.outcomes.change import Change
from core.outcomes.outcome import Outcome
from core.outcomes.survival import Survival
from core.outcomes.trait import Trait
from core.outcomes.two_groups import TwoGroups
from core.phrases import listed
from core.pipelines.plan import Plan, Settings
from core.prediction.settings import RidgeSettings
from core.sheet import columns
from core.study.design import (
    NO_COLUMN,
    Design,
    kinds_without_case,
    propose_design,
    with_test_labels_following,
    without_old_answers,
)

Kind = TypeVar("Kind")
ANSWERS = ("visit", "event", "event_label", "other_time", "merged", "clusters_made")
DEEPEST_SETTING = 5
ENDLESS_KEY = re.compile(r"(?:\.[^.,=\n]*+){100}")
METHOD_SETTINGS = {
    "differences": DifferencesSettings,
    "predict": PredictSettings,
    "detect": DetectSettings,
    "ridge": RidgeSettings,
    "explore": ExploreSettings,
}


def settings_toml(plan: Plan, chapter: str) -> bytes:
    """The contents of settings.toml: the settings that one method reads, and how each cohort's files were read."""
    names = {"look", *(each.name for each in fields(METHOD_SETTINGS[chapter]))}
    chosen = {name: value for name, value in _as_plain(plan.settings).items() if name in names}
    chosen["annotation"] = plan.settings.annotation or ()
    chosen["reading"] = [_as_plain(each.reading) for each in plan.cohorts]
    chosen["layouts"] = {
        layout_name(number, each.sample): each.layout
        for number, files in enumerate(plan.cohorts)
        for each in files.counts
        if each.layout
    }
    return tomli_w.dumps(chosen).encode()


def layout_name(number: int, sample: str) -> str:
    """A sample's key under `layouts` in settings.toml: its name or, in a test cohort, as in “test1:S01”."""
    return f"test{number}:{sample}" if number else sample


def _as_plain(settings: object) -> Any:
    return TypeAdapter(type(settings)).dump_python(settings, exclude_none=True)


def overridden(
    saved: Mapping[str, Any], options: Mapping[str, Any], file: str, *, needs_case: bool = True
) -> dict[str, Any]:
    """A file's settings with the options that were given. A new choice of groups clears what was made for the old."""
    given = {name: value for name, value in options.items() if value is not None}
    for option in ("adjust", "masks", "annotation"):
        if isinstance(value := given.get(option), str | list | tuple):
            names = [value] if isinstance(value, str) else value
            given[option] = tuple(name for name in names if str(name).casefold() != NO_COLUMN)
    if "adjust" in given:
        given |= {"also_adjust": (), "never_adjust": ()}
    if isinstance(columns_named := given.get("keep_extremes"), str):
        given["keep_extremes"] = (columns_named,)
    if isinstance(types := given.get("types"), Mapping):
        given["types"] = tuple(types.items())
    if "drop" in given:
        given["merged"] = (*given.get("merged", ()), *((label, "") for label in given.pop("drop")))
    if "subject" in given:
        given["has_no_subjects"] = str(given["subject"]).casefold() == NO_COLUMN
    if "cell_line" in given:
        given["join_by_snps"] = not validated(bool, given.pop("cell_line"), "", "cell_line")
    design = saved.get("design", {})
    old = validated(Design, design, file, "design")
    given |= _kind_of_outcome(old, given)
    of_design = {name: given.pop(name) for name in list(given) if name in Design.__dataclass_fields__}
    new = validated(Design, design | of_design, file, "design")
    design = design | of_design
    if old.phenotype:
        design |= {name: getattr(without_old_answers(old, new), name) for name in ANSWERS} | of_design
    if "types" in of_design:
        design["types"] = tuple(dict(old.types + new.types).items())
    settings = {**saved, **given}
    if old.case and any(
        getattr(old, name) not in ("", getattr(new, name)) for name in ("phenotype", "case", "controls")
    ):
        following = with_test_labels_following(old, replace(new, test_phenotypes=old.test_phenotypes))
        design |= {
            name: getattr(following, name) for name in ("test_cases", "test_controls", "test_phenotypes")
        } | of_design
        if isinstance(look := settings.get("look"), dict):
            settings["look"] = look | {"case_name": "", "control_name": ""}
    design |= {name: "" for name in ("phenotype", "age", "subject") if getattr(new, name).casefold() == NO_COLUMN}
    if needs_case and not (new.case or new.event_column):
        raise InputError("The case is not named.", "Give the label of the cases, as in --case tumour.")
    return settings | {"design": design}


def _kind_of_outcome(old: Design, given: Mapping[str, Any]) -> dict[str, object]:
    """What the options say of the kind of outcome. With an event column, the case is the label of an event."""
    is_same = str(given.get("phenotype", old.phenotype)).casefold() == old.phenotype.casefold()
    event = str(given.get("event", old.event_column if is_same else ""))
    if event.casefold() not in ("", NO_COLUMN):
        label = given.get("case", old.event_label if event == old.event else "")
        return {"compares": Survival.name, "case": "", "controls": (), "event_label": label}
    if "case" in given:
        return {"compares": TwoGroups.name}
    return {"compares": Trait.name if is_same else TwoGroups.name} if old.event_column else {}


def settings_for(
    sheet: pd.DataFrame, chosen: Mapping[str, Any], file: str = "", *, needs_outcome: bool = True
) -> Settings:
    """Check settings given as plain data, and complete their design from the sheet.

    Columns that were not chosen are found by name. Unless it `needs_outcome`, only a chosen phenotype becomes one.
    """
    settings = validated(Settings, {**chosen, "design": asdict(propose_design(sheet)) | chosen["design"]}, file)
    given = {name.casefold(): kind for name, kind in settings.design.types}
    if "subject" not in chosen["design"] and given.get(settings.design.subject.casefold(), "person") != "person":
        settings = replace(settings, design=replace(settings.design, subject=""))
    if settings.design.compares == Survival.name and "phenotype" not in chosen["design"]:
        settings = replace(settings, design=replace(settings.design, phenotype=""))  # a guess would be the event
    if _is_one_group(sheet, settings.design):
        settings = replace(settings, design=settings.design.without_case(Change))
    if not settings.design.is_complete and (needs_outcome or _names_outcome(sheet, chosen["design"], settings.design)):
        settings = replace(settings, design=settings.design.without_case(_likeliest_kind(sheet, settings.design)))
    if settings.permutations > limits.PERMUTATIONS:
        raise InputError(
            f"{settings.permutations:,} permutations would never finish.",
            f"Ask for at most {limits.PERMUTATIONS:,}; 99 or 999 are usual.",
        )
    return settings


def _names_outcome(sheet: pd.DataFrame, chosen: Mapping[str, Any], design: Design) -> bool:
    """Whether the user gave a phenotype that needs no case. A saved design says itself what it compares."""
    if "compares" in chosen or not chosen.get("phenotype"):
        return False
    return bool(kinds_without_case(sheet, columns.require_column(sheet, design.phenotype, ""), design))


def _is_one_group(sheet: pd.DataFrame, design: Design) -> bool:
    """Whether there are visits, and nothing else to compare."""
    if design.visit.casefold() in ("", NO_COLUMN) or design.compares == Survival.name:
        return False
    column = columns.require_column(sheet, design.phenotype, "") if design.phenotype else None
    if column and column == columns.find_column(sheet, design.visit):
        return not design.case
    return not column or len(columns.group_sizes(sheet[column])) < 2


def _likeliest_kind(sheet: pd.DataFrame, design: Design) -> type[Outcome]:
    column = columns.require_column(sheet, design.phenotype, "") if design.phenotype else None
    if not (found := column and kinds_without_case(sheet, column, design)):
        labels = f", one of {listed(columns.group_sizes(sheet[column]))}" if column else ""
        raise InputError(
            "The case is not named.",
            f"Give the label of the cases with --case{labels}; or a column of numbers or of several "
            "groups with --phenotype.",
        )
    return found[0]


def read_toml(source: SourceFile) -> dict[str, Any]:
    """Parse a settings file. Raises InputError if it is not valid TOML, or is implausibly large or deep."""
    with open_text(source) as text:
        content = text.stream.read(limits.SETTINGS_CHARACTERS + 1)
    limits.check(len(content), limits.SETTINGS_CHARACTERS, "characters", source.name)
    try:
        if ENDLESS_KEY.search(content):  # the parser's time grows with the square of a key's parts
            raise RecursionError
        settings = tomllib.loads(content)
        _check_plausible(settings, (), source.name)
    except RecursionError:
        cause = "Its settings are nested far too deeply."
    except ValueError as error:
        cause = f"This is not valid TOML: {str(error)[:200]}."
    else:
        return settings
    raise InputError(cause, "Start from a run's settings.toml.", file=source.name)


def _check_plausible(value: object, place: tuple[str, ...], file: str) -> None:
    """TOML's integers have 64 bits, though Python reads any."""
    if len(place) > DEEPEST_SETTING:
        raise RecursionError
    if isinstance(value, dict | list):
        for name, entry in value.items() if isinstance(value, dict) else enumerate(value):
            _check_plausible(entry, (*place, str(name)), file)
    elif (isinstance(value, int) and abs(value) >= 2**63) or (isinstance(value, float) and not math.isfinite(value)):
        raise _unusable(place, "the number is out of all range", file)
    elif isinstance(value, str) and len(value) > limits.SETTING_LETTERS:
        raise _unusable(place, f"it has over {limits.SETTING_LETTERS:,} characters", file)


def _unusable(place: Iterable[object], reason: str, file: str) -> InputError:
    name = ".".join(map(str, place))[:100]
    return InputError(f"The setting {name} cannot be used: {reason}.", "Correct or remove it.", file=file)


def validated(kind: type[Kind], values: object, file: str, *place: str) -> Kind:
    """Plain data as an object of this type. Raises InputError, which names the first unusable setting."""
    try:
        return TypeAdapter(kind).validate_python(values, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        reason = "there is no such setting" if first["type"].startswith("unexpected") else first["msg"].lower()
        raise _unusable((*place, *first["loc"]), reason, file) from None
