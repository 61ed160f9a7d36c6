from dataclasses import replace
from functools import partial

import streamlit as st

from core.data import columns
from core.data.counts.listing import list_files, list_folder
from core.data.counts.study import REFERENCE, CountDesign
from core.detection.verdict import has_enough_people
from core.workflow.claims import left_out_notes
from core.workflow.detect import claims
from core.workflow.detect import plan as plans
from core.workflow.detect.steps import DetectAnalysis
from core.workflow.steps import Analysis, Announce
from core.workflow.store import digest
from pages.widgets import files, session, work
from pages.widgets.demo import demo_button
from pages.widgets.navigation import DETECT, begin_step, end_step
from pages.widgets.settings import save, setting_key
from pages.widgets.text import caution, finding

FILES_HELP = "One for each sample, plain or gzipped, such as Bismark's .cov files."
SHEET_HELP = "With the columns sample, file and group. Without a sheet, you type the groups into a table."
ABOUT_REFERENCE = (
    "Each sample is compared with a **reference**: the pooled reads of healthy individuals. If you can spare some "
    "(three or more is best), type `reference` as their group. If not, the controls serve, each compared with "
    "the others. Every group but the case and the reference is a control."
)


def files_form() -> None:
    project = session.current_project(plans.DetectPlan)
    key = digest(project.read_plan().sheet.index.tolist() if project else [])
    by_upload = files.ask_way("counts-way") == files.UPLOAD
    left, right = st.columns(2)
    uploads, folder = [], ""
    if by_upload:
        uploads = left.file_uploader("Count files", accept_multiple_files=True, key=f"counts-{key}", help=FILES_HELP)
    else:
        folder = left.text_input("Folder of count files", key=f"folder-{key}", help=FILES_HELP)
    ask = right.file_uploader if by_upload else right.text_input
    sheet = ask("Sample sheet (optional)", key=f"sheet-{by_upload}-{key}", help=SHEET_HELP)
    if not st.button("Load the files", type="primary"):
        return
    if not uploads and not folder:
        caution("Choose the count files first.")
        return
    target = project or session.new_project(plans.DetectPlan)

    def read(announce: Announce) -> None:
        with files.on_disk([*uploads, sheet] if sheet else uploads, target.folder) as sources:
            sheet_file = sources.pop() if sheet else None
            found = list_folder(files.typed_path(folder), sheet_file) if folder else list_files(sources, sheet_file)
            plans.add_samples(target, found, announce, files.typed_path(folder).name)

    work.start_loading(target, read)
    st.rerun()


def design_form(analysis: DetectAnalysis) -> CountDesign:
    saved, sheet = analysis.plan.settings.design, analysis.plan.sheet
    key = partial(setting_key, analysis, saved=(saved, analysis.plan.samples))
    with st.container(horizontal=True):
        options = list(dict.fromkeys([saved.phenotype, *sheet.columns]))
        phenotype = st.selectbox("Group column", options, key=key("phenotype")) if options[1:] else saved.phenotype
        sizes = columns.group_sizes(sheet.get(phenotype, ()))
        labels = [label for label in sizes if columns.label_key(label) != REFERENCE]
        case = st.selectbox(
            "Which group is the case?",
            labels,
            labels.index(saved.case) if saved.case in labels else None,
            lambda label: f"{label} ({sizes[label]})",
            key=key("case"),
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
    edited = st.data_editor(
        table.rename_axis("sample"),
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
        key=setting_key(analysis, "samples", (design, plan.samples)),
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
    if design.excluded and st.button(
        "Remove the unused samples from the project", type="tertiary", icon=":material/delete:"
    ):
        save(analysis, partial(plans.remove_excluded, analysis.project))


def loaded_view(analysis: DetectAnalysis) -> None:
    st.markdown(ABOUT_REFERENCE)
    sample_table(analysis, design_form(analysis))
    st.text(" ".join(claims.file_notes(analysis)))
    with st.expander("Add more files"):
        files_form()
    if not analysis.plan.settings.design.case:
        st.info("To go on, give each sample a group and say which group is the case.")
        return
    roles = analysis.plan.roles
    for note in left_out_notes(roles.left_out):
        caution(note)
    is_enough = has_enough_people(roles.n_people(roles.is_case), roles.n_people(~roles.is_case))
    (finding if is_enough else caution)(f"{claims.roles_note(roles)} {claims.support_note(roles)}")
    end_step(DETECT, "data")


begin_step(DETECT, "data", "Decide who is a case, who is a control, and who shows what is normal.")
if (project := work.loaded_project(DETECT)) and project.read_plan().samples:
    loaded_view(Analysis.of(project))
else:
    files_form()
    st.divider()
    st.markdown("No files at hand? The demo is a simulated study in which 3% of regions truly change.")
    demo_button(DETECT)
