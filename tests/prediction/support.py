from methylsift.studies import analysis_of
from tests.support import designed

OUTCOMES = {
    "groups": ({"n_people": 45, "n_groups": 3}, {}),
    "number": ({"n_people": 50}, {"phenotype": "age"}),
    "survival": ({"n_people": 80, "share_with_event": 0.6}, {"phenotype": "time", "event": "event"}),
}


def words_of(options):
    return [word for name, value in options.items() for word in (f"--{name}", value)]


def ridge_of(sheet, betas, **options):
    return analysis_of("predict", sheet, betas, **options)


def predictor(kind, **design):
    own, options = OUTCOMES[kind]
    return ridge_of(*designed(**own | design), **options)
