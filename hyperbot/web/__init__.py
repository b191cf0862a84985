"""The live view: a page that shows bots' charts as they run, and Prometheus figures."""

from importlib.util import find_spec

for _module in ("hypercorn", "prometheus_client", "pygraphviz", "starlette"):
    if find_spec(_module) is None:
        raise ImportError(
            f"the live view needs {_module}, from the web extra: "
            "run pip install '.[web]' in a clone of hyperscape-hsm"
        )

from hyperbot.web.access import WebError  # noqa: E402
from hyperbot.web.view import LiveView, ReplayView  # noqa: E402

__all__ = ["LiveView", "ReplayView", "WebError"]
