"""Every format that a rule set can be handed over in."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulefront.errors import InputError, unknown_name
from rulefront.export.contents import refuse_characters
from rulefront.export.pmml.model import write_pmml
from rulefront.export.python import write_python
from rulefront.export.sql.dialects import DIALECTS as DIALECTS
from rulefront.export.sql.query import write_sql
from rulefront.export.workbook import write_workbook
from rulefront.metrics.evaluation import Metrics
from rulefront.rules.ruleset import RuleSet


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str


FORMATS = {
    "text": Format("Rule text", ".txt"),
    "json": Format("JSON", ".json"),
    "sql": Format("SQL", ".sql"),
    "python": Format("Python", ".py"),
    "pmml": Format("PMML", ".pmml"),
    "xlsx": Format("Excel", ".xlsx"),
}


def export_rules(
    ruleset: RuleSet,
    to: str,
    *,
    table: str = "data",
    dialect: str | None = None,
    keep: Sequence[str] | None = None,
    metrics: Metrics | None = None,
) -> str | bytes:
    """A file's content: bytes for "xlsx", and otherwise text, to be saved as UTF-8.

    The SQL reads from `table`, and returns all its columns or those to `keep`. It is for one of `DIALECTS`, or by
    default for both SQLite and DuckDB. With `metrics`, the workbook also has per-rule figures and a summary.

    >>> rules = RuleSet.from_text("IF age > 40 THEN good ELSE bad")
    >>> 'FROM `bank`.`clients`' in export_rules(rules, "sql", table="bank.clients", dialect="mysql")
    True
    """
    if to not in FORMATS:
        raise InputError(unknown_name("format", to, FORMATS))
    if to == "python":
        return write_python(ruleset)
    refuse_characters(ruleset, r"[\ud800-\udfff]", FORMATS[to].title)
    if to == "sql":
        return write_sql(ruleset, table, dialect, [keep] if isinstance(keep, str) else keep)
    if to == "pmml":
        return write_pmml(ruleset)
    if to == "xlsx":
        return write_workbook(ruleset, metrics)
    return ruleset.file_content(FORMATS[to].suffix)
