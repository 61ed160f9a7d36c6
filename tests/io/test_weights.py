"""Tables of CpGs and their weights, as people save them."""

import pytest

from core.io.source import SourceFile
from core.io.weights import read_weights


@pytest.mark.parametrize(
    "text",
    [
        "cpg,weight\n(Intercept),0.5\ncg00000001,1.25\ncg00000002,-2\n",
        "weight,cpg\n0.5,intercept\n1.25,cg00000001\n-2,cg00000002\n",
        "1.25\tcg00000001\n-2\tcg00000002\n0.5\tintercept\n",
        '"","id","s1"\n"1","(Intercept)",0.5\n"2","cg00000001",1.25\n"3","cg00000002",-2\n',
        "Table S1\n\nCpG;Coefficient\nCG00000001;1,25\ncg00000002_TC21;-2\ncg00000003;0\nConstant;0,5\n",
    ],
)
def test_every_layout_gives_the_same_score(tmp_path, text):
    (path := tmp_path / "mine.csv").write_text(text)
    table = read_weights(SourceFile.at(path))
    assert (table.intercept, table.weights["weight"].to_dict()) == (0.5, {"cg00000001": 1.25, "cg00000002": -2})
