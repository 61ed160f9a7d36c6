"""The Python API takes what the command takes, and gives what it writes."""

import inspect
import io

import pandas as pd
import pytest

import methylsift
from core.io.gene_lists import read_gene_sets
from core.io.source import SourceFile
from core.report.formats import csv_bytes
from methylsift.cli.command import commands
from tests.support import ROOT, command, summary_in

ABOUT_FILES = {"files", "matrix", "test_matrix", "names", "out", "figures", "keep_project", "layout"}
IN_SETTINGS = {"age", "trait", "event"}


@pytest.mark.parametrize("name", ["differences", "detect"])
def test_every_option_of_the_command_is_a_parameter(name):
    options = {each.name for each in commands.commands[name].params} - ABOUT_FILES - IN_SETTINGS
    assert options <= {*inspect.signature(getattr(methylsift, name)).parameters, "controls", "assay_files"}


def test_detect_gives_the_commands_genes_and_gene_sets(tmp_path):
    folder = ROOT / "sample_data" / "detect"
    genes, sets = folder / "simulated_genes.bed", tmp_path / "sets.gmt"
    names = pd.read_csv(genes, sep="\t", header=None, comment="#")[3].dropna()
    sets.write_text("".join("\t".join([f"set{n}", "", *names[n::3]]) + "\n" for n in range(3)))
    options = "--case", "case", "--genes", genes, "--gene-sets", sets, "--out", tmp_path / "out"
    assert command("detect", folder / "samples.csv", *options)[0] == 0
    found = methylsift.detect(
        folder / "samples.csv", case="case", genes=genes, gene_sets=read_gene_sets(SourceFile.at(sets))
    )
    assert found.verdict == summary_in(tmp_path / "out")["verdict"]
    for name in ("genes", "enrichment", "regions", "dmps", "scores"):
        written = pd.read_csv(tmp_path / "out" / f"{name}.csv")
        assert len(written)
        pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(csv_bytes(found.tables[name]))), written)
