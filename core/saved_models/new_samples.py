"""Scoring users' files with a saved model. Each file is read by itself, so that none can move another's score."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.arrays import Floats, Strings
from core.detection.signature import levels_at
from core.errors import InputError
from core.io.counts.reader import read_counts
from core.io.counts.recognise import is_count_file
from core.io.matrices.reader import Matrix, MatrixOptions, check_no_missing_code, read_matrix, with_replicates_merged
from core.io.names import sample_name, without_folders
from core.io.probes import DESIGN_SUFFIX, PROBE
from core.io.source import SourceFile, container_of
from core.io.workbook import worksheets
from core.phrases import listed
from core.preprocessing.scale import Scale, convert_in_place, guess_scale
from core.progress import Progress, part, unreported
from core.saved_models.model import FAR_FACTOR, Model
from core.study.checks import BETA_RANGE
from core.study.conversion import LEAST_DEPTH
from core.study.counts import align
from core.study.measurements import Filters, Reads, filter_reads
from core.study.sites import chromosome_key


def score_files(model: Model, sources: Sequence[SourceFile], progress: Progress = unreported) -> pd.DataFrame:
    """The columns of scores.csv."""
    tables = []
    file_names = without_folders(
        [source.name if source.is_upload else str(source.path.absolute()) for source in sources]
    )
    for index, source in enumerate(sources):
        read = _counts_at_ids if is_count_file(source) else _matrix_at_ids
        samples, values, is_on_scale = read(model, source, part(progress, index, len(sources)))
        are_betas = model.card.are_betas
        if np.isnan(values).all():
            raise InputError(
                f"It has a value at none of the model's sites, such as {listed(model.ids[:2])}.",
                "Use data from the same kind of array, or the same genome, as the model was trained on.",
                file=source.name,
            )
        if not is_on_scale:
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
        scores = scores.assign(cohort="new", sample=samples)[["cohort", "sample", *scores.columns]]
        tables.append(scores.assign(file=file_names[index]))
    return pd.concat(tables, ignore_index=True)


def _matrix_at_ids(model: Model, source: SourceFile, progress: Progress) -> tuple[list[str], Floats, bool]:
    """The samples, their values at the model's ids, and whether those are on the model's scale."""
    reading = model.card.reading
    is_workbook = container_of(source) == "workbook"
    options = MatrixOptions(
        scale="transformed",  # as they are, for now
        worksheet=reading.worksheet if is_workbook and reading.worksheet in worksheets(source) else None,
        mask_undetected=reading.mask_undetected,
        merge_replicates=False,
    )
    matrix = read_matrix(source, options, progress=progress, known_cpgs=set(model.ids.tolist()))
    if reading.scale != "transformed":
        check_no_missing_code(matrix, source.name)
    guess = guess_scale(matrix.values)
    scale = guess
    if model.card.are_betas and reading.scale:
        # Our guess failed on the training file, and may fail on its like. The nearer reading is the right one.
        as_read = _at_ids(model, matrix)
        scale = min((reading.scale, guess), key=lambda each: np.median(model.distances(_as_betas(as_read, each))))
    if model.card.are_betas:
        convert_in_place(matrix.values, scale)
        return list(matrix.samples), _at_ids(model, matrix), scale != "transformed"
    values = _at_ids(model, matrix)
    is_near = model.distances(values).min() <= FAR_FACTOR * model.card.farthest_in_training
    return list(matrix.samples), values, guess == "transformed" or bool(is_near)


def _as_betas(values: Floats, scale: Scale) -> Floats:
    convert_in_place(betas := values.copy(), scale)
    return betas


def _at_ids(model: Model, matrix: Matrix) -> Floats:
    """Replicate probes are merged unless the model has them apart."""
    if not pd.Series(model.ids, dtype=str).str.fullmatch(PROBE + DESIGN_SUFFIX).any():
        matrix = with_replicates_merged(matrix)
    rows = pd.Index(matrix.cpgs).get_indexer(pd.Index(model.ids))
    return np.where(rows[:, None] >= 0, matrix.values[rows], np.nan)


def _counts_at_ids(model: Model, source: SourceFile, progress: Progress) -> tuple[list[str], Floats, bool]:
    """Of our guess at the layout and those chosen by hand in training, the one that meets most of the model's sites."""
    filters = model.card.filters or Filters(min_depth=LEAST_DEPTH, top_depth_share=0)
    readings = []
    refusals = []
    for layout in (*model.card.reading.layouts, ""):
        try:
            counts = read_counts(source, layout, progress)
        except InputError as error:
            refusals.append(error)
            continue
        reads = filter_reads(align({source.name: counts}, filters.context, filters.pool_strands), filters)
        readings.append(levels_by_id(reads, model.ids))
    if not readings:
        raise refusals[-1]
    return [sample_name(source.name)], min(readings, key=lambda levels: np.isnan(levels).sum()), model.card.are_betas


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
