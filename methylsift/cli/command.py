"""The command line: its arguments, and nothing else."""

import signal
import sys
import tempfile
from pathlib import Path
from typing import Any

import click

from core.errors import InputError, MethylsiftError
from core.memory import RAN_OUT
from core.scratch import sweep
from methylsift.cli.launch import launch

BAD_INPUT = 2
COHORT_TABLES = ("cohort_aucs.csv", "cohort_overlaps.csv")
PATH = click.Path(path_type=Path)

case_option = click.option("--case", metavar="VALUE", help="The label of the cases.")
out_option = click.option("--out", type=PATH, metavar="DIR", required=True, help="Where the result files go.")
phenotype_option = click.option("--phenotype", metavar="COLUMN", help="The labels. Found by name when left out.")
age_option = click.option("--age", metavar="COLUMN", help="Ages, or none. Found by name when left out.")
subject_option = click.option(
    "--subject", metavar="COLUMN", help="Who gave each sample, or none. Found by name when left out."
)
seed_option = click.option("--seed", type=click.IntRange(0, 2**63 - 1), help="For folds and resampling. Default: 0.")
settings_option = click.option(
    "--settings", type=PATH, metavar="FILE.toml", help="A run's settings. Other options override them."
)
keep_option = click.option("--keep-project", is_flag=True, help="Also save the run as a project that the app opens.")
figures_option = click.option(
    "--figures",
    type=click.Choice(["pdf", "svg", "png", "tiff"]),
    multiple=True,
    help="Write every figure into figures/. Repeatable.",
)


def use_scheduler(context: click.Context, option: click.Parameter, address: str | None) -> None:
    if address:
        from methylsift.cli import cluster

        cluster.use_scheduler(address)


scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    expose_value=False,
    callback=use_scheduler,
    help="Send permutations and cohort tables, with their data, to this Dask cluster.",
)


@click.group(invoke_without_command=True)
@click.option("--port", type=click.IntRange(1, 65535), help="Default: the first free port from 8501.")
@click.option("--no-browser", is_flag=True, help="Do not open the browser.")
@scheduler_option
@click.pass_context
def commands(context: click.Context, port: int | None, no_browser: bool) -> None:
    """From DNA methylation files to an honest prediction. With no command, opens the app."""
    if context.invoked_subcommand is None:
        launch(port, open_browser=not no_browser)


@commands.command()
@click.argument("file")
@click.option("--out", type=PATH, metavar="TABLE.csv", help="Write the table as it was understood.")
@click.option("--samples-in", type=click.Choice(["columns", "rows"]), help="For a matrix.")
@click.option("--scale", type=click.Choice(["betas", "percents", "M-values", "transformed"]), help="For a matrix.")
@click.option("--worksheet", help="For a workbook.")
@click.option("--layout", default="", help="For a count file, as in bismark-zero.")
def read(file: str, out: Path | None, layout: str, **overrides: Any) -> None:
    """Say what a file, a folder of files or a GEO series is. The options override our guesses."""
    from methylsift.cli.read import run_read

    run_read(file, layout, overrides, out)


@commands.command()
@click.argument("matrix")
@click.argument("sheet")
@case_option
@click.option(
    "--control",
    multiple=True,
    metavar="VALUE",
    help="With over two groups, a label of the controls. Repeatable.",
)
@click.option(
    "--test",
    nargs=2,
    multiple=True,
    metavar="MATRIX SHEET",
    help="A test cohort; SHEET may be none. Repeatable.",
)
@click.option(
    "--test-phenotype",
    multiple=True,
    metavar="COLUMN",
    help="A test sheet's labels, or none, if not named as in training. Once for each --test.",
)
@click.option("--cohort-name", multiple=True, metavar="NAME", help="For the training cohort, then each --test.")
@click.option("--sva", is_flag=True, help="Remove surrogate variables, learned inside each fold.")
@click.option("--permutations", type=click.IntRange(0), help="Redo everything this often with shuffled labels.")
@click.option("--compare-cohorts", is_flag=True, help="Also train on each cohort in turn, and test on the others.")
@click.option("--genes", type=PATH, metavar="FILE", help="An Illumina manifest, or a table of probes and genes.")
@out_option
@phenotype_option
@age_option
@subject_option
@seed_option
@settings_option
@figures_option
@keep_option
@scheduler_option
def predict(
    matrix: str,
    sheet: str,
    control: tuple[str, ...],
    test: tuple[tuple[str, str], ...],
    test_phenotype: tuple[str, ...],
    cohort_name: tuple[str, ...],
    sva: bool,
    permutations: int | None,
    compare_cohorts: bool,
    genes: Path | None,
    out: Path,
    seed: int | None,
    settings: Path | None,
    figures: tuple[Any, ...],
    keep_project: bool,
    **design: str | None,
) -> None:
    """Train MS-SPCA, validate it, and score test cohorts.

    MATRIX is a file, a folder with a file for each sample, or a GEO accession. SHEET has a row for each sample.
    """
    from methylsift.cli.predict import run_predict  # imported late, to keep --help quick
    from methylsift.cli.run import Output

    if test_phenotype and len(test_phenotype) != len(test):
        raise InputError("--test-phenotype and --test do not pair up.", "Give it once for each --test, in their order.")
    options = {"seed": seed, "sva": sva or None, "permutations": permutations}
    cohorts, output = (
        [(matrix, sheet), *test],
        Output(out, figures, keep_project, COHORT_TABLES if compare_cohorts else ()),
    )
    run_predict(
        cohorts,
        cohort_name,
        design | {"controls": list(control) or None, "test_phenotypes": list(test_phenotype) or None},
        options,
        genes,
        settings,
        compare_cohorts,
        output,
    )


@commands.command()
@click.argument("sheet")
@click.option("--matrix", metavar="FILE", help="A matrix of betas, in place of the sheet's files.")
@click.option("--genes", type=PATH, metavar="FILE", help="Genes as GTF, GFF3 or BED.")
@case_option
@out_option
@phenotype_option
@click.option("--age", metavar="COLUMN", expose_value=False, help="Accepted as in predict; ages play no part here.")
@subject_option
@seed_option
@settings_option
@figures_option
@keep_option
def detect(
    sheet: str,
    matrix: str | None,
    genes: Path | None,
    out: Path,
    seed: int | None,
    settings: Path | None,
    figures: tuple[Any, ...],
    keep_project: bool,
    **design: str | None,
) -> None:
    """Find DMPs, say whether the groups differ, and score each person.

    SHEET has the columns sample, file and group; files are found from the sheet's folder. The group
    "reference" has that role, and every other group but the case is a control.
    """
    from methylsift.cli.detect import run_detect
    from methylsift.cli.run import Output

    run_detect(
        sheet, matrix, genes, design, seed, settings, Output(out, figures, keep_project, ["genes.csv"] if genes else [])
    )


@commands.command()
@click.argument("model", type=PATH)
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@out_option
def score(model: Path, files: tuple[str, ...], out: Path) -> None:
    """Score new samples with the model.zip of either method."""
    from methylsift.cli.score import run_score

    run_score(model, files, out)


def stop(number: int, frame: object) -> None:
    """Unwinds, as Ctrl-C does, so that the scratch copy of the study is deleted."""
    sys.exit(128 + number)


def main() -> None:
    for name in ("SIGTERM", "SIGHUP"):
        # Windows has no SIGHUP, and nohup has asked for it to be ignored.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), stop)
    sweep(Path(tempfile.gettempdir()))
    try:
        commands(prog_name="methylsift")
    except MethylsiftError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(BAD_INPUT)
    except MemoryError:
        sys.exit(f"Error: {RAN_OUT}")
