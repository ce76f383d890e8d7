import re

from rulefront.analysis.differences import Change, Difference
from rulefront.views.differences import changes_html


def test_many_kinds_of_change_are_cut_short_but_still_add_up():
    changes = [Change("a", "b", f"class {rows}", rows) for rows in range(1, 41)]
    page = changes_html(Difference("balanced_accuracy", 0, 0, 0, 0, 0, 900, [], changes, []), "A", "B")
    assert "class 40" in page and "class 25" not in page and "25 rarer changes" in page
    assert sum(map(int, re.findall(r">\s*(\d+)\s*<", page))) == sum(change.rows for change in changes)
