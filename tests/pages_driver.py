"""The pages without a browser, through Streamlit's AppTest."""

from dataclasses import replace

from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from pages.widgets.navigation import METHOD_SECTIONS, PREDICT_OTHERS, SHARE, STUDY
from tests.support import ROOT

TABS = {
    "checks": ("performance", "Further checks"),
    "cohorts": ("performance", "Compare cohorts"),
    "reviewer": ("performance", "For a reviewer"),
    "genes": ("selection", "Genes"),
    "regions": ("dmps", "Genes and regions"),
    "rivals": ("dmps", "Rival tests"),
}
"""Tabs that have views of their own, each with its page. They are opened by these names."""


def section_of(project, stem):
    """Where both methods have a page of this name, that of the project's first."""
    own = [METHOD_SECTIONS[kind] for kind in project.read_plan().methods if kind in METHOD_SECTIONS]
    return next(each for each in (STUDY, SHARE, PREDICT_OTHERS, *own, *METHOD_SECTIONS.values()) if stem in each.steps)


def open_page(project, stem, **state):
    if stem in TABS:
        stem, tab = TABS[stem]
        state[f"{stem}-view"] = tab
    app = AppTest.from_file(ROOT / "tests" / "app_entry.py", default_timeout=120)
    app.query_params["project"] = project.id
    for key, value in state.items():
        app.session_state[key] = value
    section = section_of(project, stem)
    app._page_hash = calc_hash(stem if section is SHARE else f"{section.folder}-{stem}")  # straight there, past Start
    return app.run()


def widget(widgets, label):
    return next(each for each in widgets if each.label == label)


def text_of(app):
    assert not app.exception
    return "\n".join(element.value for kind in (app.text, app.info, app.caption) for element in kind)


def read_every_view(project, *stems):
    """The text of every tab of every page, by page. Of a tab that is named, that of every view."""
    texts, plan = {}, project.read_plan()
    for stem in stems or ("data", "quality", "differences", *METHOD_SECTIONS[plan.methods[0]].steps):
        first = open_page(project, stem)
        views = [tab.label for tab in first.tabs[1:] if (stem, tab.label) not in TABS.values()]
        key = f"{stem}-view"
        if stem in TABS:
            key, views = next(((each.key, each.options[1:]) for each in first.radio if each.label == "Show"), ("", []))
        texts[stem] = "\n".join(map(text_of, (first, *(open_page(project, stem, **{key: view}) for view in views))))
    assert replace(project.read_plan(), methods=plan.methods) == plan, "looking at a page changed a setting"
    return texts
