"""The wheel, from a folder far from the checkout."""

from tests.browser.driver import Server
from tests.support import installed_in


def test_installed_wheel_runs_the_demo(user, tmp_path, home, monkeypatch):
    site = installed_in(tmp_path / "site")
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"methylsift", "bin"}
    monkeypatch.setenv("PYTHONPATH", str(site))
    with Server(home, program=[next((site / "bin").iterdir())], folder=tmp_path) as server:
        user.page.goto(server.url)
        user.press("Demo of arrays")
        user.sees("the AUC for “case” against “control”")
