"""Annotation that can be downloaded, by name. Nothing here uses the network but `get`."""

import os
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from core.digests import file_digest
from core.errors import InputError
from core.home import home_folder
from core.io.annotation import read_annotation
from core.io.download import download, explained
from core.io.source import SourceFile
from core.phrases import joined, quoted
from core.progress import Announce, unannounced
from core.scratch import OWNER_ONLY

ADDRESSES = tomllib.loads(Path(__file__).with_name("addresses.toml").read_text("utf-8"))
SCORES = tomllib.loads((Path(__file__).parents[1] / "published_scores.toml").read_text("utf-8"))
ZHOU = "Zhou et al. 2017 and 2018 (InfiniumAnnotation v8.1)"
GENCODE = "GENCODE (Frankish et al. 2021)"


@dataclass(frozen=True)
class Package:
    """One download: the files of an array, a genome or a tissue, and whom to cite."""

    title: str
    credit: str
    files: dict[str, str]
    """By role, each file's path in the folder of downloads."""
    genome: str = ""
    """That of an array's positions."""


def _array(name: str, title: str, controls: str = "", genome: str = "hg38") -> Package:
    stem = f"{name}/{name}.{genome}"
    files = {"probes": f"{name}/{name}.ordering.tsv.gz", "positions": f"{stem}.coord.tsv.gz"}
    for role, path in {"masks": f"{stem}.mask.cm", "islands": f"{name}/KYCG/CGI.20220904.cm"}.items():
        files |= {role: path, f"{role} index": f"{path}.idx"}
    if controls:
        files["controls"] = f"controls/manifest-{controls}_control-probes.csv.gz"
    source = f"{ZHOU}, and mepylome's tables of controls" if controls else ZHOU
    return Package(f"the {title} array", source, files, genome)


ARRAYS = {
    "HM27": _array("HM27", "27K"),
    "HM450": _array("HM450", "450K", "450k"),
    "EPIC": _array("EPIC", "EPIC", "epic"),
    "EPICv2": _array("EPICv2", "EPICv2", "epicv2"),
    "MSA": _array("MSA", "MSA", "msa48"),
    "MM285": _array("MM285", "mouse", genome="mm10"),
}
GENOMES = {
    "hg38": Package("the genes of hg38", GENCODE, {"genes": "genes/gencode.v44.basic.annotation.gtf.gz"}),
    "hg19": Package("the genes of hg19", GENCODE, {"genes": "genes/gencode.v19.annotation.gtf.gz"}),
    "mm10": Package("the genes of mm10", GENCODE, {"genes": "genes/gencode.vM25.basic.annotation.gtf.gz"}),
}
TISSUES = {
    "blood": Package(
        "the cell types of blood",
        "Reinius et al. 2012 and Salas et al. 2018, as Biolearn tabulates them",
        {
            "blood (Reinius 2012)": "cells/450K_reinius_12_reference.csv",
            "blood (Salas 2018)": "cells/EPIC_salas_18_reference.csv",
        },
    ),
    "saliva": Package(
        "the cell types of saliva",
        "Middleton et al. 2020, as ewastools tabulates them",
        {"saliva (Middleton 2020)": "cells/saliva.txt"},
    ),
}
OF_SCORES = Package(
    "the published scores",
    "the paper of each score that you use, and Biolearn (Ying et al. 2025) for their tables",
    {each[role]: each[role] for each in SCORES.values() for role in ("weights", "quantiles") if role in each},
)
PACKAGES = ARRAYS | GENOMES | TISSUES | {"scores": OF_SCORES}


def package_name(typed: str) -> str:
    """Our name for the annotation that the user typed, as “HM450” for “450k”. Raises InputError for any other."""
    spellings = {name.casefold(): name for name in PACKAGES} | {"27k": "HM27", "450k": "HM450", "mouse": "MM285"}
    if typed.casefold() not in spellings:
        raise InputError(f"There is no annotation called {quoted(typed)}.", f"Choose among {joined(list(PACKAGES))}.")
    return spellings[typed.casefold()]


def own_folder() -> Path | None:
    """The user's own folder of downloads, for a computer with no network; or None. Its files are used as they are."""
    return Path(folder).expanduser() if (folder := os.environ.get("METHYLSIFT_DOWNLOADS")) else None


def _place(path: str) -> Path:
    folder = own_folder()
    return folder / path if folder and (folder / path).is_file() else home_folder() / "downloads" / path


def is_here(name: str) -> bool:
    """Whether all of a download's files are on this computer."""
    return all(_place(path).is_file() for path in PACKAGES[name].files.values())


def files_of(name: str) -> dict[str, SourceFile]:
    """A download's files, by role. Raises InputError if it is not on this computer."""
    return {role: file_of(name, path) for role, path in PACKAGES[name].files.items()}


def file_of(name: str, path: str) -> SourceFile:
    """One file of a download. Raises InputError if it is not on this computer."""
    if not _place(path).is_file():
        raise InputError(
            f"This needs the annotation of {PACKAGES[name].title}, which is not on this computer.", how_to_get(name)
        )
    return SourceFile.at(_place(path))


def how_to_get(name: str) -> str:
    """A sentence on how to download this annotation."""
    return (
        f"Press “Get the {'scores' if name == 'scores' else 'annotation'}” in the app, or run `methylsift get {name}`."
    )


def with_companions(array: str) -> list[str]:
    """The names of all downloads that a study on this array can use, its own first."""
    return [array, ARRAYS[array].genome, *(TISSUES if ARRAYS[array].genome == "hg38" else ())]


def hosts_of(names: Iterable[str]) -> list[str]:
    """The hosts from which these downloads come, sorted."""
    paths = (path for name in names for path in PACKAGES[name].files.values())
    return sorted({urlsplit(ADDRESSES[path]["url"]).netloc for path in paths})


def get(name: str, announce: Announce = unannounced) -> None:
    """Downloads what is not here yet."""
    missing = [path for path in PACKAGES[name].files.values() if not _place(path).is_file()]
    for number, path in enumerate(missing, 1):
        mirror = os.environ.get("METHYLSIFT_DOWNLOADS_URL")
        url = f"{mirror}/{path}" if mirror else ADDRESSES[path]["url"]
        offline = f"Or fetch {url} elsewhere, and save it as {_place(path)}."
        progress = announce(f"Downloading {PACKAGES[name].title} ({number} of {len(missing)})")
        with explained(urlsplit(url).netloc, path, offline):
            home_folder().mkdir(OWNER_ONLY, parents=True, exist_ok=True)
            download(url, _place(path), partial(_check, path=path), progress)


def _check(arrived: Path, path: str) -> None:
    if not (expected := ADDRESSES[path].get("sha256")):
        read_annotation(SourceFile(arrived, Path(path).name))
    elif file_digest(arrived) != expected:
        raise InputError("What arrived has the wrong checksum, and was not kept.", "Try again later.", file=path)
