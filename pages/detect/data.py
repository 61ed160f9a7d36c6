from dataclasses import replace
from functools import partial

import streamlit as st

from core.detection.verdict import has_enough_people
from core.io.counts.listing import files_named_in
from core.io.counts.reader import SampleCounts, counts_table, describe_counts
from core.io.counts.recognise import is_count_file
from core.io.matrices.reader import Matrix
from core.phrases import counted
from core.project.store import digest
from core.study import columns
from core.study.roles import REFERENCE, CountDesign
from core.workflow import estimates
from core.workflow.claims import left_out_notes, replicate_notes
from core.workflow.detect import claims, loading
from core.workflow.detect import plan as plans
from core.workflow.detect.people import roles_of
from core.workflow.detect.steps import DetectAnalysis
from core.workflow.steps import Announce
from pages.widgets import files, reading, session, work
from pages.widgets.demo import demo_button
from pages.widgets.navigation import DETECT, begin_step, end_step
from pages.widgets.session import setting_key
from pages.widgets.settings import save
from pages.widgets.text import caution, finding

FILES = (
    "Count files",
    "One for each sample, zipped or not, from Bismark, MethylDackel, modkit and others. Or one matrix of betas.",
)
SHEET = (
    "Sample sheet (optional)",
    "With the columns sample, file and group. Without one, you type the groups into a table.",
)
ABOUT_REFERENCE = (
    "Each sample is compared with a **reference**: the pooled reads of healthy individuals. If you can spare some "
    "(three or more is best), type `reference` as their group. If not, the controls serve, each compared with "
    "the others. Every group but the case and the reference is a control."
)


def files_form() -> None:
    project = session.current_project(plans.DetectPlan)
    key = digest(project.read_plan().sheet.index.tolist() if project else [])
    chosen = files.choose_files("counts", key, FILES, SHEET)
    with st.popover("How to read them", type="tertiary"):
        layout = reading.layout_choice("", key)
    if not files.load_pressed("Load the files", chosen):
        return
    target = project or session.new_project(plans.DetectPlan)

    def read(announce: Announce) -> None:
        with chosen.on_disk(target.folder, announce) as (found, sheet):
            if chosen.folder and sheet and any(map(is_count_file, found[:3])):
                found = files_named_in(sheet, chosen.folder)
            loading.add_files(target, found, sheet, announce, name=chosen.name if chosen.folder else "", layout=layout)

    work.start_loading(target, read)
    st.rerun()


def reading_view(analysis: DetectAnalysis) -> None:
    project, samples = analysis.project, analysis.plan.samples
    if analysis.plan.has_matrix:
        matrix = project.data.load(samples[0].file.key, Matrix)
        reading.matrix_reading(
            project, matrix, analysis.plan.settings.reading, partial(loading.read_matrix_again, project), "detect"
        )
        return
    read = project.data.open_each({each.sample: each.file.key for each in samples}, SampleCounts)
    counts = read[st.selectbox("Sample", list(read), width=400)]
    reading.understood(describe_counts(counts), counts_table(counts, reading.PREVIEW_ROWS))
    layout = reading.layout_choice(counts.layout, counts.layout)
    alike = [sample for sample, other in read.items() if other.layout == counts.layout]
    if st.button(f"Read the {counted(len(alike), 'file')} of this kind again", disabled=layout == counts.layout):
        work.start_loading(project, partial(loading.read_counts_again, project, alike, layout))
        st.rerun()


def design_form(analysis: DetectAnalysis) -> CountDesign:
    saved, sheet = analysis.plan.settings.design, analysis.plan.sheet
    with st.container(horizontal=True):
        options = list(dict.fromkeys([saved.phenotype, *sheet.columns]))
        phenotype = (
            st.selectbox("Group column", options, key=setting_key("phenotype")) if options[1:] else saved.phenotype
        )
        sizes = columns.group_sizes(sheet.get(phenotype, ()))
        labels = [label for label in sizes if columns.label_key(label) != REFERENCE]
        case = st.selectbox(
            "Which group is the case?",
            labels,
            labels.index(saved.case) if saved.case in labels else None,
            lambda label: f"{label} ({sizes[label]})",
            key=setting_key(f"case-{digest(phenotype, sizes)}"),
            placeholder="Choose the case",
            width=320,
        )
    return replace(saved, phenotype=phenotype, case=case or "")


def sample_table(analysis: DetectAnalysis, design: CountDesign) -> None:
    """Saves any change to the table or to `design`."""
    plan, subject = analysis.plan, design.subject or "subject"
    cells = plan.sheet.reindex(columns=[design.phenotype, subject], fill_value="").set_axis(
        ["group", "subject"], axis=1
    )
    table = cells.assign(use=~cells.index.isin(design.excluded), file=[each.file.name for each in plan.samples])
    # The editor must keep the table that it began with, or it forgets the cell being typed.
    if (key := setting_key(f"samples-{design.phenotype}")) not in st.session_state:
        st.session_state["samples-as-opened"] = table.rename_axis("sample")
    edited = st.data_editor(
        st.session_state["samples-as-opened"],
        column_config={
            "_index": "Sample",
            "group": st.column_config.TextColumn("Group (type here)"),
            "subject": st.column_config.TextColumn(
                "Subject (optional)", help="Needed when a person gave several samples."
            ),
            "use": "Use",
            "file": "File",
        },
        disabled=["_index", "file"],
        height="auto",
        key=key,
    )
    typed = edited[["group", "subject"]].fillna("").map(str.strip)
    changes: dict[str, dict[str, str]] = {}
    for name, column in (("group", design.phenotype), ("subject", subject)):
        for sample in typed.index[typed[name] != cells[name]]:
            changes.setdefault(sample, {})[column] = str(typed.loc[sample, name])
    design = replace(
        design,
        subject=subject if typed["subject"].any() else design.subject,
        excluded=tuple(sorted(edited.index[~edited["use"].astype(bool)])),
    )
    if changes or design != plan.settings.design:
        save(analysis, partial(plans.edit_table, analysis.project, changes, design))
    if design.excluded:
        with st.popover("Remove the unused samples", type="tertiary", icon=":material/delete:"):
            if st.button(f"Remove {counted(len(design.excluded), 'sample')} from the project for good"):
                save(analysis, partial(plans.remove_excluded, analysis.project), by_button=True)


def loaded_view(analysis: DetectAnalysis) -> None:
    lead = st.container()
    sample_table(analysis, design_form(analysis))
    st.markdown(ABOUT_REFERENCE)
    st.text(" ".join(claims.file_notes(analysis)))
    with (details := st.expander("How the files were read", key="read-counts", on_change="rerun")):
        if details.open:
            reading_view(analysis)
    if not analysis.plan.has_matrix:
        with st.expander("Add more files"):
            files_form()
    if not analysis.plan.settings.design.case:
        lead.info("To go on, give each sample a group and say which group is the case.")
        return
    with lead:
        readiness(analysis)
    end_step(DETECT, "data")


def readiness(analysis: DetectAnalysis) -> None:
    roles = roles_of(analysis)
    for note in filter(
        None,
        [
            *left_out_notes(roles.left_out),
            *replicate_notes(roles, analysis.plan.roles.people),
            claims.pooled_controls_warning(roles),
        ],
    ):
        caution(note)
    notes = claims.roles_note(roles), claims.support_note(roles), estimates.of_detection(analysis).note
    (finding if has_enough_people(roles) else caution)(" ".join(notes))


begin_step(DETECT, "data", "Decide who is a case, who is a control, and who shows what is normal.")
if (project := work.loaded_project(DETECT)) and project.read_plan().samples:
    loaded_view(session.analysis_of(project))
else:
    files_form()
    st.divider()
    st.markdown("No files at hand? The demo is a simulated study in which 3% of regions truly change.")
    demo_button(DETECT)
