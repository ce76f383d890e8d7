import ast
import graphlib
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


def test_the_architecture_page_names_every_package():
    page = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text(encoding="utf-8")
    packages = [path.parent.name for path in SOURCE.glob("*/__init__.py")]
    assert "rules" in packages and [name for name in packages if f"`{name}`" not in page] == []
