import pandas as pd

import methylsift
from tests.support import designed


def test_spellings_of_a_group_are_joined_within_a_sheet_and_between_cohorts():
    sheet, betas = designed(n_people=36, n_groups=3, effect=1, truth=1, seed=1)
    other, others_betas = designed(n_people=36, n_groups=3, effect=1, truth=1, seed=2)

    def sites(ours, theirs):
        test = [(other.assign(group=theirs * 12), others_betas)]
        return methylsift.differences(sheet.assign(group=ours * (36 // len(ours))), betas, test=test).sites

    clean = ["1", "Lum A", "Lum B"]
    found = sites([*clean, *clean, "1.0", "LumA", "lum_b"], ["1.0", "LumA", "LumB"])
    pd.testing.assert_frame_equal(found, sites(clean, clean))
    assert found["test1_p"].notna().all()
