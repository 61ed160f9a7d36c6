"""What a page shows is what is used, and it claims no more than the verdict allows."""

import re

import pandas as pd
import pytest

from core.detection.method import SignalDetection
from core.differences.enrichment import enrichment
from core.pipelines.gene_files import add_gene_sets, set_genes
from tests.pages_driver import open_page, text_of, widget
from tests.support import (
    command,
    detect_project,
    detecting,
    finished,
    predict_project,
    simulated,
    source,
    summary_in,
    write_counts,
)


def test_ticking_by_hand_changes_nothing_and_the_stated_threshold_is_the_one_used(tmp_path):
    project = finished(predict_project(source(tmp_path, "train", *simulated(n_cases=13, n_controls=13, severity=0.8))))
    before = project.read_plan()
    app = open_page(project, "grid")
    stated = re.search(r"has the [\d,]+ models with a balanced accuracy of ([\d.]+) or more", text_of(app))
    assert stated[0] in text_of(app.checkbox[0].check().run())
    assert project.read_plan() == before
    app.number_input[0].set_value(0.5).run()
    assert stated[0] in text_of(app.number_input[0].set_value(float(stated[1])).run())


def test_the_permutation_tab_names_the_training_cohort(tmp_path):
    sources = (
        source(tmp_path, "Leeds", *simulated(n_cpgs=30)),
        source(tmp_path, "York", *simulated("T", n_cpgs=30, seed=2)),
    )
    app = open_page(finished(predict_project(*sources)), "checks", **{"checks-view": "Permutation test"})
    assert "This tests the training cohort. Nested cross-validation: Leeds" in text_of(app)


def test_rival_tests_heed_the_verdict_and_the_depth(tmp_path):
    project = finished(detect_project(write_counts(tmp_path, changed_share=0, case_depth_ratio=2, n_sites=500).parent))
    detecting(project).run([SignalDetection.rival_tests])
    text = text_of(open_page(project, "rivals"))
    assert "The verdict is “no signal”" in text
    assert "counts are not comparable" in text


def test_too_few_samples_give_no_shared_sites(tmp_path):
    sheet = write_counts(tmp_path / "study", n_cases=2, n_controls=2, effect=0.6, depth=60)
    printed = command("detect", sheet, "--case", "case", "--out", tmp_path)[1]
    assert summary_in(tmp_path)["sites"]["significant"] == pd.read_csv(tmp_path / "sites.csv")["q"].count() == 0
    assert "sites differ" not in printed + text_of(open_page(finished(detect_project(sheet.parent)), "dmps"))


@pytest.fixture
def with_genes(tmp_path, file_of):
    betas, sheet = simulated(n_cpgs=100)
    project = finished(predict_project(source(tmp_path, "train", betas, sheet)))
    genes = pd.Series([f"G{number}" for number in range(100)], betas.index)
    set_genes(project, "predict", file_of(genes.to_csv(index_label="cpg", header=["gene"])))
    return project


def test_gene_lists_say_how_many_names_matched(with_genes, file_of):
    lists = {
        "hits.up.txt": '"","x"\n"1","G1"\n"2","G2"\n"3","other"\n',
        "hits.down.txt": "rank\tlogFC\tsymbol\n1\t2.5\tG3\n2\t1.5\tG4\n",
        "entrez.txt": "7157\n6647\n",
        "numbered.txt": "1 G5\n2 G6\n",
    }
    for name, text in lists.items():
        add_gene_sets(with_genes, [file_of(text, name)])
    app = open_page(with_genes, "genes", **{"genes-view": "Gene sets"})
    table = app.dataframe[0].value.set_index("set").sort_index()
    assert table["measured"].to_dict() == {"entrez": 0, "hits.down": 2, "hits.up": 2, "numbered": 2}
    assert list(table["p"].isna()) == [True, False, False, False]
    assert "6 names match a measured gene, of 9 in the gene sets. “entrez” could not be tested" in text_of(app)
    widget(app.selectbox, "CpGs").select_index(1).run()
    assert not app.exception


def test_an_empty_list_is_not_tested():
    row = enrichment([], pd.Series([1, 2, 3], ["A", "B", "C"]), {"set": ["A"]}).iloc[0]
    assert pd.isna(row["p"])
    assert row["not_tested"] == "the chosen list has no genes"
