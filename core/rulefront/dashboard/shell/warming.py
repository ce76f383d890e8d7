"""The one-off work of a server, done as it starts so that no page's first visit pays for it."""

import gc
import pkgutil
from importlib import import_module

import plotly.graph_objects as go
import plotly.io

from rulefront import dashboard
from rulefront.kernels import load_compiler
from rulefront.learners.registry import METHODS_FOR, class_for
from rulefront.views.markup import load_templates


def warm_up() -> None:
    for module in pkgutil.walk_packages(dashboard.__path__, f"{dashboard.__name__}."):
        import_module(module.name)
    for task, methods in METHODS_FOR.items():
        for method in methods:
            class_for(task, method)
    load_templates()
    load_compiler()
    # Plotly loads its classes and its default template on first use.
    flows = go.Sankey(node={"line": {"width": 0}}, link={"value": []}, textfont={"size": 1})
    plotly.io.to_json(
        go.Figure([go.Scatter(marker={"size": 1}), go.Bar(), go.Heatmap(), flows], {"xaxis": {}, "yaxis": {}})
    )
    # Otherwise each full collection looks through all the libraries, in the middle of some page.
    gc.freeze()
