"""Files for genome browsers, which count from 0 and leave the end out."""

import re

import pandas as pd


def bed_bytes(regions: pd.DataFrame, prefix: str) -> bytes:
    """Regions are named in the table's order, and written in the genome's."""
    lines = [
        (row.chrom, int(row.start) - 1, int(row.end), f"{prefix}{number}")
        for number, row in enumerate(regions.itertuples(), 1)
    ]  # type: ignore[arg-type]
    return "".join("\t".join(map(str, line)) + "\n" for line in sorted(lines)).encode()


def bedgraph_bytes(sites: pd.DataFrame, column: str, name: str) -> bytes:
    rows = sites.assign(start=sites["pos"] - 1)[["chrom", "start", "pos", column]]
    title = re.sub(r'["\s]+', " ", name)
    return (
        f'track type=bedGraph name="{title}"\n' + rows.to_csv(sep="\t", header=False, index=False, lineterminator="\n")
    ).encode()
