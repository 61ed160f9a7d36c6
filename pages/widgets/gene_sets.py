"""Loading annotation and gene sets, and showing enrichment."""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from core.io.gene_lists import read_gene_sets
from core.phrases import quoted
from core.pipelines.gene_files import add_gene_sets, remove_gene_sets, set_genes
from core.pipelines.plan import MethodKind
from core.pipelines.snapshot import Snapshot
from core.progress import Announce
from core.report.study_notes import enrichment_note
from pages.widgets import display, files, tables, work
from pages.widgets.settings import save
from pages.widgets.tab import queued
from pages.widgets.text import caution


def gene_files_form(snapshot: Snapshot, kind: MethodKind, label: str, help_text: str) -> None:
    """The file that names genes, beside the gene sets. One button loads both, so that neither choice is lost."""
    project = snapshot.project
    key = f"{project.id}-{st.session_state.get(files.ATTEMPTS, 0)}"
    left, right = st.columns(2)
    with left:
        genes = st.file_uploader(label, key=f"genes-{key}", help=help_text)
        for loaded in filter(
            None, (snapshot.plan.probe_genes, None if kind == "predict" else snapshot.plan.annotation)
        ):
            st.text(f"In use: {quoted(loaded.name)}")
    with right:
        lists = st.file_uploader(
            "Gene lists or a GMT file",
            accept_multiple_files=True,
            key=f"sets-{key}",
            help="A list has one gene name on each line.",
        )
        for file in snapshot.plan.gene_sets:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"In use: {quoted(file.name)}")
                remove = partial(save, snapshot, remove_gene_sets, file, by_button=True)
                st.button("Remove", key=f"remove-{file.key}", type="tertiary", on_click=queued(remove))
    chosen = files.Chosen([*lists, *filter(None, [genes])], None)
    if not files.load_pressed("Use these files", chosen):
        return

    def read(announce: Announce) -> None:
        with chosen.on_disk(project.folder, announce) as (sources, _):
            for source in sources[: len(lists)]:
                read_gene_sets(source)  # so that a bad list is refused before anything is changed
            if genes:
                set_genes(project, kind, sources[-1], announce)
            add_gene_sets(project, sources[: len(lists)])

    work.start_loading(project, read)
    st.rerun()


def enrichment_table(table: pd.DataFrame, gene_sets: Mapping[str, Sequence[str]]) -> None:
    """Show the gene sets' enrichment, with a note on the names that matched."""
    (caution if table["not_tested"].any() else st.text)(enrichment_note(table, gene_sets))
    tables.show(table[["set", "listed", "measured", "hits", "expected", "p", "q", "genes"]])
    st.caption("Against the genes that were measured, adjusting for genes with many sites being hit more easily.")
    display.download_table("Download the enrichment", "enrichment.csv", lambda: table)
