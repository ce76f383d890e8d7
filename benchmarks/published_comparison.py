"""Our means beside those of Onishi et al. (2024), as Markdown.

    python -m benchmarks.published_comparison --preset paper --seeds 2 --trials 100

Flags go to `rulefront benchmark`, which gets the study's ten tables. Or pass a file that `rulefront benchmark --json`
or `rulefront runs show RUN --json` wrote.
"""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd

from benchmarks.reference import SHARED, STUDY_TABLES, table_facts

# The study's tables write these categories as numbers.
NUMBER_CODED = ("heart", "australian")
MEASURES = {"score": "balanced_accuracy", "rules": "rules", "crep": "micro_crep"}


def run_benchmark(flags: list[str]) -> str:
    files = [str(SHARED / "data" / f"{name}.csv") for name in STUDY_TABLES]
    coded = ",".join(column for name in NUMBER_CODED for column in table_facts()[name]["categorical"])
    command = [sys.executable, "-m", "rulefront", "benchmark", *files, "--categorical", coded, "--json", *flags]
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def print_table(corner: str, cells: pd.DataFrame) -> None:
    rows = [[corner, *cells.columns], ["---"] * (cells.shape[1] + 1), *cells.itertuples()]
    print("\n".join("| " + " | ".join(row) + " |" for row in rows) + "\n")


def main(arguments: list[str]) -> None:
    from_file = len(arguments) == 1 and arguments[0].endswith(".json")
    results = pd.DataFrame(
        json.loads(Path(arguments[0]).read_text() if from_file else run_benchmark(arguments))["results"]
    )
    ours = results.groupby(["dataset", "method"])[list(MEASURES.values())].mean().set_axis(list(MEASURES), axis=1)
    ours["score"] *= 100
    published = pd.read_csv(SHARED / "oracles" / "published.csv", index_col=["dataset", "method"])[list(MEASURES)]

    def beside(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
        bracketed = second.reindex_like(first).map(lambda figure: "" if pd.isna(figure) else f" ({figure:.2f})")
        return first.map("{:.2f}".format) + bracketed

    print(f"{len(results)} results. Ours (published):\n")
    print_table("method", beside(ours.groupby("method").mean(), published.groupby("method").mean()))
    for measure in MEASURES:
        print_table(measure, beside(ours[measure].unstack(), published[measure].unstack()))


if __name__ == "__main__":
    main(sys.argv[1:])
