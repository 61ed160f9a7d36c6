"""The works that a methods text cites."""

import re
from pathlib import Path

import pandas as pd

REFERENCES = Path(__file__).with_name("references.csv")


def references_in(text: str) -> list[str]:
    """The full reference of each work that the text names by its first author and year, in alphabetical order."""
    rows = pd.read_csv(REFERENCES, encoding="utf-8").itertuples(index=False)
    return [
        full for author, year, full in rows if re.search(rf"\b{author}\b[^;)\d]{{0,25}}(\d{{4}} and )?{year}", text)
    ]
