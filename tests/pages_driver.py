"""The pages without a browser, through Streamlit's AppTest."""

from dataclasses import replace

from streamlit.testing.v1 import AppTest

from pages.widgets.navigation import METHOD_SECTIONS, PREDICT_OTHERS, SHARE, STUDY
from tests.support import ROOT


def section_of(project, stem):
    """Where both methods have a page of this name, that of the project's first."""
    own = [METHOD_SECTIONS[kind] for kind in project.read_plan().methods if kind in METHOD_SECTIONS]
    return next(each for each in (STUDY, SHARE, PREDICT_OTHERS, *own, *METHOD_SECTIONS.values()) if stem in each.stems)


def open_page(project, stem, **state):
    app = AppTest.from_file(ROOT / "tests" / "app_entry.py", default_timeout=120)
    app.query_params["project"] = project.id
    app.run()
    for key, value in state.items():
        app.session_state[key] = value
    return app.switch_page(str(section_of(project, stem).page(stem))).run()


def widget(widgets, label):
    return next(each for each in widgets if each.label == label)


def text_of(app):
    assert not app.exception
    return "\n".join(element.value for kind in (app.text, app.info, app.caption) for element in kind)


def read_every_view(project, *stems):
    """The text of every tab of every page, by page."""
    texts, plan = {}, project.read_plan()
    for stem in stems or (*STUDY.steps, *METHOD_SECTIONS[plan.methods[0]].steps):
        first = open_page(project, stem)
        others = (open_page(project, stem, **{f"{stem}-view": tab.label}) for tab in first.tabs[1:])
        texts[stem] = "\n".join(map(text_of, (first, *others)))
    assert replace(project.read_plan(), methods=plan.methods) == plan, "looking at a page changed a setting"
    return texts
