"""Reads an SCXML document into a chart: all of its structure, and a little executable content.

Event names become classes, with `a.b` a subclass of `a`, which gives SCXML's prefix matching.
"""

from functools import cache
from xml.etree import ElementTree

from hsm import Chart, Done, Final, History, Parallel, State

KINDS = {"state": State, "parallel": Parallel, "final": Final}


@cache
def event_class(name):
    name = name.removesuffix("*").removesuffix(".")
    if not name:
        return object
    return type(name, (event_class(name.rpartition(".")[0]),), {})


def read(path):
    """The document's chart. Its context is a list, which collects the events of `<send>`."""
    document = ElementTree.parse(path).getroot()
    for element in document.iter():
        element.tag = element.tag.rpartition("}")[2]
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
            by_id[element.get("id")] = states[parent].add(
                History(
                    element.get("id", "history"),
                    deep=element.get("type") == "deep",
                    default=targets(None if default is None else default.get("target")),
                )
            )
    for element, state in states.items():
        if (initial := element.find("initial/transition")) is not None:
            state.initial(*targets(initial.get("target")), do=_sends(initial, "raise", "send"))
        elif element.get("initial") and not isinstance(state, Parallel):
            state.initial(*targets(element.get("initial")))
        for transition in element.findall("transition"):
            _declare(state, transition, targets(transition.get("target")))
    return Chart(root)


def _state(element, number):
    entry = [step for block in element.findall("onentry") for step in block]
    leaving = [step for block in element.findall("onexit") for step in block]
    return KINDS[element.tag](
        element.get("id", f"unnamed {number}"),
        enter=_sends(entry, "send"),
        raises=_events(entry, "raise"),
        exit=_sends(leaving, "raise", "send"),
    )


def _declare(state, element, targets):
    if element.get("cond"):
        raise NotImplementedError("cond needs a data model, which this reader does not have")
    options = {
        "to": targets,
        "do": _sends(element, "send"),
        "raises": _events(element, "raise"),
        "internal": element.get("type") == "internal" or state.parent is None,
    }
    if not element.get("event"):
        state.always(**options)
    for name in element.get("event", "").split():
        if name.startswith("done.state."):
            ended = name.removeprefix("done.state.")
            state.on(Done, when=lambda _, done, ended=ended: done.state.name == ended, **options)
        else:
            state.on(event_class(name), **options)


def _events(content, *tags):
    for step in content:
        if step.tag not in ("raise", "send", "log") or step.get("delay"):
            raise NotImplementedError(f"this reader cannot run this <{step.tag}>")
    return tuple(event_class(step.get("event"))() for step in content if step.tag in tags)


def _sends(content, *tags):
    events = _events(content, *tags)
    return (lambda outbox: outbox.extend(events)) if events else None
