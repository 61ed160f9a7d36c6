"""How the sheet was read, and what it leaves unadjusted, in plain words."""

import re
from collections.abc import Mapping

from core.phrases import counted, joined, listed, quoted
from core.quality.examination import Examination
from core.quality.omitted import NOT_A_LINE, ODD_CELLS
from core.sheet import columns
from core.sheet.column_types import Column
from core.study.design import Design
from core.study.study import Cohort

CELLS_NAMED = 4
LEVELS_NAMED = 6
LONGEST_QUOTED = 20


def cell_notes(cohort: Cohort, design: Design) -> list[str]:
    """Notes on every cell of a column in use that was not taken as it stands."""
    in_use = dict.fromkeys([*cohort.outcome.columns, *cohort.covariates, columns.find_column(cohort.sheet, design.age)])
    return [note for name in in_use if name for note in _notes_of(cohort.columns[name])]


def _notes_of(column: Column) -> list[str]:
    notes = []
    where = f"In column {quoted(column.name)},"
    if column.unread:
        notes.append(f"{where} {_cells(column.unread)} could not be read as a number, and counted as missing.")
    if column.interpreted:
        readings = {sample: f" as {column.values[sample]:.4g}" for sample in column.interpreted}
        notes.append(f"{where} we read {_cells(column.interpreted, readings)}.")
    if column.extreme and column.values[list(column.extreme)].isna().all():
        notes.append(
            f"{where} {_cells(column.extreme)} lay far from all other values, and counted as missing. If that is a "
            "true value, confirm it on the Data page or with --keep-extremes."
        )
    elif column.extreme:
        notes.append(f"{where} {_cells(column.extreme)} lay far from all other values, and was kept as you confirmed.")
    return notes


def _cells(by_sample: Mapping[str, str], endings: Mapping[str, str] | None = None) -> str:
    """As in ““>40” (S1) and 2 more”. Each distinct cell is given once."""
    samples_of: dict[str, list[str]] = {}
    for sample, cell in by_sample.items():
        samples_of.setdefault(quoted(cell) if _is_brief(cell) else "a remark", []).append(sample)
    parts = [
        f"{cell} ({', '.join(samples) if len(samples) <= 3 else f'{len(samples)} samples'})"
        f"{(endings or {}).get(samples[0], '')}"
        for cell, samples in samples_of.items()
    ]
    more = [f"{len(parts) - CELLS_NAMED} more"] if len(parts) > CELLS_NAMED else []
    return joined(parts[:CELLS_NAMED] + more)


def _is_brief(cell: str) -> bool:
    """These notes reach the report, and a longer cell may say something private."""
    return len(cell) <= LONGEST_QUOTED and len(re.findall(r"[^\W\d]{2,}", cell)) <= 1


def values_in_brief(column: Column) -> str:
    """A number's range, or a category's levels with their sizes."""
    values = column.values
    if not values.count():
        return "empty"
    missing = f"; {values.isna().sum()} missing" if values.hasnans else ""
    if column.type == "number":
        form = ".0f" if column.is_date else ".4g"
        return f"{'dates, ' if column.is_date else ''}{values.min():{form}} to {values.max():{form}}{missing}"
    if column.type == "category" and values.nunique() <= LEVELS_NAMED:
        return ", ".join(f"{label} ({size})" for label, size in values.value_counts(sort=False).items()) + missing
    return counted(values.nunique(), "different value") + missing


def odd_cells(column: Column) -> str:
    """The distinct cells of a column that were not taken as they stand, joined by commas."""
    return ", ".join(dict.fromkeys(cell for _, cell, _ in cell_readings(column)))


def cell_readings(column: Column) -> list[tuple[str, str, str]]:
    """Each cell that was not taken as it stands: its sample, its text, and what it was taken as."""

    def reading(sample: str) -> str:
        if column.values.notna()[sample]:
            return f"{column.values[sample]:.4g}"
        return f"missing: {'far from all other values' if sample in column.extreme else 'not a number'}"

    cells = {**column.unread, **column.extreme, **column.interpreted}
    return [(sample, cell, reading(sample)) for sample, cell in cells.items()]


def confounder_cautions(examined: Examination) -> list[str]:
    """What could have caused a difference, and is not adjusted for. These stand beside a verdict of signal."""
    omitted = examined.omitted
    notes = []
    for reason in dict.fromkeys(each.reason for each in omitted if each.reason):
        names = listed(each.column for each in omitted if each.reason == reason)
        how = "wholly " if reason in (NOT_A_LINE, ODD_CELLS) else ""
        notes.append(f"{names} could not be {how}adjusted for, since {reason}, and may be a cause.")
    unticked = [each for each in omitted if not each.reason]
    if batches := [each.column for each in unticked if each.is_batch]:
        notes.append(
            f"The phenotype is confounded with {listed(batches)}, which is not adjusted for, so the separation may "
            "be technical."
        )
    for is_aliased, how in ((False, "the phenotype and with the methylation"), (True, "the phenotype exactly")):
        if found := [each.column for each in unticked if each.is_aliased == is_aliased and not each.is_batch]:
            verb = "go" if found[1:] else "goes"
            notes.append(
                f"Not adjusted for: {listed(found)}, which {verb} with {how}. That may be the cause, unless it "
                "follows from the phenotype."
            )
    if examined.cohort.lacks_blood_fractions:
        notes.append(
            "This seems to be blood, and its cell mix could not be estimated or adjusted for. That alone may be the "
            "cause."
        )
    return notes
