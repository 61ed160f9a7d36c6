"""Small pieces of wording for messages."""

import pytest

from core.phrases import file_name_of, how_many, without_options


def test_counts_agree_with_their_verbs():
    said = [how_many(number, "site", "has", "have") for number in (0, 1, 1200)]
    assert said == ["No site has", "1 site has", "1,200 sites have"]


@pytest.mark.parametrize(("name", "stem"), [("Demo: RA / 2", "Demo_RA_2"), ("../肝 β*", "肝_β"), ("???", "")])
def test_any_project_gives_a_plain_file_name(name, stem):
    assert file_name_of(name) == stem


@pytest.mark.parametrize(
    ("message", "on_page"),
    [
        ("Choose its column (--event on the command line).", "Choose its column."),
        ("Untick them on the Data page, or give --masks none.", "Untick them on the Data page."),
        ("Tick it, or give --adjust, unless it follows.", "Tick it unless it follows."),
        ("Press “Get the scores” in the app, or run `methylsift get scores`.", "Press “Get the scores” in the app."),
    ],
)
def test_a_page_names_no_option(message, on_page):
    assert without_options(message) == on_page
