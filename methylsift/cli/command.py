"""The command line: its arguments, and nothing else."""

import gc
import importlib
import io
import os
import signal
import sys
import tempfile
from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path
from typing import Any

import click

from core.errors import MethylsiftError
from core.memory import RAN_OUT
from core.progress import checkpoint, on_checkpoint
from core.report.commands import command_line, launch_words
from core.scratch import sweep
from methylsift.cli.launch import launch

BAD_INPUT = 2
ANALYSES = ("explore", "differences", "predict", "detect", "export")
RUNNER = "methylsift.cli.run"
PATH = click.Path(path_type=Path)
SHARE = click.FloatRange(0, 1, min_open=True)

out_option = click.option("--out", type=PATH, metavar="DIR", required=True, help="Where the result files go.")
figures_option = click.option(
    "--figures",
    type=click.Choice(["pdf", "svg", "png", "tiff"]),
    multiple=True,
    help="Write every figure into figures/. Repeatable.",
)


test_phenotype_option = click.option(
    "--test-phenotype",
    "test_phenotypes",
    multiple=True,
    metavar="COLUMN",
    help="A test sheet's labels, or none, if not named as in training. Once for each --test.",
)
assay_files_option = click.option(
    "--assay-files", is_flag=True, help="Also write each small assay's model and weights."
)
genes_option = click.option(
    "--genes", type=PATH, multiple=True, metavar="FILE", help="Genes as GTF, GFF3 or BED, or a probe table. Repeatable."
)
gene_sets_option = click.option(
    "--gene-sets", type=PATH, multiple=True, metavar="FILE", help="A gene list or GMT file, for enrichment. Repeatable."
)


def column_types(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> tuple[tuple[str, str], ...]:
    """Parse each --type COLUMN=TYPE into a pair."""
    pairs = tuple((name.strip(), kind.strip().casefold()) for name, _, kind in (each.rpartition("=") for each in given))
    if any(not name or kind not in ("number", "category", "free text") for name, kind in pairs):
        raise click.BadParameter("Write COLUMN=number, COLUMN=category or 'COLUMN=free text'.")
    return pairs


def merges(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    """Parse each --merge GROUP=OTHER into a pair."""
    pairs = tuple((group.strip(), other.strip()) for group, _, other in (each.partition("=") for each in given))
    if not all(map(all, pairs)):
        raise click.BadParameter("Write GROUP=OTHER.")
    return pairs


def outcome_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add to a command the options of the outcomes that have no case."""
    for option in (
        click.option("--other-time", metavar="COLUMN", help="With --event: a second column of times, or none."),
        click.option("--drop", multiple=True, metavar="GROUP", help="Of several groups, leave one out. Repeatable."),
        click.option(
            "--merge",
            "merged",
            multiple=True,
            metavar="GROUP=OTHER",
            callback=merges,
            help="Of several groups, join two. Repeatable.",
        ),
        click.option(
            "--trait", "compares", flag_value="trait", help="With no --case: take few distinct numbers as a number."
        ),
    ):
        command = option(command)
    return command


STUDY_OPTIONS = (
    click.option("--case", metavar="VALUE", help="The label of the cases."),
    click.option(
        "--control",
        "controls",
        multiple=True,
        metavar="VALUE",
        help="With over two groups, a label of the controls. Repeatable.",
    ),
    click.option("--phenotype", metavar="COLUMN", help="The labels. Found by name when left out."),
    click.option("--age", metavar="COLUMN", help="Ages, or none. Found by name when left out."),
    click.option("--subject", metavar="COLUMN", help="Who gave each sample, or none. Found by name when left out."),
    click.option(
        "--adjust",
        multiple=True,
        metavar="COLUMN",
        help="A covariate, or none. Repeatable. Default: age, sex, smoking, batches and cell fractions.",
    ),
    click.option(
        "--type",
        "types",
        multiple=True,
        metavar="COLUMN=TYPE",
        callback=column_types,
        help="number, category or 'free text'. Repeatable. Default: by the column's contents.",
    ),
    click.option(
        "--keep-extremes",
        multiple=True,
        metavar="COLUMN",
        help="Its extreme values are true. Repeatable. Default: they are named, and count as missing.",
    ),
    click.option(
        "--cell-line",
        type=click.Choice(["yes", "no"]),
        help="Are samples with one genotype separate cultures? Asked where most samples share a few.",
    ),
    click.option("--visit", metavar="COLUMN", help="Test each person's change over these visits; none averages them."),
    click.option(
        "--event",
        metavar="COLUMN",
        help="Test survival: --phenotype is then the time, and --case an event's label. none takes times as complete.",
    ),
    click.option(
        "--sites-chosen",
        type=click.Choice(["here", "elsewhere"]),
        help="Were the CpGs picked on these samples? A claim from CpGs that look picked needs the answer.",
    ),
    click.option(
        "--clusters-made",
        type=click.Choice(["here", "elsewhere"]),
        help="Was the phenotype made by clustering these data? Asked where it is named like that.",
    ),
    click.option(
        "--score",
        "scores",
        multiple=True,
        metavar="NAME",
        help="A published score such as horvath, all of them, or your own table of weights. Repeatable.",
    ),
    click.option(
        "--cohort-name", "names", multiple=True, metavar="NAME", help="For the training cohort, then each --test."
    ),
    click.option(
        "--masks",
        type=click.Choice(["unreliable", "xy", "snp", "none"]),
        multiple=True,
        help="The sites to leave out. Repeatable. Default: all three, as far as they are known.",
    ),
    click.option("--mask-list", type=PATH, metavar="FILE", help="Your own probes or positions to leave out."),
    click.option("--cell-table", type=PATH, metavar="FILE", help="Your own betas of pure cell types."),
    click.option(
        "--annotation",
        multiple=True,
        metavar="NAME",
        help="As for get, or none. Repeatable. Default: what is here and suits the array.",
    ),
    click.option("--layout", metavar="LAYOUT", help="For count files, as for read. Guessed when left out."),
    click.option("--seed", type=click.IntRange(0, 2**63 - 1), help="For folds and resampling. Default: 0."),
    click.option("--settings", type=PATH, metavar="FILE.toml", help="A run's settings. Other options override them."),
    click.option("--keep-project", is_flag=True, help="Also save the run as a project that the app opens."),
    figures_option,
    out_option,
)


def study_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add to a command the options that every analysis takes."""
    for option in reversed(STUDY_OPTIONS):
        command = option(command)
    return command


def use_scheduler(context: click.Context, option: click.Parameter, address: str | None) -> None:
    """Connect to the Dask cluster that --scheduler names, if any."""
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
@click.option(
    "--layout", default="", help="For a count file, as in bismark-zero or chrom=1,pos=2,methylated=3,total=4."
)
def read(file: str, out: Path | None, layout: str, **overrides: Any) -> None:
    """Say what a file, a folder of files or a GEO series is. The options override our guesses."""
    from methylsift.cli.read import run_read

    run_read(file, layout, overrides, out)


@commands.command()
@click.argument("data")
@click.argument("sheet", required=False)
@study_options
@outcome_options
@genes_option
def explore(data: str, sheet: str | None, **options: Any) -> None:
    """Check the samples, map and cluster them, and work out published scores. No label is needed.

    DATA is as for differences, or a sheet that names the files. With --case or --phenotype, scores are also tested.
    """
    from core.pipelines.places import with_any_sheet
    from methylsift.cli.run import run_method

    run_method("explore", [(data, sheet) if sheet else with_any_sheet(data)], **options)


@commands.command()
@click.argument("files", nargs=-1, required=True, metavar="[DATA] SHEET")
@study_options
@outcome_options
@click.option("--baseline", metavar="VALUE", help="With --visit: the first visit. Found by name when left out.")
@click.option("--q", type=float, metavar="X", help="A significant site's q is below this. Default: 0.05.")
@click.option("--min-difference", type=float, metavar="X", help="And its difference is at least this. Default: 0.")
@click.option("--hidden-factors", is_flag=True, help="Also adjust for surrogate variables.")
@click.option("--features", multiple=True, metavar="KIND", help="Also test promoters, tiles or FILE.bed. Repeatable.")
@click.option("--test", nargs=2, multiple=True, metavar="DATA SHEET", help="A cohort to replicate in. Repeatable.")
@test_phenotype_option
@genes_option
@gene_sets_option
def differences(files: tuple[str, ...], test: tuple[tuple[str, str], ...], **options: Any) -> None:
    """Test every site and region, adjusting for covariates and pairs.

    DATA is a matrix, a folder of files, IDAT files in a folder, zip or tar, or a GEO accession. Without it, SHEET
    names the count files. IDAT files need no SHEET if it lies among them. With no --case, a phenotype
    of several groups is tested all at once, and one of numbers as a trait.
    """
    if files[2:]:
        raise click.UsageError("Give at most DATA and SHEET.")
    from methylsift.cli.run import run_method

    cohort = (files[0] if files[1:] else None, files[-1])
    run_method("differences", [cohort, *test], **options)


@commands.command()
@click.argument("matrix")
@click.argument("sheet")
@study_options
@outcome_options
@click.option(
    "--horizon", type=float, metavar="TIME", help="With --event: predict survival by then. Default: the events' median."
)
@click.option(
    "--test", nargs=2, multiple=True, metavar="MATRIX SHEET", help="A test cohort; SHEET may be none. Repeatable."
)
@test_phenotype_option
@click.option("--sva", is_flag=True, help="Remove surrogate variables, learned inside each fold.")
@click.option("--sensitivity", type=SHARE, help="Set the cutoff for this sensitivity, as in 0.9.")
@click.option("--specificity", type=SHARE, help="Or for this specificity. Default: a probability of one half.")
@click.option("--permutations", type=click.IntRange(0), help="Redo everything this often with permuted labels.")
@click.option("--compare-cohorts", is_flag=True, help="Also train on each cohort in turn, and test on the others.")
@assay_files_option
@genes_option
@scheduler_option
def predict(matrix: str, sheet: str, test: tuple[tuple[str, str], ...], **options: Any) -> None:
    """Train a predictor, validate it, and score test cohorts.

    MATRIX is a file, a folder with a file for each sample, IDAT files in a folder, zip or tar, or a GEO accession.
    SHEET has a row for each sample; give none if it lies among the IDAT files. With --case it is MS-SPCA. Several
    groups, a number or survival get a ridge regression.
    """
    aims = {name: share for name in ("sensitivity", "specificity") if (share := options.pop(name))}
    if len(aims) > 1:
        raise click.UsageError("One cutoff can be set for --sensitivity or for --specificity, and not for both.")
    for name, share in aims.items():
        options |= {"calls_by": name, "calls_share": share}
    from methylsift.cli.run import run_method  # imported late, to keep --help quick

    run_method("predict", [(matrix, sheet), *test], **options)


@commands.command()
@click.argument("sheet")
@study_options
@click.option("--matrix", metavar="FILE", help="A matrix of betas, in place of the sheet's files.")
@click.option("--test", multiple=True, metavar="SHEET", help="A test cohort. Repeatable.")
@click.option(
    "--test-matrix", multiple=True, metavar="FILE", help="In place of a test sheet's files. Once for each --test."
)
@test_phenotype_option
@assay_files_option
@genes_option
@gene_sets_option
def detect(sheet: str, matrix: str | None, test: tuple[str, ...], test_matrix: tuple[str, ...], **options: Any) -> None:
    """Find DMPs, say whether the groups differ, and score each person.

    SHEET has the columns sample, file and group; files are found from the sheet's folder. The group "reference" has
    that role.
    """
    from methylsift.cli.run import check_paired, run_method

    check_paired("--test-matrix", test_matrix, len(test))
    run_method("detect", [(matrix, sheet), *zip_longest(test_matrix, test)], **options)


@commands.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def get(names: tuple[str, ...]) -> None:
    """Download annotation, once: an array's probes, a genome's genes, a tissue's cell types, or scores.

    The arrays are HM27, HM450, EPIC, EPICv2, MSA and MM285; the genomes hg38, hg19 and mm10; the tissues blood and
    saliva. “scores” gets the published clocks and scores.
    """
    from methylsift.cli.get import run_get

    run_get(names)


@commands.command()
@click.argument("project", type=PATH)
@figures_option
@out_option
def export(project: Path, figures: tuple[Any, ...], out: Path) -> None:
    """Write the result files of a saved project: its folder, or an exported archive."""
    from methylsift.cli.run import run_export

    run_export(project, figures, out)


@commands.command()
@click.argument("model", type=PATH)
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--scale", type=click.Choice(["betas", "percents", "M-values"]), help="Of a matrix. Guessed when left out."
)
@out_option
def score(model: Path, files: tuple[str, ...], scale: Any, out: Path) -> None:
    """Score new samples with any model.zip."""
    from methylsift.cli.score import run_score

    run_score(model, files, scale, out)


def stop(number: int, frame: object) -> None:
    """Unwinds, as Ctrl-C does, so that the scratch copy of the study is deleted."""
    on_checkpoint.set(lambda: sys.exit(128 + number))  # an exit inside a finaliser, or the compiler, is swallowed
    checkpoint()


def main() -> None:
    """Run the command. An expected failure prints its message, and exits with status 2."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own keeps hundreds of freed megabytes
    for name in ("SIGTERM", "SIGHUP"):
        # Windows has no SIGHUP, and nohup has asked for it to be ignored.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), stop)
    for stream in (sys.stdout, sys.stderr):
        # Redirected on Windows, these would be in a code page that lacks most letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    sweep(Path(tempfile.gettempdir()))
    if sys.argv[2:] and sys.argv[1] in ANALYSES and "--help" not in sys.argv and RUNNER not in sys.modules:
        # Modules are never garbage. Searching them would take a fifth of the start, and most of the exit.
        gc.disable()
        importlib.import_module(RUNNER)
        gc.freeze()
        gc.enable()
    try:
        commands(prog_name=command_line(launch_words(with_folder=True)))
    except MethylsiftError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(BAD_INPUT)
    except MemoryError:
        sys.exit(f"Error: {RAN_OUT}")
