import io
import json
import zipfile

import pytest

from rulefront import Costs, InputError, read_table
from rulefront.runs.results import load_comparison, load_context, save_own_rules
from rulefront.runs.run_file import pack_run, unpack_run
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison, resume


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    store, settings = (
        Store(tmp_path_factory.mktemp("original")),
        Settings(methods=("rulecosi",), trials=3, costs=Costs("present", 3)),
    )
    run_id = work(store, create_comparison(store, read_table("heart"), settings)).id
    own = load_context(store, run_id).own_solution("IF age > 55 THEN present ELSE absent", "Policy")
    save_own_rules(store, run_id, own)
    store.set_pins(run_id, [own.id])
    store.set_notes(run_id, "Take the policy.")
    return store, run_id


def altered(content, change):
    source, packed = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, change(source.read(name).decode()) if name == "run.json" else source.read(name))
    return packed.getvalue()


def test_a_saved_run_opens_whole_elsewhere_and_can_go_on(original):
    here = Store()
    run, source = here.run(unpack_run(here, pack_run(*original))), original[0].run(original[1])
    assert (run.settings, run.pins, run.notes, run.steps) == (source.settings, source.pins, source.notes, source.steps)
    assert load_comparison(here, run.id).solutions == load_comparison(*original).solutions
    resume(here, run.id, methods=["fbt"])
    assert work(here, run.id).status == "finished" and load_comparison(here, run.id).pick("fbt")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: json.dumps(json.loads(text) | {"version": 9}), "version 9, from a newer"),
        (lambda text: text.replace("55.0", "40.0"), "damaged"),
    ],
)
def test_a_newer_or_inconsistent_file_is_refused_and_adds_nothing(original, change, message):
    store = Store()
    with pytest.raises(InputError, match=message):
        unpack_run(store, altered(pack_run(*original), change))
    assert store.runs() == []
