import runpy
import sys
from types import SimpleNamespace

SOURCE = """
from collections import namedtuple
from rulefront.kernels import kernel
{name} = namedtuple("{name}", "value", module="renamed_types")
@kernel
def unwrap(box):
    return box.value
"""


def test_a_cache_that_names_a_type_which_is_gone_is_compiled_afresh(tmp_path, monkeypatch):
    path = tmp_path / "boxes.py"
    for name in ("OldBox", "NewerBox"):
        path.write_text(SOURCE.format(name=name), encoding="utf-8")
        defined = runpy.run_path(str(path), run_name="renamed_types")
        monkeypatch.setitem(sys.modules, "renamed_types", SimpleNamespace(**defined))
        assert defined["unwrap"](defined[name](3)) == 3
        assert list(tmp_path.rglob("*.nbi"))
