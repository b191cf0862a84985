"""Compares the simulator with a February server, on which it makes 15 guest characters."""

import argparse
import json
import sys

from trio import TooSlowError
from trio_websocket import ConnectionClosed, HandshakeError

from benchmarks.fidelity import SECONDS, compare, rehearse
from benchmarks.fidelity.roles import cast
from benchmarks.fidelity.runners import play


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fidelity", description=__doc__)
    parser.add_argument("url", help="such as ws://127.0.0.1:5555/ws")
    parser.add_argument("--seconds", type=float, default=SECONDS, help="how long to sample rates")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args()
    try:
        real = play(cast(options.seconds), options.url)
    except* ConnectionClosed, HandshakeError, OSError, TooSlowError:
        sys.exit("the server could not be reached, stopped answering or closed a connection")
    result = compare(real, rehearse(options.seconds, seeds=10))
    if options.json:
        print(json.dumps(result))
    else:
        for label, rate in result["by_rate"].items():
            print(f"{label}: " + ", ".join(f"{key} {value}" for key, value in rate.items()))
        for label, lines in result["differences"].items():
            print(f"\n{label} (- simulated, + real)")
            print(*(line for line in lines if not line.startswith("?")), sep="\n")
        print("\nNot seen:", ", ".join(result["not_seen_on_the_real_server"]) or "nothing")
        for kind in ("exchanges", "rates"):
            print(f"{result[f'{kind}_agreeing']} of {result[kind]} {kind} agree")
    return int(bool(result["differences"]) or result["rates_agreeing"] < result["rates"])


if __name__ == "__main__":
    sys.exit(main())
