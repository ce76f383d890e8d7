import pytest

from tests.export import databases


def _open_for_the_session(name, start):
    @pytest.fixture(scope="session", name=name)
    def opened():
        with start() as database:
            yield database

    return opened


sqlite = _open_for_the_session("sqlite", databases.sqlite)
duckdb = _open_for_the_session("duckdb", databases.duck)
postgres = _open_for_the_session("postgres", databases.postgres)
mariadb = _open_for_the_session("mariadb", databases.mariadb)
plain_sqlite = _open_for_the_session("plain_sqlite", lambda: databases.sqlite(None))
plain_duckdb = _open_for_the_session("plain_duckdb", lambda: databases.duck(None))
