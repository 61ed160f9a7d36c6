"""Navigation. Start with `methylsift`, `python start.py` or `streamlit run app.py`."""

import streamlit as st

from core.errors import MethylsiftError
from core.pipelines.demos import stop_preparing
from core.project.home import tidy_home
from pages.widgets import controls, navigation, session
from pages.widgets.text import problem

SIDEBAR_PIXELS = 240


@st.cache_resource(show_spinner=False)
def tidy_once() -> None:
    tidy_home()


def main() -> None:
    # Our own icon: the browser would fetch a Material one from Google.
    st.set_page_config(
        page_title="Methylsift",
        page_icon=navigation.PAGES / "icon.svg",
        layout="wide",
        initial_sidebar_state=SIDEBAR_PIXELS,
    )
    page = st.navigation(navigation.all_pages(), position="hidden")
    st.html(navigation.PAGES / "layout.css")
    try:
        tidy_once()
        session.begin_run(page.url_path)
        session.follow_address_bar()
        if page.url_path:
            stop_preparing()
        navigation.sidebar(page)
        page.run()
        controls.forget_press()  # its button is no longer on the page
    except MethylsiftError as error:
        problem(str(error))


def apologise(error: Exception) -> bool:
    problem("Methylsift met a fault of its own. Your project is safe; the terminal has the details.")
    return True


app = st.App(main, on_script_error=apologise)
