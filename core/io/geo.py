"""Fetching a series matrix from GEO. This is the only use of the network, and only when asked."""

import http.client
import os
import re
import urllib.error
import urllib.request
from pathlib import Path

from core.errors import InputError
from core.io.source import SourceFile, open_bytes
from core.phrases import joined
from core.progress import Progress, unreported
from core.scratch import scratch_folder

GEO_SERIES = "https://ftp.ncbi.nlm.nih.gov/geo/series"
ACCESSION = re.compile(r"(GSE\d{1,9})(-GPL\d{1,9})?", re.IGNORECASE)
ENDING = "_series_matrix.txt.gz"
TIMEOUT_SECONDS = 20
CHUNK_BYTES = 1 << 16
MOST_LISTING_BYTES = 1 << 20
PAPER_SERIES = {
    "GSE30758": "normal cytology, 75 women who later developed CIN2+ and 77 who did not",
    "GSE20080": "CIN2+ (a), 18 cases and 30 controls",
    "GSE37020": "CIN2+ (b), 24 cases and 24 controls",
    "GSE30759": "cervical cancer, 48 cases and 15 controls",
}
"""Those of Wilhelm 2014, Table 1."""


def fetch_series(accession: str, cache: Path, progress: Progress = unreported) -> SourceFile:
    """A whole download is kept in `cache`, and needs no network again."""
    if not (match := ACCESSION.fullmatch(name := accession.strip().upper())):
        raise InputError(f"“{accession}” is not the accession of a GEO series.", "Type one such as GSE30758.")
    path = cache / f"{name}{ENDING}"
    if not path.exists():
        series = match[1]
        folder = f"{os.environ.get('METHYLSIFT_GEO_URL', GEO_SERIES)}/GSE{series[3:-3]}nnn/{series}/matrix/"
        try:
            _download(folder + _file_to_fetch(folder, series, name), path, progress)
        except urllib.error.HTTPError as error:
            error.close()
            if error.code == http.client.NOT_FOUND:
                raise InputError(f"GEO has no public series {name}.", "Check the accession.") from None
            raise InputError(f"GEO answered with error {error.code}.", "Try again later.") from None
        except urllib.error.URLError as error:
            raise InputError(
                f"GEO could not be reached ({error.reason}).",
                f"Check the internet connection, or fetch the file elsewhere from {folder} and load it.",
            ) from None
        except (http.client.HTTPException, ConnectionError, TimeoutError):
            raise InputError(f"The download of {name} was cut short.", "Try again.") from None
        except OSError as error:
            raise InputError(
                f"The download of {name} failed ({error}).", "Check the disk space, and try again."
            ) from None
    return SourceFile.at(path)


def _file_to_fetch(folder: str, series: str, name: str) -> str:
    with urllib.request.urlopen(folder, timeout=TIMEOUT_SECONDS) as listing:
        page = listing.read(MOST_LISTING_BYTES).decode(errors="replace")
    offered = sorted(set(re.findall(rf"({series}(?:-GPL\d+)?){re.escape(ENDING)}", page)))
    if name in offered or (name == series and len(offered) == 1):
        return (name if name in offered else offered[0]) + ENDING
    if not offered:
        raise InputError(f"GEO lists no series matrix for {series}.", "Look under its supplementary files.")
    raise InputError(f"{series} has a file for each platform: {joined(offered)}.", "Type one of those.")


def _download(url: str, path: Path, progress: Progress) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(path.parent) as scratch:
        partial = scratch / "download"
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response, partial.open("wb") as file:
            size = int(response.headers.get("Content-Length", 0))
            while chunk := response.read(CHUNK_BYTES):
                file.write(chunk)
                progress(file.tell() / size if size else 0)
            if file.tell() < size:
                raise http.client.IncompleteRead(b"")
        # Read to the end, so that neither a damaged file nor a proxy's error page is ever cached.
        with open_bytes(SourceFile(partial, path.name)) as (content, _):
            if not content.peek().startswith(b"!Series"):
                raise InputError("What came back is not a series matrix.", "Try again later.", file=path.name)
            while content.read(1 << 24):
                progress(1)
        partial.replace(path)
