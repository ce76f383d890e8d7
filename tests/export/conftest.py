"""A fixture for each engine. All have `decide(rules, X)`."""

from contextlib import nullcontext

import pytest

from tests.export import databases, scorers


def _open_for_the_session(name, start):
    @pytest.fixture(scope="session", name=name)
    def opened():
        with start() as engine:
            yield engine

    return opened


sqlite = _open_for_the_session("sqlite", databases.sqlite)
duckdb = _open_for_the_session("duckdb", databases.duck)
postgres = _open_for_the_session("postgres", databases.postgres)
mariadb = _open_for_the_session("mariadb", databases.mariadb)
# These two run the SQL that names no dialect.
plain_sqlite = _open_for_the_session("plain_sqlite", lambda: databases.sqlite(None))
plain_duckdb = _open_for_the_session("plain_duckdb", lambda: databases.duck(None))
python = _open_for_the_session("python", lambda: nullcontext(scorers.Python()))
jpmml = _open_for_the_session("jpmml", scorers.jpmml)
pypmml = _open_for_the_session("pypmml", scorers.pypmml)
