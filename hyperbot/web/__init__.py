"""The live view: a page that shows bots' charts as they run, and Prometheus figures."""

from importlib.util import find_spec

for _module in ("hypercorn", "prometheus_client", "pygraphviz", "starlette"):
    if find_spec(_module) is None:
        raise ImportError(
            f"the live view needs {_module}, from the extra hyperscape-hsm[web]: "
            "in the clone, run pip install '.[web]'"
        )

from hyperbot.web.access import WebError  # noqa: E402
from hyperbot.web.live import LiveView  # noqa: E402
from hyperbot.web.recorded import ReplayView  # noqa: E402

__all__ = ["LiveView", "ReplayView", "WebError"]
