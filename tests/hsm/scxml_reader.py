"""Reads an SCXML document into a chart."""

import re
from functools import partial
from xml.etree import ElementTree

from hsm import Chart, Done, Final, History, Parallel, State, active
from tests.hsm.scxml_content import Session, UnsupportedError, evaluate, event_class, run

KINDS = {"state": State, "parallel": Parallel, "final": Final}


def read(path):
    """The document's chart, and a context for it. Raises UnsupportedError."""
    document = ElementTree.parse(path).getroot()
    session = Session()
    for element in document.iter():
        element.tag = element.tag.rpartition("}")[2]
        if element.tag in ("invoke", "script", "donedata") or element.get("binding") == "late":
            raise UnsupportedError(f"this use of <{element.tag}>")
        if element.get("event", "").startswith("error"):
            raise UnsupportedError("error events")
        if element.tag == "data":
            session.variables[element.get("id")] = evaluate(element.get("expr", ""), session)
    # The engine raises events on entry and on transitions. If the document raises one anywhere
    # else, all of them go through the session's queue, so that they keep their order.
    declared = document.findall(".//onentry/raise") + document.findall(".//transition/raise")
    if document.find(".//initial//raise") is not None or any(
        element not in declared for element in document.iter("raise")
    ):
        for element in list(document.iter("raise")):
            element.tag = "queue"
    root = State("scxml")
    states = {document: root}
    for parent in document.iter():
        for number, element in enumerate(parent):
            if element.tag in KINDS:
                states[element] = states[parent].add(_state(element, number))
    by_id = {element.get("id"): state for element, state in states.items()}

    def targets(text):
        return tuple(by_id[name] for name in (text or "").split())

    # The deepest first, since a history's default may be a history further down.
    for parent in reversed(states):
        for element in parent.findall("history"):
            default = element.find("transition[@target]")
            if element.find("transition/*") is not None:
                raise UnsupportedError("content in a history's default transition")
            by_id[element.get("id")] = states[parent].add(
                History(
                    element.get("id", "history"),
                    deep=element.get("type") == "deep",
                    default=targets(None if default is None else default.get("target")),
                )
            )
    for element, state in states.items():
        if (initial := element.find("initial/transition")) is not None:
            state.initial(*targets(initial.get("target")), do=_action(initial))
        elif element.get("initial") and not isinstance(state, Parallel):
            state.initial(*targets(element.get("initial")))
        for transition in element.findall("transition"):
            _declare(state, transition, targets(transition.get("target")), by_id)
    return Chart(root), session


def _state(element, number):
    entry = element.findall("onentry/*")
    return KINDS[element.tag](
        element.get("id", f"unnamed {number}"),
        enter=_action(entry),
        raises=_raised(entry),
        exit=_action(element.findall("onexit/*")),
    )


def _declare(state, element, targets, by_id):
    guards = {"when": (), "unless": ()}
    if test := re.fullmatch(r"(!?)In\('(.*)'\)", element.get("cond", "")):
        subject = by_id[test[2]]
        guard = partial(evaluate, "false") if isinstance(subject, History) else active(subject)
        guards["unless" if test[1] else "when"] = (guard,)
    elif element.get("cond"):
        guards["when"] = (partial(evaluate, element.get("cond")),)
    options = guards | {
        "to": targets,
        "do": _action(element),
        "raises": _raised(element),
        "internal": element.get("type") == "internal" or state.parent is None,
    }
    if not element.get("event"):
        state.always(**options)
    for name in element.get("event", "").split():
        if name.startswith("done.state."):
            when = (partial(_has_ended, name.removeprefix("done.state.")), *guards["when"])
            state.on(Done, **options | {"when": when})
        else:
            state.on(event_class(name), **options)


def _has_ended(name, session, done):
    return done.state.name == name


def _raised(content):
    return tuple(event_class(step.get("event"))() for step in content if step.tag == "raise")


def _action(content):
    return partial(run, [step for step in content if step.tag != "raise"])
