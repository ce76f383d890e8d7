import re
from pathlib import Path

import rulefront

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_python_examples_run():
    names = {}
    exec("\n".join(blocks("docs/python.md", "python")), names)
    assert "We recommend B." in names["page"]


def test_the_format_examples_parse():
    titles = [rulefront.RuleSet.from_text(text).title for text in blocks("docs/rules.md", "text")]
    assert titles == ["decision list", "additive set", "scorecard", "set of pattern trees", "nearest-rule set"]
    assert len(rulefront.RuleSet.from_json(blocks("docs/rules.md", "json")[0])) == 2


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\(([\w./-]+)[)#]", page.read_text(encoding="utf-8"))
    ]
    assert links and [link for link in links if not link.exists()] == []


def test_every_public_name_loads():
    assert all(getattr(rulefront, name) for name in rulefront.__all__)
