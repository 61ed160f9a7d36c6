"""Scoring users' files with a saved model. Each file is read by itself, so that none can move another's score."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.arrays import Floats, Strings
from core.data.arrays.checks import BETA_RANGE
from core.data.arrays.matrix import read_matrix
from core.data.conversion import LEAST_DEPTH
from core.data.counts.alignment import align
from core.data.counts.reader import read_counts
from core.data.counts.recognise import is_count_file
from core.data.counts.sites import chromosome_key
from core.data.names import sample_name
from core.data.source import SourceFile
from core.detection.reads import Filters, Reads, filter_reads
from core.detection.signature import levels_at
from core.errors import InputError
from core.phrases import listed
from core.progress import Progress, part, unreported
from core.scoring.model import Model


def score_files(model: Model, sources: Sequence[SourceFile], progress: Progress = unreported) -> pd.DataFrame:
    """The columns of scores.csv."""
    tables = []
    for index, source in enumerate(sources):
        read = _counts_at_ids if is_count_file(source) else _matrix_at_ids
        samples, values, are_betas = read(model, source, part(progress, index, len(sources)))
        if np.isnan(values).all():
            raise InputError(
                f"It has a value at none of the model's sites, such as {listed(model.ids[:2])}.",
                "Use data from the same kind of array, or the same genome, as the model was trained on.",
                file=source.name,
            )
        if are_betas != model.card.are_betas:
            wanted = "betas, percents or M-values" if model.card.are_betas else "values transformed just as in training"
            raise InputError("Its values are on another scale than the model's.", f"Give {wanted}.", file=source.name)
        stray = ((values < BETA_RANGE[0]) | (values > BETA_RANGE[1])).any(axis=0) & are_betas
        if stray.any():
            raise InputError(
                f"The values of {listed(np.array(samples)[stray])} are on another scale than the rest.",
                "Put every sample on one scale, and write NA for a missing value.",
                file=source.name,
            )
        scores = model.score(values)
        tables.append(scores.assign(cohort="new", sample=samples)[["cohort", "sample", *scores.columns]])
    return pd.concat(tables, ignore_index=True)


def _matrix_at_ids(model: Model, source: SourceFile, progress: Progress) -> tuple[list[str], Floats, bool]:
    matrix = read_matrix(source, progress=progress)
    rows = pd.Index(matrix.cpgs).get_indexer(pd.Index(model.ids))
    return list(matrix.samples), np.where(rows[:, None] >= 0, matrix.values[rows], np.nan), matrix.are_betas


def _counts_at_ids(model: Model, source: SourceFile, progress: Progress) -> tuple[list[str], Floats, bool]:
    filters = model.card.filters or Filters(min_depth=LEAST_DEPTH, top_depth_share=0)
    reads = filter_reads(
        align([read_counts(source, progress=progress)], filters.context, filters.pool_strands), filters
    )
    return [sample_name(source.name)], levels_by_id(reads, model.ids), True


def levels_by_id(reads: Reads, ids: Strings) -> Floats:
    """Ids × samples, NaN where not covered."""
    sites, rows = reads.counts.sites, np.full(len(ids), -1)
    if sites.probes is not None:
        rows = pd.Index(sites.probes).get_indexer(pd.Index(ids))
    else:
        places = pd.Series(ids).str.extract(r"^(?P<chromosome>.+):(?P<position>\d{1,10})$").dropna()
        rows_of = {chromosome_key(name): own for name, own in sites.by_chromosome()}
        for chromosome, wanted in places.groupby("chromosome")["position"]:
            if own := rows_of.get(chromosome_key(str(chromosome))):
                positions = wanted.to_numpy(np.int64)
                nearest = (own.start + np.searchsorted(sites.positions[own], positions)).clip(max=own.stop - 1)
                rows[wanted.index] = np.where(sites.positions[nearest] == positions, nearest, -1)
    return np.where(rows[:, None] >= 0, levels_at(reads, np.arange(len(reads.depth_caps)), rows).T, np.nan)
