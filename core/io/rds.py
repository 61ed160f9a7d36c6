"""R's .rds files. They are parsed as data: nothing in them is run."""

import warnings

import pandas as pd

from core.errors import InputError
from core.io.source import SourceFile, open_bytes


def read_rds(source: SourceFile) -> pd.DataFrame:
    """A matrix with row and column names, or a data frame."""
    import rdata  # slow to import, and seldom needed
    import xarray

    with open_bytes(source, is_text=False) as (content, _):
        data = content.read()
    try:
        with warnings.catch_warnings(action="ignore"):
            found = rdata.conversion.convert(rdata.parser.parse_data(data, extension=".rds"))
    except Exception:  # the parser has no error type of its own
        raise InputError(
            "The .rds file is damaged, or holds a kind of object that cannot be read.",
            "In R, save a plain matrix or data frame with saveRDS().",
            file=source.name,
        ) from None
    if isinstance(found, xarray.DataArray) and found.ndim == 2 and len(found.coords) == 2:
        found = found.to_pandas()
    if not isinstance(found, pd.DataFrame):
        raise InputError(
            "The .rds file holds neither a data frame nor a matrix with row and column names.",
            'In R, save the betas themselves, as in saveRDS(getBeta(x), "betas.rds").',
            file=source.name,
        )
    return found.rename(columns=str)
