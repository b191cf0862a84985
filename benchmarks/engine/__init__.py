"""Our engine beside `transitions`, `python-statemachine`, `sismic` and XState, on the same work.

Rounds are interleaved and timed in CPU time. In each round an engine's figure is its fastest pass
over the script; a reported figure is the median of the rounds, and its spread is their range.
"""

import gc
import statistics
import time
import tracemalloc
from collections import Counter
from collections.abc import Callable
from functools import partial

from benchmarks.engine import engines, peers
from benchmarks.engine import workload as workloads
from benchmarks.engine.agent import measure_agent
from benchmarks.engine.engines import Starter
from benchmarks.engine.workload import Tally, Workload
from hsm import Machine

ROUND_SECONDS = 0.3
XSTATE_PASSES = 20


def measure(quick: bool = False) -> dict[str, object]:
    has_reference = workloads.REFERENCE.exists()
    workload = workloads.reference() if has_reference else workloads.generated()
    peers.install_python_peers()
    starters = {
        "ours": engines.ours(workload),
        "transitions": engines.stock_transitions(workload),
        "python_statemachine": engines.python_statemachine(workload),
        "sismic": engines.sismic(workload),
    }
    logs = {name: _log(start) for name, start in starters.items()}
    rates = {name: partial(_rate, start) for name, start in starters.items()}
    large = workloads.repeated(workload, 10)
    _log(start_large := engines.ours(large))  # warms its plan table, as the logs above did theirs
    rates["ten_times"] = partial(_rate, start_large)
    figures: dict[str, object] = {"input": "reference" if has_reference else "generated"}

    with peers.xstate() as ask_xstate:
        if ask_xstate:
            logs["xstate"] = ask_xstate(workloads.JSON.dumps(workload))
            ask_xstate(str(XSTATE_PASSES))  # lets the JIT settle
            rates["xstate"] = partial(_xstate_rate, ask_xstate, len(workload.script))
        else:
            figures["xstate"] = "not measured: Node and npm are not installed"
        expected = workload.expected or logs.get("xstate") or logs["python_statemachine"]
        if logs["ours"] != expected:
            raise SystemExit("our log differs from the expected one")
        rounds = [{name: rate() for name, rate in rates.items()} for _ in range(1 if quick else 7)]

    def report(name: str, values: list[float]) -> None:
        figures[name] = round(statistics.median(values), 2)
        figures[f"{name}_spread"] = [round(min(values), 2), round(max(values), 2)]

    report("events_per_second", [each["ours"] for each in rounds])
    for name in [name for name in rates if name != "ours"]:
        report(f"{name}_events_per_second", [each[name] for each in rounds])
        if name in logs:
            report(f"vs_{name}", [each["ours"] / each[name] for each in rounds])
    figures["log_matches"] = logs["ours"] == expected
    # Engines order callbacks differently, so this compares which ones ran for each event.
    figures["events_with_the_expected_callbacks"] = {
        name: sum(Counter(a) == Counter(b) for a, b in zip(log, expected, strict=True)) / len(log)
        for name, log in logs.items()
    }
    figures["bytes_per_instance"] = _bytes_per_instance(workload)
    figures |= _cold_cost(workload)
    figures |= {f"ten_times_{name}": value for name, value in _cold_cost(large).items()}
    return figures | measure_agent(seconds=600 if quick else 7200)


def _log(start: Starter) -> list[list[str]]:
    send, script = start(tally := Tally())
    log = []
    for event in script:
        tally.log = []
        send(event)
        log.append(tally.log)
    return log


def _rate(start: Starter) -> float:
    passes: list[float] = []
    while sum(passes) < ROUND_SECONDS:
        send, script = start(Tally())
        began = time.process_time()
        for event in script:
            send(event)
        passes.append(time.process_time() - began)
    return len(script) / min(passes)


def _xstate_rate(ask: Callable[[str], float], events: int) -> float:
    return events / ask(str(XSTATE_PASSES))


def _bytes_per_instance(workload: Workload, count: int = 1000) -> int:
    """What a machine holds once it has run, history included, beside its context and its chart."""
    chart, script = engines.our_chart(workload)
    tallies = [Tally() for _ in range(count + 1)]

    def run(tally: Tally) -> Machine[Tally]:
        machine = Machine(chart, tally)
        for event in script[:200]:
            machine.send(event)
        tally.log.clear()
        return machine

    run(tallies.pop())  # fills the shared table
    tracemalloc.start()
    machines = [run(tally) for tally in tallies]
    gc.collect()
    used, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return used // len(machines)


def _cold_cost(workload: Workload) -> dict[str, object]:
    began = time.process_time()
    chart, script = engines.our_chart(workload)
    machine = Machine(chart, Tally())
    build = time.process_time() - began
    firsts = []
    for event in script:
        planned, began = chart.planner.size, time.process_time()
        machine.send(event)
        if chart.planner.size > planned:
            firsts.append(time.process_time() - began)
    return {
        "states": len(chart.states),
        "build_ms": round(build * 1e3, 2),
        "first_transition_us": round(statistics.mean(firsts) * 1e6),
        "slowest_first_transition_us": round(max(firsts) * 1e6),
        "planning_ms": round(sum(firsts) * 1e3, 2),
        "plans": chart.planner.size,
    }
