import ast
import graphlib
import re
from collections import Counter
from pathlib import Path

import grimp

import rulefront

SOURCE = Path(rulefront.__file__).parent


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions count, and so do those for type checking."""
    graph = grimp.build_graph("rulefront", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports) > 100


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in SOURCE.rglob("*.py"))
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert names["RuleSet"] == 1 and [name for name, count in names.items() if count > 1] == []


def test_the_front_ends_never_test_which_task_it_is():
    folders = (SOURCE / "dashboard", SOURCE / "cli", Path(__file__).parents[1] / "pages")
    texts = {path: path.read_text(encoding="utf-8") for folder in folders for path in folder.rglob("*.py")}
    test = re.compile(r"\b(REGRESSION|CLASSIFICATION)\b|task [=!]=|isinstance\(.*Amount|\.(r2|amounts) is\b")
    assert len(texts) > 50 and [path.name for path, text in texts.items() if test.search(text)] == []


def test_the_architecture_page_names_every_package():
    page = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text(encoding="utf-8")
    packages = [path.parent.name for path in SOURCE.glob("*/__init__.py")]
    assert "rules" in packages and [name for name in packages if f"`{name}`" not in page] == []
