"""Draw the fronts of all methods on a categorical, a numeric and a mixed table.

python -m benchmarks.frontier_figure
"""

import tempfile
from pathlib import Path

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from benchmarks.browser import chromium
from benchmarks.frontier_splits import Case
from rulefront.learners.registry import METHODS, learner_class
from rulefront.views.palette import method_colour, method_marker

TABLES = {"tic-tac-toe": "categorical", "banknote": "numeric", "german": "mixed"}
IMAGE = Path(__file__).resolve().parents[1] / "docs" / "images" / "frontier-fronts.png"
WIDTH, HEIGHT = 1200, 720


def fronts_figure(folder: Path) -> go.Figure:
    titles = [f"{table} ({kind})" for table, kind in TABLES.items()]
    figure = make_subplots(2, len(TABLES), subplot_titles=titles, vertical_spacing=0.11, horizontal_spacing=0.05)
    for column, table in enumerate(TABLES, start=1):
        case = Case("study", table, 0, 0, folder)
        for method in METHODS:
            for row, front in enumerate(case.rival(method)["fronts"], start=1):
                sizes, scores = zip(*sorted((point[row], point[0]) for point in front), strict=True)
                trace = go.Scatter(
                    x=sizes,
                    y=scores,
                    name=learner_class(method).method.title,
                    mode="lines+markers",
                    line={"color": method_colour(method), "width": 3.5 if method == "frontier" else 1},
                    marker={"symbol": method_marker(method), "size": 8},
                    showlegend=row == column == 1,
                )
                figure.add_trace(trace, row, column)
    for row, title in enumerate(("Rules", "CREP"), start=1):
        figure.update_xaxes(title=title, type="log", tickvals=[1, 2, 3, 5, 10, 20, 50, 100, 200], row=row)
    figure.update_yaxes(title="Test balanced accuracy, %", col=1)
    return figure.update_layout(
        template="plotly_white",
        width=WIDTH,
        height=HEIGHT,
        margin={"l": 60, "r": 20, "t": 40, "b": 40},
        legend={"orientation": "h", "y": -0.1},
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        figure = fronts_figure(Path(folder))
    IMAGE.parent.mkdir(exist_ok=True)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": WIDTH + 20, "height": HEIGHT + 20})
        page.set_content(figure.to_html(config={"staticPlot": True}))
        page.locator(".js-plotly-plot").screenshot(path=IMAGE)


if __name__ == "__main__":
    main()
