"""Sample names from file names."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from core.cells import repeated
from core.errors import InputError
from core.io.source import SourceFile
from core.phrases import listed

ENDINGS = re.compile(
    r"([._](gz|bgz|bz2|xz|cov|zero|bismark|txt|tsv|csv|tab|xlsx?|rds|bed|bedgraph|bedmethyl|cgmap|methylkit|methratio|"
    r"allc|cpg_report|cx_report))+$",
    re.IGNORECASE,
)
VARIANT = re.compile(
    r"[._](combined|hap[12]|ungrouped|nome|cpg|chg|chh|gpc|gch|hcg|gpc_report|merged_cpg_evidence|processed)$",
    re.IGNORECASE,
)
"""What tools add to a sample's name, to tell its files apart."""
SHEET_IN_FOLDER = "samples.csv"
PLAIN_NAME = re.compile(
    r"(?:betas?|values|matrix|data|methylation|samples?|sheet|counts|files|raw|input|pheno(?:types?)?|metadata|m|"
    r"downloads|desktop|documents|te?mp|[-_.() \d]++)*+",
    re.IGNORECASE,
)


def base_name(path: str) -> str:
    return PureWindowsPath(path).name  # splits at either kind of slash


def sample_name(file_name: str) -> str:
    return ENDINGS.sub("", base_name(file_name)) or file_name


def stem_of(file_name: str) -> str:
    """Equal for the files of one sample."""
    name = sample_name(file_name)
    return stem_of(name[: found.start()]) if (found := VARIANT.search(name)) and found.start() else name.casefold()


def telling_name(data: Sequence[SourceFile], sheet: SourceFile | None) -> str:
    """The first name, of a file or of its folder, that says more than “betas” or “samples”; else empty."""
    candidates = []
    for source in filter(None, (data[0], sheet)):
        if source is sheet or len(data) == 1:
            candidates.append(sample_name(source.name).removesuffix("_series_matrix"))
        if not source.is_upload and (folder := source.path.absolute().parent) != Path.home():
            candidates.append(folder.name)
    return next((name for name in candidates if not PLAIN_NAME.fullmatch(name)), "")


def without_folders(names: Sequence[str]) -> list[str]:
    """For showing to others: a full path keeps only what tells its file from the rest. Other names stay."""
    paths = {name: PureWindowsPath(name) for name in names}
    private = {name: path.parts for name, path in paths.items() if path.anchor or ".." in path.parts}
    n_kept = 1
    while len({parts[-n_kept:] for parts in private.values()}) < len(set(private.values())):
        n_kept += 1
    return ["/".join(private[name][-n_kept:]) if name in private else name for name in names]


def distinct_samples(samples: list[str], file: str = "") -> list[str]:
    if twice := repeated(samples):
        raise InputError(f"Sample names are repeated: {listed(twice)}.", "Give each sample its own name.", file=file)
    return samples


def groups_by_name(samples: list[str]) -> list[str]:
    """“AML_1” and “AML_2” suggest the group AML. The user sees the guess in a table."""
    stems = [re.sub(r"[-_. ]*(rep)?\d+$", "", sample) for sample in samples]
    sizes = Counter(stems)
    return stems if len(sizes) > 1 and min(sizes.values()) > 1 else [""] * len(samples)
