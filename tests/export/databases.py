"""Real databases for the SQL. PostgreSQL and MariaDB run in a temporary folder, and listen only on a socket there."""

import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pymysql
import pytest

from rulefront.export.formats import export_rules


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the program {name}, which is not installed")
    return found


def as_frame(cursor):
    return pd.DataFrame(list(cursor.fetchall()), columns=[column[0] for column in cursor.description], dtype=object)


class Database:
    """`dialect` is what `export_rules` is asked for."""

    def __init__(self, connection, dialect):
        self.connection, self.dialect = connection, dialect

    def run(self, sql):
        with closing(self.connection.cursor()) as cursor:
            cursor.execute(sql)
            return as_frame(cursor) if cursor.description else None

    def decide(self, rules, X):
        self.load(X)
        return self.run(export_rules(rules, "sql", dialect=self.dialect))


class SQLite(Database):
    def load(self, X):
        X.to_sql("data", self.connection, index=False, if_exists="replace")


class DuckDB(Database):
    def load(self, X):
        self.connection.register("given", X).execute("CREATE OR REPLACE TABLE data AS FROM given")


class Server(Database):
    def load(self, X):
        quote = self.quote
        columns = (f"{quote}{name.replace(quote, 2 * quote)}{quote} {self.type_of(X[name])}" for name in X)
        self.run("DROP TABLE IF EXISTS data")
        self.run(f"CREATE TABLE data ({', '.join(columns)})")
        rows = [[None if self.is_null(cell) else cell for cell in row] for row in X.astype(object).to_numpy().tolist()]
        with self.connection.cursor() as cursor:
            cursor.executemany(f"INSERT INTO data VALUES ({', '.join(['%s'] * X.shape[1])})", rows)

    def type_of(self, cells):
        if cells.dtype == "float32":
            return "FLOAT4"
        return {"f": "FLOAT8", "i": "BIGINT", "b": "BOOLEAN"}.get(cells.dtype.kind, "TEXT")


class PostgreSQL(Server):
    quote = '"'
    is_null = staticmethod(pd.isna)


class MariaDB(Server):
    """Its text has the default collation, which ignores letter case, accents and spaces at the end."""

    quote = "`"

    @staticmethod
    def is_null(cell):
        return pd.isna(cell) or cell in (np.inf, -np.inf)


@contextmanager
def sqlite(dialect="sqlite"):
    with closing(sqlite3.connect(":memory:")) as connection:
        yield SQLite(connection, dialect)


@contextmanager
def duck(dialect="duckdb"):
    with duckdb.connect(config={"threads": 1}) as connection:
        yield DuckDB(connection, dialect)


@contextmanager
def postgres():
    initdb = program("initdb", *Path("/usr/lib/postgresql").glob("*/bin"))
    with _folder() as folder:
        setup = [initdb, "-D", "db", "-U", "tests", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        serve = [Path(initdb).resolve().with_name("postgres"), "-D", "db", "-F", "-h", "", "-k", folder]

        def connect():
            return psycopg.connect(host=folder, port=5432, user="tests", dbname="postgres", autocommit=True)

        with _serving(folder, setup, [*serve, "-p", "5432", "-c", "jit=off"], connect, signal.SIGINT) as connection:
            connection.prepare_threshold = None
            yield PostgreSQL(connection, "postgres")


@contextmanager
def mariadb():
    server = program("mariadbd", "/usr/sbin")
    with _folder() as folder:
        socket = f"{folder}/socket"
        options = ["--no-defaults", f"--datadir={folder}/db", f"--socket={socket}", f"--tmpdir={folder}"]
        small = ["--skip-innodb", "--default-storage-engine=MyISAM", "--character-set-server=utf8mb4"]
        serve = [server, *options, *small, "--skip-networking", "--skip-grant-tables"]

        def connect():
            return pymysql.connect(unix_socket=socket, user="tests", autocommit=True)

        with _serving(folder, ["mkdir", "-p", "db/tests"], serve, connect, signal.SIGTERM) as connection:
            connection.select_db("tests")
            yield MariaDB(connection, "mysql")


def _owner():
    """Neither server runs as root."""
    return "nobody" if os.geteuid() == 0 else None


@contextmanager
def _folder():
    # Not pytest's folder: only its owner may enter that, and its path can be too long for a socket.
    with tempfile.TemporaryDirectory(prefix="rulefront-db-") as folder:
        if _owner():
            shutil.chown(folder, _owner())
        yield folder


@contextmanager
def _serving(folder, setup, serve, connect, stop):
    log = Path(folder, "log")
    with log.open("w") as output:
        started = {"cwd": folder, "user": _owner(), "stdout": output, "stderr": output}
        assert subprocess.run(setup, **started).returncode == 0, log.read_text()
        with subprocess.Popen(serve, **started) as server:
            try:
                with _once_it_answers(connect, server, log) as connection:
                    yield connection
            finally:
                server.send_signal(stop)


def _once_it_answers(connect, server, log):
    deadline = time.monotonic() + 120
    while True:
        try:
            return connect()
        except (psycopg.OperationalError, pymysql.OperationalError):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
