"""The labels in a sample sheet, and the roles that the names of its columns suggest."""

import re
from collections.abc import Callable, Iterable

import pandas as pd

from core.cells import is_missing
from core.errors import InputError
from core.phrases import listed, quoted

# Most telling first.
PHENOTYPE_WORDS = ("phenotype", "pheno", "group", "diagnosis", "disease", "diseasestatus", "status",
                   "condition", "class",
                   "outcome", "label", "case")  # fmt: skip
SUBJECT_WORDS = ("subject", "usubjid", "subjid", "subj", "patient", "ptid", "individual", "participant", "proband",
                 "volunteer", "donor", "person", "animal", "mouse", "rat")  # fmt: skip
ID_WORDS = frozenset(["id", "ids", "no", "nr", "num", "number", "code", "name", "barcode", "identifier"])
BATCH_WORDS = frozenset(["batch", "chip", "slide", "sentrix", "beadchip", "plate", "array", "run", "lane",
                         "flowcell", "site", "centre", "center", "lab", "date"])  # fmt: skip
UNKNOWN_CODES = frozenset(["unknown", "missing", "not available", "not reported", "'--", "--", "[not available]",
                           "[not applicable]", "[not evaluated]", "[unknown]", "[discrepancy]"])  # fmt: skip
CHIP_AND_POSITION = "chip and position"
LAST_PHENOTYPE_GUESSES = (["sample", "type"], ["tissue", "type"])
"""The GDC's."""
NOT_BATCH_WORDS = frozenset(["position", "pos", "well", "row", "col", "column", "birth", "death", "diagnosis", "onset",
                             "tumour", "tumor", "tissue", "anatomic", "anatomical", "primary", "biopsy", "body",
                             "lesion", "metastasis", "metastatic", "disease", "surgery", "relapse"])  # fmt: skip
"""A tumour's site, or the date of a diagnosis, may follow from the phenotype."""
LAB_WORK = re.compile(
    r"scan|hyb|extract|isolat|process|conver|bisul|sequenc|librar|assay|prep|experiment|analys|epic|450k|dna|methyl"
)
END_OF_FOLLOW_UP = re.compile(r"\b(death|died|last|follow|fu\b|contact|event|censor|exit|end\b|relaps|recur|progress)")
START_OF_FOLLOW_UP = frozenset(["start", "begin", "beginning", "baseline", "entry", "birthday"])
PLAIN_AGE_WORDS = frozenset(["age", "at", "in", "of", "y", "yr", "yrs", "year", "years", "months", "weeks", "days",
                             "chronological", "sample", "sampling", "collection", "blood", "draw", "biopsy", "baseline",
                             "ch", "visit", "enrolment", "enrollment", "recruitment", "entry", "first", "last",
                             "birthday", *SUBJECT_WORDS])  # fmt: skip
NEAR_SAMPLING = re.compile(r"diagnos|dx|index|surg|resect|start of follow")
OTHER_AGE = re.compile(r"meno|menarche|onset|smok|maternal|paternal|mother|father|dna|epi|pred|accel|clock")
SMOKING_WORDS = frozenset(["smoking", "smoker", "smoke", "smokes", "tobacco", "packyears", "pack", "cigarettes"])
QUANTITY_WORDS = frozenset(["years", "yrs", "packyears", "months", "weeks", "days", "hours", "time", "score", "count",
                            "dose", "weight", "height", "size", "index", "value", "cigarettes", "age"])  # fmt: skip
CATEGORY_WORDS = frozenset(["race", "ethnicity", "ancestry", "status", "type", "code", "category", "region", "country"])
NOTE_WORDS = frozenset(["note", "notes", "comment", "comments", "remark", "remarks", "surname", "address", "email",
                        "firstname", "lastname", "initials", "phone"])  # fmt: skip
CELL_TYPE = re.compile(
    r"cd[48]\w*|cd(14|19|56)\w*|nk|b|t|b(nv|mem|naive|memory)|treg|mono(cyte)?s?|neu(tro(phil)?)?s?|gran(ulocyte)?s?|"
    r"eos(ino(phil)?)?s?|bas(o(phil)?)?s?|lymph(o(cyte)?)?s?|leu[ck]ocytes?|nrbc|plasmablasts?|epi(thelial)?|"
    r"fib(roblast)?s?|ic|immune|neun\w*|neuron(al)?s?|glia|astro(cyte)?s?|oligo(dendrocyte)?s?"
)
SHARE_WORDS = re.compile(
    r"cell(type)?s?|frac(tion)?s?|prop(ortion)?s?|pct|percent(age)?|counts?|est(imated?)?|mix|type"
)
FEMALE, MALE = "F", "M"
SEXES = dict.fromkeys(["f", "female", "w", "woman", "women", "girl"], FEMALE) | dict.fromkeys(
    ["m", "male", "man", "men", "boy"], MALE
)


def words(name: str) -> list[str]:
    """Split a column's name into lower-case words: “patientID” and “Patient_id” both give patient, id."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def label_key(label: str) -> str:
    """A key shared by labels that differ only in letter case or spacing. Empty for a missing label."""
    key = " ".join(label.casefold().split())
    # A lone dash is a missing number, but in a label it is the partner of a plus.
    return "" if (is_missing(key) and key != "-") or key in UNKNOWN_CODES else key


def group_sizes(cells: Iterable[str], key: Callable[[str], str] = label_key) -> dict[str, int]:
    """The size of each group, under its most common spelling, in alphabetical order. One `key` is one group."""
    labels = pd.Series([cell for cell in cells if key(cell)], dtype=str)
    return {same.mode()[0]: len(same) for _, same in labels.groupby(labels.map(key))}


def find_column(sheet: pd.DataFrame, name: str) -> str | None:
    """The sheet's own spelling of a column's name, matched in any letter case. None if there is no such column."""
    if name in sheet.columns:
        return name
    return next((column for column in sheet.columns if column.casefold() == name.strip().casefold()), None)


def require_column(sheet: pd.DataFrame, name: str, file: str) -> str:
    """The sheet's own spelling of a column's name. Raises InputError if there is no such column."""
    if column := find_column(sheet, name):
        return column
    raise InputError(f"There is no column {quoted(name)}.", f"The columns are {listed(sheet.columns, 12)}.", file=file)


def propose_phenotype(sheet: pd.DataFrame) -> str | None:
    """The column likeliest to be the phenotype, by its name, or None.

    One whose values vary is preferred, and an exact name to one that only contains the word, as “age group” does.
    """
    filled = [column for column in sheet.columns if sheet[column].any()]
    varied = [column for column in filled if len(set(map(label_key, sheet[column].unique())) - {""}) > 1]
    by_type = (column for column in varied if words(column) in LAST_PHENOTYPE_GUESSES)
    return _named_like_a_phenotype(varied) or next(by_type, None) or _named_like_a_phenotype(filled)


def _named_like_a_phenotype(filled: list[str]) -> str | None:
    for word in PHENOTYPE_WORDS:
        if exact := [column for column in filled if words(column) in ([word], ["sample", word])]:
            return exact[0]
    others = {"age", "id", "smoking", *BATCH_WORDS}
    for word in PHENOTYPE_WORDS:
        for column in filled:
            if word in words(column) and not others & set(words(column)):
                return column
    return None


def propose_subject(sheet: pd.DataFrame) -> str | None:
    """The column whose name says that it identifies people, such as “patient_id”, or None."""
    for word in SUBJECT_WORDS:
        for column in sheet.columns:
            if "".join(words(column)) in {word, *(word + suffix for suffix in ID_WORDS)}:
                return column
    of_tcga = (["case", "id"], ["case", "submitter", "id"], ["bcr", "patient", "barcode"])
    return next((column for column in sheet.columns if words(column) in of_tcga), None)


def is_age(name: str) -> bool:
    """Whether a column's name has the word “age”."""
    return "age" in words(name)


def age_rank(name: str, *, has_gaps: bool) -> tuple[int, ...]:
    """A key that puts the age at sampling first, then that at diagnosis, then that at death, and a clock's last.

    An age that many people lack, as controls lack that at diagnosis, comes after one that they have.
    """
    is_plain = set(words(name)) <= PLAIN_AGE_WORDS and not ends_follow_up(name)
    is_near = bool(NEAR_SAMPLING.search(" ".join(words(name))))
    is_other = bool(OTHER_AGE.search(name.casefold()))
    return is_other, not is_plain, has_gaps, not is_near, not ends_follow_up(name), len(name)


def ends_follow_up(name: str) -> bool:
    """Whether a column's name speaks of an event or the last contact, as “age_at_death” does."""
    return bool(END_OF_FOLLOW_UP.search(" ".join(words(name)))) and not START_OF_FOLLOW_UP & set(words(name))


def is_date_of_person(name: str) -> bool:
    """Whether a column is named as a date, but not of the lab's work, as “scan_date” is."""
    named = set(words(name))
    is_of_lab = LAB_WORK.search(name.casefold()) or named & BATCH_WORDS - {"date"}
    return "date" in named and not is_of_lab


def is_sex(name: str) -> bool:
    """Whether a column's name has the word “sex” or “gender”."""
    return bool({"sex", "gender"} & set(words(name)))


def is_smoking(name: str) -> bool:
    """Whether a column's name has a word for smoking, such as “tobacco”."""
    return bool(SMOKING_WORDS & set(words(name)))


def is_quantity(name: str) -> bool:
    """Whether a column's name has a word for an amount, such as “dose” or “years”."""
    return bool(QUANTITY_WORDS & set(words(name)))


def is_note(name: str) -> bool:
    """Whether a column's name suggests notes, or private details such as someone's name."""
    named = words(name)
    is_name = named[-1:] == ["name"] and set(named) <= {"name", "first", "last", "full", "given", "family"}
    return is_name or bool(NOTE_WORDS & set(named))


def is_id(name: str) -> bool:
    """Whether a column's name ends in a word such as “id” or “barcode”."""
    return bool({"id", "ids", "barcode", "identifier"} & set(words(name)[-1:]))


def is_cell_type(name: str) -> bool:
    """Whether a column's name is that of a cell type or its fraction, such as “CD4T” or “NK_prop”."""
    letters = re.sub(r"[\W_]", "", name.casefold())
    cell_type = SHARE_WORDS.sub("", letters)
    return bool(CELL_TYPE.fullmatch(cell_type)) if len(cell_type) > 1 else "cell" in letters


def is_batch(name: str) -> bool:
    """Whether any word of a column's name is that of a batch, as in “lab_value”."""
    return bool(BATCH_WORDS & set(words(name)))


def names_batches(name: str) -> bool:
    """Whether a column's name is about batches: “Sample_Plate” and “batch of extraction” are, “lab_value” is not."""
    return _head_word(name) in BATCH_WORDS or "batch" in words(name)


def names_categories(name: str) -> bool:
    """Whether a column's name ends in a word for a category, such as “status” or “ethnicity”."""
    return bool(CATEGORY_WORDS & set(words(name)[-1:]))


def names_people(name: str) -> bool:
    """Whether a column's name is about people: “donor” and “patient_id” are, “donor_weight” is not."""
    return _head_word(name) in SUBJECT_WORDS


def _head_word(name: str) -> str:
    """The last word that says what the column is about."""
    return next((word for word in reversed(words(name)) if word not in ID_WORDS), "")
