import re
from collections import Counter
from pathlib import Path

import rulefront

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def prose(text):
    return re.sub(r"```.*?```", "", text, flags=re.DOTALL)


def links():
    """Each link within the repository: the page that holds it, the file that it leads to, and its anchor if any."""
    return [
        (page, page.parent / path if path else page, anchor)
        for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([^)]*))?\)", prose(page.read_text(encoding="utf-8")))
    ]


def anchors(text):
    """GitHub's names for the headings: lower case, without punctuation, and numbered where they repeat."""
    headings = re.findall(r"^#+ (.+)$", prose(text), re.MULTILINE)
    names = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{name}-{repeat}" if repeat else name for name, count in names.items() for repeat in range(count)}


def test_the_python_examples_run():
    names = {}
    exec("\n".join(blocks("docs/python.md", "python")), names)
    assert "We recommend B." in names["page"]


def test_the_examples_for_amounts_run():
    names = {}
    exec("\n".join(blocks("docs/regression.md", "python")), names)
    assert names["result"].estimate.score > 0.5


def test_the_format_examples_parse():
    titles = [rulefront.RuleSet.from_text(text).title for text in blocks("docs/rules.md", "text")]
    assert titles == [
        "decision list",
        "decision list",
        "additive set",
        "scorecard",
        "set of pattern trees",
        "nearest-rule set",
        "decision list",
        "sum",
        "decision list",
    ]
    assert len(rulefront.RuleSet.from_json(blocks("docs/rules.md", "json")[0])) == 2


def test_links_between_pages_lead_somewhere():
    assert links() and [(page.name, target) for page, target, _ in links() if not target.exists()] == []


def test_links_to_sections_lead_to_a_heading():
    to_sections = [(page, target, anchor) for page, target, anchor in links() if anchor]
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page, target, anchor in to_sections
        if anchor not in anchors(target.read_text(encoding="utf-8"))
    ]
    assert to_sections and broken == []


def test_anchors_are_named_as_on_github():
    text = "# C4.5 (`c45`)\n## The study's `one_r`\n```sh\n# a comment\n```\n## Limits\n### Limits\n"
    assert anchors(text) == {"c45-c45", "the-studys-one_r", "limits", "limits-1"}


def test_every_public_name_loads():
    assert all(getattr(rulefront, name) for name in rulefront.__all__)
