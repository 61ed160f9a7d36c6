"""Running a method, or a saved project, into a folder of result files."""

from core.pipelines.plan import Plan
from core.project.project import Project, list_projects
from tests.support import command, write_counts


def test_a_kept_run_is_a_project_of_the_app(tmp_path):
    sheet = write_counts(tmp_path / "counts", n_cases=2, n_controls=3)
    assert command("detect", sheet, "--case", "case", "--keep-project", "--out", tmp_path)[0] == 0
    assert [Project.find(Plan, listing.id).read_plan().methods for listing in list_projects()] == [("detect",)]


def test_export_explains_what_it_cannot_do(tmp_path, file_of):
    for place, message in (
        (Project.create(Plan).folder, "not ready"),
        (tmp_path / "nothing", "no such folder or file"),
        (tmp_path, "missing or damaged"),
        (file_of("text").path, "not a Methylsift project"),
    ):
        code, _, error = command("export", place, "--out", tmp_path / "out")
        assert (code, message in error, (tmp_path / "out").exists()) == (2, True, False)
