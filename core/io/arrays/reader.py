"""A cohort's IDAT files as a matrix of betas. A sample that cannot be read is named, and costs no other."""

import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
import pandas as pd

from core import memory
from core.arrays import Floats, Integers, Strings, row_blocks
from core.errors import InputError
from core.io import limits
from core.io.arrays import packages
from core.io.arrays.bundles import manifests_among, sample_of, unpacked
from core.io.arrays.idat import NAME, Idat, is_idat, read_idat
from core.io.arrays.layout import ChipLayout, Reading
from core.io.arrays.tables import downloaded_manifest, illumina_manifest
from core.io.names import base_name
from core.io.source import SourceFile
from core.parallel import parallel_map
from core.phrases import joined, listed
from core.preprocessing.manifest import Manifest
from core.preprocessing.sesame import DeadArrayError
from core.progress import Progress, unreported
from core.study.matrix import Matrix, MatrixOptions, Scan

USUAL_ADDRESSES = {
    "HM27": (55_200, 55_400),
    "HM450": (622_000, 623_000),
    "EPIC": (1_032_000, 1_053_000),
    "EPICv2": (1_100_000, 1_108_000),
    "MSA": (384_400, 384_600),
    "MM285": (315_000, 362_000),
}
LEAST_SHARE_KNOWN = 0.7
SURE_SHARE_KNOWN = 0.99
"""Of a file's addresses, in an array's manifest."""
BYTES_PER_SAMPLE = 150_000_000


class NoAnnotationError(InputError):
    """It is the same for every sample of that array."""


@dataclass(frozen=True)
class Pair:
    sample: str
    files: Sequence[SourceFile]

    def read(self, layouts: "Layouts") -> tuple[Idat, Idat]:
        colours = [
            (found["colour"] or "").casefold() for each in self.files if (found := NAME.fullmatch(base_name(each.name)))
        ]
        names = listed(each.name for each in self.files)
        if "" in colours:
            raise InputError(f"The colour of {names} is not in its name.", "Name a pair …_Grn.idat and …_Red.idat.")
        by_colour: dict[str, Idat] = {}
        for colour, idat in zip(colours, map(read_idat, self.files), strict=True):
            if not np.array_equal(by_colour.setdefault(colour, idat).means, idat.means):  # a copy does no harm
                raise InputError(f"There are different files of one colour: {names}.", "Keep one of each.")
        if len(by_colour) < 2:
            layouts.of(next(iter(by_colour.values())).addresses)  # it may be no methylation array at all
            lacking = "_Red" if "grn" in by_colour else "_Grn"
            raise InputError(f"{names} lacks its other colour.", f"Add {self.sample}{lacking}.idat.")
        green, red = by_colour["grn"], by_colour["red"]
        if (green.barcode, green.position) != (red.barcode, red.position) or not np.array_equal(
            green.addresses, red.addresses
        ):
            raise InputError(
                f"{names} are not of one sample: their chips, positions or beads differ.", "Copy both again."
            )
        if np.array_equal(green.means, red.means):
            raise InputError(f"{names} hold the same colour twice.", "Copy both again.")
        return green, red


class Layouts:
    """Each list of addresses is matched to its array's probes once."""

    def __init__(self, files: Sequence[SourceFile], options: MatrixOptions) -> None:
        folder = packages.own_folder()
        offline = [SourceFile.at(path) for path in sorted(folder.glob("*.csv*"))] if folder else []
        self._own = manifests_among([*files, *offline])
        self._options = options
        self._known: list[tuple[Integers, ChipLayout | None]] = []
        self._lock = threading.Lock()

    def of(self, addresses: Integers) -> ChipLayout:
        with self._lock:
            if not (found := [layout for known, layout in self._known if np.array_equal(known, addresses)]):
                found = [self._layout(addresses)]
                self._known.append((addresses.copy(), found[0]))
        if found[0]:
            return found[0]
        array = usual_array(len(addresses)) or (
            "" if self._own or any(map(packages.is_here, packages.ARRAYS)) else "HM450"
        )
        if array and not packages.is_here(array):
            raise NoAnnotationError(
                f"These IDAT files seem to be of {packages.ARRAYS[array].title}, whose annotation is not here.",
                f"{packages.how_to_get(array)} With no network, put Illumina's manifest among the files.",
            )
        raise InputError(
            f"Its {len(addresses):,} beads are those of no methylation array whose annotation is here.",
            "If it is a genotyping array, leave it out.",
        )

    def _layout(self, addresses: Integers) -> ChipLayout | None:
        best, most = None, LEAST_SHARE_KNOWN
        for manifest in self._manifests(len(addresses)):
            if (share := manifest.share_known(addresses)) > most:
                best, most = manifest, share
            if most >= SURE_SHARE_KNOWN:
                break
        return ChipLayout.of(best, addresses, self._options) if best else None

    def _manifests(self, n_addresses: int) -> Iterator[Manifest]:
        """The likeliest first."""
        here = [array for array in packages.ARRAYS if packages.is_here(array)]
        likely = usual_array(n_addresses)
        yield from map(downloaded_manifest, (array for array in here if array == likely))
        yield from map(illumina_manifest, self._own)
        if likely not in packages.ARRAYS or likely in here:  # or an array's sibling could pass for it
            yield from map(downloaded_manifest, (array for array in here if array != likely))


def usual_array(n_addresses: int) -> str:
    return next((array for array, (low, high) in USUAL_ADDRESSES.items() if low <= n_addresses <= high), "")


def likely_arrays(sources: Sequence[SourceFile]) -> list[str]:
    """By the numbers of beads alone, to know what to download."""

    def array_of(file: SourceFile) -> str:
        try:
            return usual_array(len(read_idat(file).addresses))
        except InputError:
            return ""

    with unpacked(sources) as files:
        one_of_each_chip = {
            re.sub(r"^GSM\d+_", "", sample_of(each.name)).split("_")[0]: each for each in files if is_idat(each.name)
        }
        return sorted(set(parallel_map(array_of, list(one_of_each_chip.values()))) - {""}) or ["HM450"]


def read_idat_files(
    sources: Sequence[SourceFile],
    options: MatrixOptions,
    progress: Progress = unreported,
    wanted: Strings | None = None,
) -> Matrix:
    """At the `wanted` CpGs, whatever else is read; by default, at those that all the samples' arrays have."""
    with unpacked(sources) as files:
        by_sample: dict[str, list[SourceFile]] = {}
        spellings: dict[str, str] = {}
        for name, file in sorted(
            ((sample_of(each.name), each) for each in files if is_idat(each.name)), key=itemgetter(0)
        ):
            by_sample.setdefault(spellings.setdefault(name.casefold(), name), []).append(file)
        limits.check(len(by_sample), limits.SAMPLES, "samples", sources[0].name)
        gathered = _Gathered(len(by_sample), wanted)
        layouts = Layouts(files, options)

        def read(column: int) -> Reading | InputError:
            sample = samples[column]
            try:
                green, red = Pair(sample, by_sample[sample]).read(layouts)
                layout = layouts.of(green.addresses)
                betas, reading = layout.read(green.means, red.means)
            except DeadArrayError:
                return InputError("Its intensities hardly vary: the array has failed.", "Leave it out.")
            except InputError as error:
                return error
            gathered.put(column, layout.cpgs, betas)
            return reading

        samples = sorted(by_sample)
        found = dict(
            zip(samples, parallel_map(read, range(len(samples)), progress, bytes_each=BYTES_PER_SAMPLE), strict=True)
        )
    unread = {sample: str(each) for sample, each in found.items() if isinstance(each, InputError)}
    readings = {sample: each for sample, each in found.items() if isinstance(each, Reading)}
    if not readings:
        if all(isinstance(each, NoAnnotationError) for each in found.values()):
            raise next(each for each in found.values() if isinstance(each, NoAnnotationError))
        causes = [cause if sample in cause else f"{sample}: {cause}" for sample, cause in unread.items()]
        raise InputError("No sample could be read.", " ".join(causes[:3]))
    return _as_matrix(*gathered.shared(), readings, unread, options)


class _Gathered:
    """The betas, in one matrix from the start. Samples of different arrays meet at the CpGs that all have."""

    def __init__(self, n_samples: int, wanted: Strings | None) -> None:
        self._wanted = wanted
        self._n_samples = n_samples
        self._cpgs: Strings = np.empty(0, str)
        self._values: Floats = np.empty((0, 0), np.float32)
        self._filled: list[int] = []
        self._rows: dict[int, Integers] = {}
        self._lock = threading.Lock()

    def put(self, column: int, cpgs: Strings, betas: Floats) -> None:
        with self._lock:
            if not self._filled:
                self._cpgs = cpgs if self._wanted is None else self._wanted
                memory.require(4 * len(self._cpgs) * self._n_samples, "Reading these IDAT files", "load fewer samples")
                self._values = np.empty((len(self._cpgs), self._n_samples), np.float32)
            if id(cpgs) not in self._rows:
                self._rows[id(cpgs)] = pd.Index(cpgs).get_indexer(pd.Index(self._cpgs))
            self._filled.append(column)
        self._values[:, column] = np.append(betas, np.nan).astype(np.float32).take(self._rows[id(cpgs)])

    def shared(self) -> tuple[Strings, Floats]:
        """What is not wanted is squeezed out in place, since a copy would double the memory."""
        rows = np.flatnonzero(np.min(list(self._rows.values()), axis=0) >= (0 if self._wanted is None else -1))
        columns = np.sort(self._filled)
        if (len(rows), len(columns)) == self._values.shape:
            return self._cpgs, self._values
        kept = self._values.reshape(-1)[: len(rows) * len(columns)].reshape(len(rows), len(columns))
        for block in row_blocks(len(rows)):
            kept[block] = self._values[np.ix_(rows[block], columns)]
        return self._cpgs[rows], kept


def _as_matrix(
    cpgs: Strings, values: Floats, readings: dict[str, Reading], unread: dict[str, str], options: MatrixOptions
) -> Matrix:
    checks = pd.DataFrame([each.checks for each in readings.values()], list(readings))
    snps = pd.DataFrame({sample: each.snps for sample, each in readings.items()}).rename_axis("snp").T
    arrays = checks["array"].value_counts()
    titles = [
        packages.ARRAYS[name].title if name in packages.ARRAYS else f"the array of {name}"
        for name in map(str, arrays.index)
    ]
    if not len(cpgs):
        raise InputError(f"These IDAT files are of {joined(titles)}, which share no CpG.", "Load them apart.")
    notes = [
        f"IDAT files of {joined(titles)}" + (", at the CpGs that they share." if titles[1:] else "."),
        "Each sample was normalised alone, by the steps of sesame (Zhou et al. 2018): colours, dye bias and noob. "
        "A beta is M / (M + U).",
        "Values that fail detection (pOOBAH p > 0.05) are missing."
        if options.mask_undetected
        else "No value was masked.",
    ]
    return Matrix(cpgs, tuple(readings), values, True, tuple(notes), scan=Scan(checks, snps, unread))
