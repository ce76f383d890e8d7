"""A small fit draws its schema only when it is needed."""

from rulefront import learner
from rulefront.model import describing
from tests.tables import mixed_table


def test_it_is_the_same_as_one_drawn_at_once_whatever_became_of_the_frame(monkeypatch):
    X, y = mixed_table()
    late = learner("cart").fit(X, y).ruleset_
    monkeypatch.setattr(describing, "_MOST_CELLS_KEPT", 0)
    early = learner("cart").fit(X, y).ruleset_
    X.loc[:, "noise"] = 0.0
    assert (callable(late.schema_source), callable(early.schema_source)) == (True, False)
    assert late.to_json() == early.to_json()
