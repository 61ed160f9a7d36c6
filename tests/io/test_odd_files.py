"""Files that have tripped other tools, files past our limits, and damaged files."""

import gzip
import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.io import limits
from core.io.counts.reader import counts_table, describe_counts, read_counts
from core.io.matching import match_samples
from core.io.matrices.files import read_matrix_files
from core.io.matrices.reader import read_matrix
from core.io.sheet import read_sheet
from core.study.counts import align
from core.study.matrix import MatrixOptions
from tests.support import command, simulated

METHYLKIT = "chrBase chr base strand coverage freqC freqT\n"
REPORT = "1\t10\t+\t3\t1\tCG\tCGA\n1\t11\t-\t2\t4\tCG\tCGT\n1\t15\t+\t0\t9\tCHH\tCAA\n"
REPORT += "1\t21\t-\t5\t0\tCG\tCGG\n1\t30\t+\t0\t0\tCG\tCGG\n"


def rows_of(source, layout=""):
    return [tuple(row) for row in counts_table(read_counts(source, layout)).to_numpy()]


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(METHYLKIT + "1.7 1 7 F 20 0.75 0.25\n1.100000 1 100000 R 8 0 1\n", id="methylKit with fractions"),
        pytest.param("1\t7\t7\t75\t15\t5\n1\t1e+05\t1e+05\t0\t0\t8\n", id="scientific positions"),
        pytest.param("1\t7\t7\t0.75\t15\t5\n1\t100000\t100000\t0\t0\t8\n", id="fractions for percents"),
        pytest.param("chr;start;end;%;M;U\r\n1;7;7;75,0;15;5\r\n\r\n1;100000;100000;0;0;8\r\n", id="saved by Excel"),
        pytest.param("1\t6\t8\t75\t15\t5\n1\t99999\t100001\t0\t0\t8\n", id="zero-based merged"),
        pytest.param("chr pos numCs numTs\n1 7 15 5\n1 100000 0 8\n", id="named columns"),
        pytest.param(
            "1\t6\t7\tm\t20\t+\t6\t7\t255,0,0\t20 75 15 4 1 0 0 0 0\n"
            "1\t6\t7\th\t20\t+\t6\t7\t255,0,0\t20 5 1 4 15 0 0 0 0\n"
            "1\t99999\t100000\tm\t8\t+\t9\t9\t255,0,0\t8 0 0 8 0 0 0 0 0\n",
            id="modkit with tabs then spaces",
        ),
        pytest.param(
            "1\t7\t+\tCG\t1\t14.8\t15\t20\tNA\tNA\t0\t1\n1\t100000\t-\tCG\t0\t8\t0\t8\t0\t0\t0\t1\n",
            id="BSMAP's corrected depth below the methylated count",
        ),
    ],
)
def test_same_counts_however_they_were_written(file_of, content):
    assert rows_of(file_of(content)) == [("1", 7, 15, 20), ("1", 100000, 0, 8)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("chr pos N X\n1 7 20 15\n1 9 4 5\n", r"line 3: There are more methylated reads \(5\) than reads in all \(4\)"),
        ("1\t7\t7\t75\t15\t20\n1\t9\t9\t50\t2\t4\n", "line 1: The level is given as 75%, but the counts say 15 of 35"),
        (
            "1\t7\t7\t75\t15\t5\n1\t9\t9\t50\t2\t2\n1\t9\t+\t3\t1\tCG\tCGA\n",
            "line 3: The row has 7 columns; the others have 6",
        ),
        ("1 7 15 5\n1 90 0 8\n", "could be in either order"),
        ("1\t7\tx\n1\t9\ty\n", "not a count file that we know.*six columns"),
        (b"IDAT\x03\0\0\0\0\0\0\0", "raw IDAT.*_Grn.idat"),
        (gzip.compress(b"BAM\x01\0\0\0\0"), "BAM file.*bismark_methylation_extractor"),
        ("track type=bedGraph\n1\t6\t7\t75\n1\t8\t9\t50\n", "no read counts"),
    ],
    ids=["m > n", "total for unmethylated", "other layout", "no header", "unknown", "IDAT", "BAM", "bedGraph"],
)
def test_unusable_counts_are_refused_with_the_cause(file_of, content, message):
    with pytest.raises(InputError, match=message):
        read_counts(file_of(content))


def test_the_layout_is_shown_and_can_be_overridden(file_of):
    source = file_of("1\t6\t7\t75\t15\t5\n1\t20\t21\t0\t0\t8\n")
    assert "Bismark zero-based coverage. Positions count from 0" in command("read", source.path)[1]
    assert [rows_of(source)[0][1], rows_of(source, "bismark-merged")[0][1]] == [7, 6]


def test_repeated_positions_are_reported_and_added_but_copies_count_once(file_of):
    counts = read_counts(file_of("1 7 7 75 15 5\n1 9 9 0 0 8\n1 7 7 50 2 2\n1 9 9 0 0 8\n"))
    assert (list(counts.methylated), list(counts.total)) == ([17, 0], [24, 8])
    assert "2 rows repeated a position" in describe_counts(counts)[-1]


def test_context_is_chosen_and_strands_are_pooled_only_where_known(file_of):
    report = read_counts(file_of(REPORT))
    assert list(align({"sample": report}, "CHH").sites.positions) == [15]
    pooled = align({"sample": report}, pool_strands=True)
    assert (list(pooled.sites.positions), list(pooled.methylated[0]), list(pooled.total[0])) == (
        [10, 20],
        [5, 5],
        [10, 5],
    )
    coverage = read_counts(file_of("1 10 10 75 3 1\n1 11 11 50 3 3\n"))
    assert list(align({"sample": coverage}, pool_strands=True).sites.positions) == [10, 11]
    assert "strand is not given" in " ".join(describe_counts(coverage))


def test_deep_sites_do_not_overflow(file_of):
    counts = read_counts(file_of("1 10 + 40000 0 CG CGA\n1 11 - 40000 0 CG CGA\n"))
    assert align({"sample": counts}, pool_strands=True).total[0, 0] == 80_000


def test_detection_p_is_matched_by_name_or_follows_its_sample(file_of):
    by_name = "id,a,b,b.Detection.Pval,a.Detection.Pval\ncg1,0.1,0.2,0.5,0.01\ncg2,0.3,0.4,0,0.011\n"
    in_turn = "id,a,Detection Pval,b,Detection Pval.1\ncg1,0.1,0.01,0.2,0.5\ncg2,0.3,0.011,0.4,<1E-16\n"
    for content in (by_name, in_turn):
        np.testing.assert_allclose(read_matrix(file_of(content)).values, [[0.1, np.nan], [np.nan, 0.4]])
    assert not np.isnan(read_matrix(file_of(by_name), MatrixOptions(mask_undetected=False)).values).any()
    with pytest.raises(InputError, match="p-values for “c”, but no such sample"):
        read_matrix(file_of(by_name.replace("b.Det", "c.Det")))


def test_signals_are_told_apart_by_name(file_of):
    content = "id\ts.Signal_A\ts.Signal_B\tt Unmethylated Signal\tt Methylated Signal\ncg1\t100\t800\t700\t200\n"
    np.testing.assert_allclose(read_matrix(file_of(content)).values, [[0.8, 0.2]])


def test_the_phenotype_never_becomes_a_cpg_of_a_transposed_matrix(file_of):
    read = read_matrix(file_of("id,status,cg000001,cg000002,cg000003\na,1,0.1,0.2,0.3\nb,0,0.4,0.5,0.6\n"))
    assert (list(read.cpgs), read.samples) == (["cg000001", "cg000002", "cg000003"], ("a", "b"))


def test_orientation_comes_from_the_sheet_when_ids_give_no_clue(file_of):
    source = file_of("id,x,y,z\na,0.1,0.2,0.3\nb,0.4,0.5,0.6\n")
    assert read_matrix(source).samples == ("x", "y", "z")
    assert read_matrix(source, sheet_cells={"a", "b"}).samples == ("a", "b")
    assert read_matrix(source, MatrixOptions(samples_in="rows", scale="percents")).values[0, 0] == pytest.approx(0.001)


def test_one_file_per_sample_is_joined_by_id(file_of):
    first = file_of("cg000001\t0.1\ncg000002\t0.2\n", "a.txt")
    second = file_of("IlmnID,beta_value\ncg000003_TC21,0.6\ncg000001_BC11,0.4\n", "b.csv")
    read = read_matrix_files([first, second])
    assert (list(read.cpgs), read.samples) == (["cg000001", "cg000002", "cg000003"], ("a", "b"))
    np.testing.assert_allclose(read.values, [[0.1, 0.4], [0.2, np.nan], [np.nan, 0.6]])
    sheet = pd.DataFrame({"File Name": ["b.csv", "a.txt"], "type": ["tumour", "normal"]})
    assert match_samples("", read, "", sheet, "").sheet["type"].to_dict() == {"a": "normal", "b": "tumour"}


def test_one_workbook_holds_both_matrix_and_sheet(file_of):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="xlsxwriter") as book:
        pd.DataFrame({"id": [5723646052, "007"], "group": ["a", "b"]}).to_excel(book, sheet_name="People", index=False)
        pd.DataFrame([[0.1, 0.2], [0.3, 0.4]], ["cg000001", "cg000002"], [5723646052, "007"]).to_excel(
            book, sheet_name="Betas"
        )
    source = file_of(buffer.getvalue(), "study.xlsx")
    assert list(read_sheet(source)["id"]) == list(read_matrix(source).samples) == ["5723646052", "007"]
    with pytest.raises(InputError, match="Choose among “People” and “Betas”"):
        read_matrix(source, MatrixOptions(worksheet="Other"))
    with pytest.raises(InputError, match="damaged"):
        read_matrix(file_of(buffer.getvalue()[:2000], "cut.xlsx"))


def test_chip_ids_rounded_by_a_spreadsheet_are_named_as_the_cause(file_of):
    matrix = read_matrix(file_of("id,5723646052_R01C01\ncg1,0.5\n"))
    sheet = read_sheet(file_of("[Data]\nSample_Name,Sentrix_ID,Sentrix_Position\nA,5.72E+09,R01C01\n"))
    with pytest.raises(InputError, match="rounded its long ids"):
        match_samples("", matrix, "", sheet, "")


@pytest.mark.parametrize("limit", ["LINE_BYTES", "TEXT_BYTES", "CPGS", "COLUMNS", "SAMPLES", "VALUES"])
def test_each_limit_refuses(file_of, monkeypatch, limit):
    source = file_of("id,a,b,c\n" + "".join(f"cg00000{row},0.1,0.2,0.3\n" for row in range(5)).rstrip())
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="It has over 2 "):
        read_matrix(source)


def test_a_tiny_file_that_unpacks_hugely_is_refused(file_of):
    filler = b"#" * 99_999 + b"\n"
    filler *= 600
    with pytest.raises(InputError, match="unpacks to over"):
        read_matrix(file_of(gzip.compress(b"id,a\ncg1,0.5\n" + filler.replace(b"#" * 4 + b"\n", b",0.5\n"))))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", filler)
    with pytest.raises(InputError, match="unpacks to over"):
        read_matrix(file_of(buffer.getvalue()))


LEVELS = np.random.default_rng(0).integers(1, 99, (12, 3))
MATRIX = ["id,a,b,c\n", *(f"cg{row:06d},{a / 100},{b / 100},{c / 100}\n" for row, (a, b, c) in enumerate(LEVELS))]
COVERAGE = [
    f"chr1\t{100 * row + 7}\t{100 * row + 7}\t{100 * m / (m + u):.1f}\t{m}\t{u}\n"
    for row, (m, u, _) in enumerate(LEVELS)
]
damages = st.tuples(st.integers(0, 11), st.integers(0, 30), st.integers(0, 12), st.text('",;\t\n 0.x\0é#-', max_size=3))


def damaged(lines, damage):
    """The text with one line damaged, and that line's number."""
    line, start, length, inserted = damage
    body = lines[line].rstrip("\n")
    return "".join([*lines[:line], body[:start] + inserted + body[start + length :] + "\n", *lines[line + 1 :]]), line


@settings(max_examples=300)
@given(damages)
def test_damage_to_a_matrix_row_is_refused_or_leaves_the_other_rows_right(file_of, damage):
    content, line = damaged(MATRIX[1:], damage)
    try:
        read = read_matrix(file_of(MATRIX[0] + content))
    except InputError:
        return
    assert read.samples == ("a", "b", "c")
    rows = dict(zip(read.cpgs, read.values, strict=True))
    for row in set(range(12)) - {line}:
        np.testing.assert_allclose(rows[f"cg{row:06d}"], LEVELS[row] / 100, rtol=1e-6)


@settings(max_examples=300)
@given(damages)
def test_damage_to_a_count_row_is_refused_or_leaves_the_other_rows_right(file_of, damage):
    content, line = damaged(COVERAGE, damage)
    try:
        rows = rows_of(file_of(content))
    except InputError:
        return
    assert {(100 * row + 7, m, m + u) for row, (m, u, _) in enumerate(LEVELS) if row != line} <= {
        row[1:] for row in rows
    }
    # Only a row that has become a comment, a title or a blank may go unmentioned.
    assert len(rows) == 12 or content.startswith("#") or not re.search(r"\t\d", content.split("\n")[line])


@given(st.sampled_from([MATRIX, COVERAGE]), st.integers(0, 10_000), st.binary(max_size=2))
def test_damage_to_a_gzipped_file_is_refused_or_harmless(file_of, lines, place, byte):
    whole = gzip.compress("".join(lines).encode(), mtime=0)
    expected = command("read", file_of(whole).path)
    place %= len(whole)
    found = command("read", file_of(whole[:place] + byte + whole[place + 1 :] * bool(byte)).path)
    assert found == expected or found[0] == 2


def test_a_sheet_that_begins_with_a_batch_and_an_age_is_still_a_sheet(file_of):
    text = simulated()[1][["batch", "age", "phenotype", "sample"]].to_csv(index=False)
    assert "A sample sheet of 24 samples" in command("read", file_of(text).path)[1]


def test_a_matrix_saved_without_its_row_names_is_refused(file_of):
    code, _, error = command("read", file_of(simulated(n_cpgs=12)[0].to_csv(index=False)).path)
    assert (code, "with its row names" in error) == (2, True)
