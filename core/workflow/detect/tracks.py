"""Files for genome browsers, which count from 0 and leave the end out."""

import re

import pandas as pd


def bed_bytes(regions: pd.DataFrame, prefix: str) -> bytes:
    """Regions are named in the table's order, and written in the genome's."""
    rows = enumerate(regions.to_dict("records"), 1)
    lines = [(row["chrom"], row["start"] - 1, row["end"], f"{prefix}{number}") for number, row in rows]
    return "".join("\t".join(map(str, line)) + "\n" for line in sorted(lines)).encode()


def bedgraph_bytes(sites: pd.DataFrame, column: str, name: str) -> bytes:
    rows = sites.assign(start=sites["pos"] - 1)[["chrom", "start", "pos", column]]
    title = re.sub(r'["\s]+', " ", name)
    return (
        f'track type=bedGraph name="{title}"\n' + rows.to_csv(sep="\t", header=False, index=False, lineterminator="\n")
    ).encode()
