"""Manifests, gene lists and GMT files."""

import pytest

from core.errors import InputError
from core.io.gene_lists import read_gene_sets
from core.io.probe_table import read_probe_genes
from core.io.source import SourceFile


def test_gene_files(file_of, shared):
    manifest = (
        "Illumina, Inc.\n[Heading]\n[Assay]\nIlmnID,Name,UCSC_RefGene_Name\n"
        "cg000001_TC21,cg000001,A;A;B\ncg000002_BC11,cg000002,\n"
    )
    assert read_probe_genes(file_of(manifest + "[Controls]\n1,x,y,z\n")).to_numpy().tolist() == [
        ["cg000001", "A"],
        ["cg000001", "B"],
        ["cg000002", ""],
    ]
    table = read_probe_genes(SourceFile.at(shared / "data" / "annotation" / "probe_gene_27k.csv.gz"))
    assert table.set_index("cpg").loc["cg00000292", "gene"] == "ATP2A1"
    assert read_gene_sets(file_of("one\tabout\tA\tB\ntwo\t\tC\t\n", "sets.gmt")) == {"one": ("A", "B"), "two": ("C",)}
    for content in ("Gene,score\r\nTP53,1\r\n\r\nGATA4,2\r\n", "TP53, GATA4"):
        assert read_gene_sets(file_of(content, "mine.txt")) == {"mine": ("TP53", "GATA4")}
    with pytest.raises(InputError, match="holds gene names"):
        read_probe_genes(file_of("cpg,chr\ncg000001,1\n"))


@pytest.mark.parametrize("table", ["gene,chr\nTP53,17\nSOD1,21\n", "cpg,gene\n,TP53\n,SOD1\n"])
def test_a_gene_table_without_probes_is_refused(table, file_of):
    with pytest.raises(InputError, match="both a probe and a gene"):
        read_probe_genes(file_of(table))
