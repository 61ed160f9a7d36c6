"""Sample names from file names."""

import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from core.io.source import SourceFile

ENDINGS = re.compile(
    r"([._](gz|bz2|xz|cov|zero|bismark|txt|tsv|csv|tab|xlsx?|rds|bed|bedgraph|bedmethyl|cgmap|methylkit|methratio|"
    r"allc|cpg_report|cx_report))+$",
    re.IGNORECASE,
)
SHEET_IN_FOLDER = "samples.csv"
PLAIN_NAMES = ("beta", "betas", "values", "matrix", "data", "methylation")


def base_name(path: str) -> str:
    return PureWindowsPath(path).name  # splits at either kind of slash


def sample_name(file_name: str) -> str:
    return ENDINGS.sub("", base_name(file_name)) or file_name


def cohort_name(place: str) -> str:
    """A file that is just called “betas” takes its folder's name."""
    name = sample_name(place)
    return (name.casefold() in PLAIN_NAMES and PureWindowsPath(place).parent.name) or name


def data_files_in(folder: Path, but: SourceFile | None = None) -> list[SourceFile]:
    """The GDC gives each file a folder of its own, so an otherwise empty folder is searched one level down."""
    for pattern in ("[!.]*", "[!.]*/[!.]*"):
        paths = [
            path
            for path in sorted(folder.glob(pattern))
            if path.is_file()
            and ENDINGS.search(path.name)
            and path.name not in (SHEET_IN_FOLDER, "MANIFEST.txt", "annotations.txt")
            and not (but and path.name == base_name(but.name))
        ]
        if paths:
            break
    # Bismark leaves reports and bedGraphs beside its coverage files.
    return list(map(SourceFile.at, [path for path in paths if ".cov" in path.name] or paths))


def without_folders(names: Sequence[str]) -> list[str]:
    """For showing to others: a full path keeps only what tells its file from the rest. Other names stay."""
    paths = {name: PureWindowsPath(name) for name in names}
    private = {name: path.parts for name, path in paths.items() if path.anchor or ".." in path.parts}
    n_kept = 1
    while len({parts[-n_kept:] for parts in private.values()}) < len(set(private.values())):
        n_kept += 1
    return ["/".join(private[name][-n_kept:]) if name in private else name for name in names]
