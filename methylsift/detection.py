"""Signal detection from Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from core.detection.method import SignalDetection
from core.pipelines.batch import check_test_labels
from core.pipelines.settings_file import overridden, settings_for
from core.report import detect_files, detect_notes
from core.report.story import quality_notes, sample_flow
from core.study.assembly import assemble_study
from core.study.study import cohort_id
from methylsift.models import SavedModel
from methylsift.tables import Table, load_cohort


@dataclass(frozen=True)
class Detection:
    """What `methylsift detect` writes, in memory."""

    summary: dict[str, Any]
    """As summary.json."""
    findings: list[str]
    """In words, with every sample that was left out and every caution."""
    tables: dict[str, pd.DataFrame] = field(repr=False)
    """By the stem of each result file: scores, sites, dmps, fits and so on."""
    model: SavedModel | None
    """None when too few sites recur among the cases."""

    @property
    def verdict(self) -> str:
        """One of “signal”, “no signal” and “too few samples”."""
        return str(self.summary["verdict"])

    @property
    def scores(self) -> pd.DataFrame:
        """Each sample's score, from an analysis that never saw that person."""
        return self.tables["scores"]

    @property
    def sites(self) -> pd.DataFrame:
        """The sites that differ between the groups, or are somebody's DMP."""
        return self.tables["sites"]

    @property
    def dmps(self) -> pd.DataFrame:
        """Each sample's DMPs."""
        return self.tables["dmps"]


def detect(
    sheet: Table,
    data: Table | None = None,
    *,
    case: object,
    control: str | Sequence[object] | None = None,
    phenotype: str | None = None,
    subject: str | None = None,
    test: Sequence[Table | tuple[Table, Table]] = (),
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Detection:
    """Find DMPs, say whether the groups differ, and score each person (Sanchez et al. 2019).

    Parameters
    ----------
    sheet
        A row for each sample, as a file or a table.
    data
        Levels with samples in rows, a matrix file, or a folder of files. Without it, the sheet names the files.
    case
        The label of the cases.
    control
        With over two groups, the label or labels of the controls.
    phenotype, subject
        Columns of the sheet, or "none". Found by name when left out.
    test
        Test cohorts, each a sheet or a pair of a sheet and its data.
    seed
        For folds and resampling. Default: 0.
    settings
        Further settings, shaped like settings.toml.

    Examples
    --------
    >>> detect("study/samples.csv", case="tumour").verdict
    'signal'
    """
    pairs = [(sheet, data), *(each if isinstance(each, tuple) else (each, None) for each in test)]
    loaded = [load_cohort(cohort_id(number), *pair) for number, pair in enumerate(pairs)]
    controls = None if control is None else list(map(str, np.atleast_1d(np.array(control))))
    options = {"case": str(case), "controls": controls, "phenotype": phenotype, "subject": subject, "seed": seed}
    chosen = settings_for(loaded[0].sheet, overridden(settings or {}, options, ""))
    study = assemble_study(loaded, chosen.design)
    check_test_labels(study)
    method = SignalDetection(study, chosen)
    return Detection(
        detect_files.summary(method),
        [*sample_flow(study), *quality_notes(method.examinations), *detect_notes.findings(method)],
        {name: table.reset_index(drop=True) for name, table in detect_files.result_tables(method).items()},
        SavedModel(method.model) if method.model else None,
    )
