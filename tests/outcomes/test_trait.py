import numpy as np

import methylsift
from tests.support import designed

FIRST = designed(truth=1, seed=1)
SHEET, BETAS = designed(truth=1, seed=2)


def replicated(sheet, column):
    return methylsift.differences(*FIRST, phenotype="age", test=[(sheet, BETAS)], test_phenotypes=[column])


def test_a_test_cohorts_number_gets_the_unit_of_the_first_cohorts():
    in_months = SHEET.drop(columns="age").assign(age_months=SHEET["age"] * 12)
    found = replicated(in_months, "age_months")
    expected = replicated(SHEET, "age").sites["test1_difference"]
    np.testing.assert_allclose(found.sites["test1_difference"], expected, rtol=1e-4)
    assert "was multiplied by 0.08333" in " ".join(found.summary["cautions"])


def test_a_unit_that_nothing_states_is_questioned():
    cautions = replicated(SHEET.assign(age=SHEET["age"] * 12), "age").summary["cautions"]
    assert "If their units differ" in " ".join(cautions)
