"""Runs one benchmark and prints its figures."""

import argparse
import contextlib
import importlib
import json
import sys

MODULES = {
    "engine": "benchmarks.engine",
    "agent": "benchmarks.agent",
    "soak": "benchmarks.soak",
    "runtime": "benchmarks.runtime",
    "deciding": "benchmarks.deciding",
    "commands": "benchmarks.commands",
    "web": "benchmarks.runtime.web",
    "fidelity": "benchmarks.fidelity",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("name", choices=MODULES)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--quick", action="store_true", help="a small run, to try it out")
    options = parser.parse_args()
    with contextlib.redirect_stdout(sys.stderr):
        figures = importlib.import_module(MODULES[options.name]).measure(options.quick)
    if options.json:
        print(json.dumps(figures))
    else:
        for name, value in figures.items():
            print(f"{name}: {json.dumps(value)}")


if __name__ == "__main__":
    main()
