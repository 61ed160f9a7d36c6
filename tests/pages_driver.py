"""The pages without a browser, through Streamlit's AppTest."""

from streamlit.testing.v1 import AppTest

from core.workflow.methods import method_of
from core.workflow.steps import Analysis
from pages.widgets.navigation import ROUTES
from tests.support import ROOT


def finished(project):
    analysis = Analysis.of(project)
    analysis.run(method_of(analysis).steps)
    return project


def open_page(project, stem, **state):
    app = AppTest.from_file(ROOT / "tests" / "app_entry.py", default_timeout=120)
    app.query_params["project"] = project.id
    app.run()
    for key, value in state.items():
        app.session_state[key] = value
    return app.switch_page(str(ROUTES[project.plan_type.kind].page(stem))).run()


def widget(widgets, label):
    return next(each for each in widgets if each.label == label)


def text_of(app):
    assert not app.exception
    return "\n".join(element.value for kind in (app.text, app.info, app.caption) for element in kind)


def read_every_view(project, *stems):
    """The text of every tab of every page, by page."""
    texts, plan = {}, project.read_plan()
    for stem in stems or ROUTES[project.plan_type.kind].steps:
        first = open_page(project, stem)
        others = (open_page(project, stem, **{f"{stem}-view": tab.label}) for tab in first.tabs[1:])
        texts[stem] = "\n".join(map(text_of, (first, *others)))
    assert project.read_plan() == plan, "looking at a page changed a setting"
    return texts
