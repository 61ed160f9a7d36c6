"""Users' files as a project keeps them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

SAMPLE_DATA = Path(__file__).resolve().parents[2] / "sample_data"


@dataclass(frozen=True)
class StoredFile:
    name: str
    key: Annotated[str, Field(pattern=r"^[a-z]+-[0-9a-f]+$")]
    """Where the data store has it, as it was understood."""
    sha256: str
    """Of the file as it came."""
