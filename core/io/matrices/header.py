"""What each column of a matrix file holds, judged by its name and its first cells."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from core.cells import is_missing, parse_number, repeated
from core.errors import InputError
from core.io.delimited import Layout, short_header
from core.io.probes import SITE_ID, mostly_site_ids
from core.phrases import listed, quoted

_GAP = r"[\s._-]*"
SUFFIXES = {
    "detection": rf"detection(?:{_GAP}p{_GAP}(?:val(?:ue)?s?)?)?|p{_GAP}val(?:ue)?s?|det{_GAP}p",
    "unmethylated": rf"unmeth(?:ylated)?(?:{_GAP}(?:signal|intensity))?|signal{_GAP}a",
    "methylated": rf"meth(?:ylated)?(?:{_GAP}(?:signal|intensity))?|signal{_GAP}b",
    "value": rf"(?:avg{_GAP})?beta(?:{_GAP}values?)?",
    "other": r"intensity|avg_nbeads_[ab]|bead_stderr_[ab]",
}
# R numbers repeated headings, as in “Detection Pval.1”.
SUFFIXED = re.compile(
    r"(?:(?P<sample>.*?)[\s._-]+)??(?:"
    + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in SUFFIXES.items())
    + r")(?:\.\d+)?",
    re.IGNORECASE,
)
NAMES_NO_SAMPLE = re.compile(rf"(?:m{_GAP})?values?|betas|levels?|methylation|x|v[12]", re.IGNORECASE)
"""What GEO, R and others call the one column of a single sample's file."""
ANNOTATION = re.compile(
    r"chr(om(osome)?)?(_\w+)?|mapinfo|start|end|pos(ition)?(_\w+)?|strand|index|unnamed: \d+|\.\.\.\d+|gene.*|entrez.*|"
    r"ucsc_.*|genome_build|coordinate_36|address.*|probeid_[ab]|distance_to_tss|transcript_id|cgi_coordinate|feature_type",
    re.IGNORECASE,
)


@dataclass
class Columns:
    """Column numbers, by the sample that they belong to."""

    ids: int
    value: dict[str, int] = field(default_factory=dict)
    methylated: dict[str, int] = field(default_factory=dict)
    unmethylated: dict[str, int] = field(default_factory=dict)
    detection: dict[str, int] = field(default_factory=dict)
    annotation: list[str] = field(default_factory=list)
    text: dict[str, str] = field(default_factory=dict)
    """Columns dropped for holding no numbers, each with an example."""

    @property
    def samples(self) -> list[str]:
        first_columns = self.methylated | self.value
        return sorted(first_columns, key=first_columns.__getitem__)

    @property
    def numeric(self) -> list[int]:
        kinds = (self.value, self.methylated, self.unmethylated, self.detection)
        return sorted(column for kind in kinds for column in kind.values())


def find_id_column(names: Sequence[str], preview: Sequence[Sequence[str]]) -> int:
    """The first that holds probe ids; else the first, past any unnamed row numbers or empty margin."""
    columns = [_cells(preview, index) for index in range(len(names)) if index < 20 or index == len(names) - 1]
    for index, cells in enumerate(columns):
        if mostly_site_ids(cells):
            return index if index < 20 else len(names) - 1
    texts = [index for index, cells in enumerate(columns[:20]) if _is_text(cells) and len(set(cells)) == len(cells)]
    is_margin = not names[0] and all(cell.isdecimal() or not cell for cell in columns[0])
    return texts[0] if texts and (is_margin or (not _is_text(columns[0]) and "." in "".join(columns[0]))) else 0


def check_header(layout: Layout, sheet_cells: Collection[str], file: str) -> None:
    """For samples in columns. Refuses a header that would put values under other samples' names."""
    if SITE_ID.fullmatch(layout.names[0]) and all(parse_number(name) is not None for name in layout.names[1:]):
        raise InputError(
            f"The table begins with the values of {quoted(layout.names[0])}: its header is missing, or has too few "
            "names.",
            "Give it a first row with a name for every column.",
            file=file,
            line=layout.header_line,
        )
    if not layout.has_row_names or len(layout.names) < 3:
        return
    first, *others = layout.names[1:]
    if first in sheet_cells or _is_text(_cells(layout.preview, 1)) or ANNOTATION.fullmatch(first):
        return
    has_twin = _shape(first) in map(_shape, others)
    only_others_are_numbered = "0" not in _shape(first) and all("0" in _shape(name) for name in others)
    if only_others_are_numbered or (not has_twin and all(name in sheet_cells for name in others)):
        raise short_header(first, file, layout.header_line)


def _shape(name: str) -> str:
    """Equal for “S01” and “S117”."""
    return re.sub(r"\d+", "0", name)


def sort_columns(
    names: Sequence[str], preview: Sequence[Sequence[str]], ids: int, lone_sample: str, file: str, line: int
) -> Columns:
    """`lone_sample` names a column that is headed just “beta” or “VALUE”."""
    found = Columns(ids)
    seen = []
    previous = lone_sample
    is_lone = sum(not SUFFIXED.fullmatch(name) and not _is_text(_cells(preview, at)) and at != ids
                  for at, name in enumerate(names[:20])) == 1  # fmt: skip
    for index, name in enumerate(names):
        if index == ids or _set_aside(found, index, name, _cells(preview, index), file, line):
            continue
        match = SUFFIXED.fullmatch(name)
        kind, sample = (str(match.lastgroup), match["sample"]) if match else ("value", name)
        if is_lone and not match and NAMES_NO_SAMPLE.fullmatch(name):
            sample = ""
        if kind == "other":
            found.annotation.append(name)
            continue
        sample = sample or (previous if kind == "detection" else lone_sample)
        getattr(found, kind)[sample], previous = index, sample
        seen.append((kind, sample))
    if twice := [sample for (kind, sample), times in Counter(seen).items() if times > 1]:
        cause = f"Sample names are repeated in the header: {listed(twice)}."
        remedy = "Give each its own name, or remove the copies."
    elif odd := sorted(found.methylated.keys() ^ found.unmethylated.keys()):
        cause = f"{listed(odd)} has only one of the two signals."
        remedy = "Export both methylated and unmethylated signals."
    elif odd := sorted(found.detection.keys() - set(found.samples)):
        cause = f"There are detection p-values for {listed(odd)}, but no such sample."
        remedy = "Name both columns alike."
    elif not found.samples and found.text:
        name, example = next(iter(found.text.items()))
        cause = f"There is text among the values: {quoted(example)} in column {quoted(name)}."
        remedy = "A matrix needs a column of numbers for each sample. Check that it is not the sample sheet."
    elif not found.samples:
        cause = "No column holds a sample's values."
        remedy = "A matrix needs CpG ids, then a column of numbers for each sample."
    else:
        return found
    raise InputError(cause, remedy, file=file, line=line)


def sort_cpg_columns(names: Sequence[str], preview: Sequence[Sequence[str]], ids: int, file: str, line: int) -> Columns:
    """For samples in rows. A column such as age or group must not slip in among the CpGs."""
    found = Columns(ids)
    are_probes = mostly_site_ids(names[:1000])
    for index, name in enumerate(names):
        if index != ids and (SITE_ID.fullmatch(name) if are_probes else name and not _is_text(_cells(preview, index))):
            found.value[name] = index
        elif index != ids and name:
            found.annotation.append(name)
    if twice := [name for name in repeated(names) if name in found.value]:
        raise InputError(
            f"CpG ids are repeated: {listed(twice)}.", "Keep one column for each CpG.", file=file, line=line
        )
    if not found.value:
        raise InputError("No column holds numbers.", "Check that it is the right file.", file=file, line=line)
    return found


def _set_aside(found: Columns, index: int, name: str, cells: list[str], file: str, line: int) -> bool:
    if not name:
        if any(cell and not cell.isdecimal() for cell in cells) and not _is_text(cells):
            raise InputError(f"Column {index + 1} has no sample name.", "Name it or remove it.", file=file, line=line)
    elif ANNOTATION.fullmatch(name) and not any("." in cell and parse_number(cell) for cell in cells):
        found.annotation.append(name)
    elif _is_text(cells):
        found.text[name] = next(cell for cell in cells if not is_missing(cell))
    else:
        return False
    return True


def _cells(preview: Sequence[Sequence[str]], index: int) -> list[str]:
    return [row[index] for row in preview if index < len(row)]


def _is_text(cells: list[str]) -> bool:
    known = [cell for cell in cells if not is_missing(cell)]
    return bool(known) and all(parse_number(cell.removeprefix("<")) is None for cell in known)
