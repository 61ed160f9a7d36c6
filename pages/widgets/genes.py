"""Loading annotation and gene sets, and showing enrichment."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import pandas as pd
import streamlit as st

from core.data.source import SourceFile
from core.phrases import listed
from core.workflow.gene_sets import set_gene_sets
from core.workflow.steps import Analysis, Announce
from core.workflow.stored import StoredFile
from pages.widgets import display, files, tables, work
from pages.widgets.session import setting_key

Load: TypeAlias = Callable[[list[SourceFile], Announce], None]


def _file_form(
    analysis: Analysis[Any],
    label: str,
    help_text: str,
    loaded: Sequence[StoredFile],
    load: Load,
    *,
    several: bool = False,
) -> None:
    given = st.file_uploader(label, accept_multiple_files=several, key=setting_key(label), help=help_text)
    if loaded:
        st.text(f"In use: {listed(file.name for file in loaded)}")
    if given and st.button("Use " + ("these" if several else "this"), key=f"use-{label}", type="primary"):
        chosen = files.Chosen(given if isinstance(given, list) else [given], None)

        def read(announce: Announce) -> None:
            with chosen.on_disk(analysis.project.folder, announce) as (sources, _):
                load(sources, announce)

        work.start_loading(analysis.project, read)
        st.rerun()


def gene_files_form(analysis: Analysis[Any], label: str, help_text: str, loaded: StoredFile | None, load: Load) -> None:
    """The file that names genes, beside the gene sets."""
    left, right = st.columns(2)
    with left:
        _file_form(analysis, label, help_text, [loaded] if loaded else [], load)
    with right:
        _file_form(
            analysis,
            "Gene lists or a GMT file",
            "A list has one gene name on each line.",
            analysis.plan.gene_sets,
            lambda sources, _: set_gene_sets(analysis.project, sources),
            several=True,
        )


def enrichment_table(table: pd.DataFrame) -> None:
    tables.show(table.head(tables.ROWS_SHOWN))
    st.caption("Against the genes that were measured, allowing for genes with many sites being hit more easily.")
    display.download_table("Download the enrichment", "enrichment.csv", lambda: table)
