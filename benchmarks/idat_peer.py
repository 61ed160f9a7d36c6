"""IDAT pairs to betas, against mepylome's noob and pOOBAH. It needs a Python of its own, 3.12 or later.

python -m benchmarks.idat_peer FOLDER PYTHON
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.idat import simulate
from benchmarks.measure import simulated_once
from core.io.arrays.bundles import raw_files_in
from core.io.arrays.reader import read_idat_files
from core.io.arrays.tables import downloaded_manifest
from core.scratch import scratch_folder
from core.study.matrix import MatrixOptions

N_SAMPLES = 200
MEPYLOME = """
import sys, time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from mepylome import Manifest, MethylData, RawData
from mepylome.dtypes.manifests import DOWNLOAD_DIR

DOWNLOAD_DIR.mkdir(parents=True, exist_ok=True)
Path("manifest.csv").rename(DOWNLOAD_DIR / "humanmethylation450_15017482_v1-2.csv")
manifest = Manifest("450k", download_proc=False)
pairs = [str(path).removesuffix("_Grn.idat") for path in Path(sys.argv[1]).glob("*_Grn.idat")]

def read(pair):
    data = MethylData(RawData(pair, manifest=manifest), prep="noob")
    return data.betas.shape, data.poobah().shape

read(pairs[0])
for n_processes in (1, 2):
    started = time.perf_counter()
    with ProcessPoolExecutor(n_processes) as pool:
        list(pool.map(read, pairs[:60]))
    print(60 / (time.perf_counter() - started))
"""


def write_manifest(path: Path) -> None:
    """Ours, in Illumina's layout, so that nothing is downloaded. Positions and sequences are made up."""
    manifest = downloaded_manifest("HM450")
    is_first = manifest.address_b > 0
    probes = {
        "IlmnID": manifest.ids,
        "Name": manifest.ids,
        "AddressA_ID": manifest.address_a,
        "AlleleA_ProbeSeq": "ACGT",
        "AddressB_ID": pd.Series(manifest.address_b, dtype="Int64").where(is_first),
        "AlleleB_ProbeSeq": np.where(is_first, "ACGT", ""),
        "Infinium_Design_Type": np.where(is_first, "I", "II"),
        "Color_Channel": np.where(is_first, np.where(manifest.is_red, "Red", "Grn"), ""),
        "CHR": "1",
        "MAPINFO": np.arange(len(is_first)) + 1,
    }
    controls = manifest.controls.assign(colour="Red")[["address", "type", "colour", "name"]]
    parts = pd.DataFrame(probes).to_csv(index=False), controls.to_csv(index=False, header=False)
    path.write_text("[Heading]\n[Assay]\n" + "[Controls]\n".join(parts))


def main(folder: Path, python: str) -> None:
    study = simulated_once(folder / f"idat{N_SAMPLES}", simulate, N_SAMPLES).resolve()
    read_idat_files(raw_files_in(study), MatrixOptions())  # so that both find the files in memory
    started = time.perf_counter()
    read_idat_files(raw_files_in(study), MatrixOptions())
    ours = N_SAMPLES / (time.perf_counter() - started)
    with scratch_folder() as scratch:
        write_manifest(scratch / "manifest.csv")
        own_home = os.environ | {"HOME": str(scratch), "XDG_CACHE_HOME": str(scratch)}
        printed = subprocess.check_output([python, "-c", MEPYLOME, study], cwd=scratch, env=own_home, text=True)
    for n_processes, theirs in enumerate(map(float, printed.split()[-2:]), 1):
        print(f"Samples a second: {ours:.1f}; mepylome in {n_processes}: {theirs:.1f}. Ratio: {ours / theirs:.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
