"""The chart as a `transitions.HierarchicalMachine`, questioned on a scratch model.

It answers two questions: which transitions an event tries on its way up from a state, and what a
move exits and enters. Its callbacks only take notes, and no user code runs inside it.
"""

import logging
import threading
from collections.abc import Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

from transitions.extensions.nesting import HierarchicalMachine, NestedState

from hsm.states import Parallel, State, in_document_order
from hsm.transition import Transition

# SCXML's <scxml> element, which holds the root, and a place for a machine that has not started.
TOP, UNSTARTED = "top", "unstarted"
LOG_NAME = "hsm scratch model"


def _is_about_a_real_machine(record: logging.LogRecord) -> bool:
    return not record.getMessage().startswith(LOG_NAME)


# The library narrates each question at INFO, which would read as if a machine had moved.
logging.getLogger("transitions.core").addFilter(_is_about_a_real_machine)


class _Node(NestedState):
    separator = "."


class _Library(HierarchicalMachine):
    state_cls = _Node


class Hierarchy[C]:
    def __init__(self, root: State[C]) -> None:
        self._lock = threading.Lock()  # the scratch model serves one question at a time
        self._model = SimpleNamespace()
        self._tried: list[Transition[C]] = []
        self._exited: list[State[C]] = []
        self._entered: list[State[C]] = []
        self._triggers: dict[tuple[Transition[C], ...] | State[C], str] = {}
        self._nodes: dict[State[C] | None, Any] = {None: _Node(TOP)}
        self._paths: dict[State[C] | None, str] = {None: TOP}
        self._nodes[None].add_substate(_Node(UNSTARTED))
        for state in root.subtree():
            self._nodes[state] = node = _Node(
                _name(state),
                on_enter=partial(self._entered.append, state),
                on_exit=partial(self._exited.append, state),
            )
            self._point_at_default(state)
            self._nodes[state.parent].add_substate(node)
            self._paths[state] = f"{self._paths[state.parent]}.{_name(state)}"
        self._library = _Library(
            name=LOG_NAME,
            model=[],
            states=[self._nodes[None]],
            initial=None,
            auto_transitions=False,
        )

    def bubble(
        self, state: State[C], listeners: tuple[Transition[C], ...]
    ) -> tuple[Transition[C], ...]:
        """Those of an event's listeners that it meets from `state` upward, in that order."""
        with self._lock:
            if listeners not in self._triggers:
                self._triggers[listeners] = trigger = f"event{len(self._triggers)}"
                for transition in listeners:
                    source, note = self._paths[transition.source], partial(self._note, transition)
                    self._library.add_transition(trigger, source, None, conditions=note)
            self._ask([state], self._triggers[listeners])
            return tuple(self._tried)

    def move(
        self, domain: State[C] | None, leaves: Sequence[State[C]], targets: Sequence[State[C]]
    ) -> tuple[tuple[State[C], ...], tuple[State[C], ...]]:
        """What is exited and entered, under `domain`, on the way from `leaves` to `targets`."""
        with self._lock:
            # The library takes one destination. So it is sent to the domain's child, with each
            # `initial` below that pointed at the real targets.
            pointed = []
            for child in targets:
                while (parent := child.parent) is not domain and parent is not None:
                    if not isinstance(parent, Parallel):
                        self._nodes[parent].initial = _name(child)
                        pointed.append(parent)
                    child = parent
            if child not in self._triggers:
                self._triggers[child] = f"move{len(self._triggers)}"
                self._library.add_transition(self._triggers[child], TOP, self._paths[child])
            try:
                self._ask(leaves, self._triggers[child])
            finally:
                for state in pointed:
                    self._point_at_default(state)
            return tuple(self._exited), tuple(sorted(self._entered, key=in_document_order))

    def _point_at_default(self, state: State[C]) -> None:
        if isinstance(state, Parallel):
            start = state.children
        else:
            start = state.children[:1] if state.starts_deep else state.initial_targets
        self._nodes[state].initial = [_name(child) for child in start]

    def _ask(self, states: Sequence[State[C]], trigger: str) -> None:
        for notes in (self._tried, self._exited, self._entered):
            notes.clear()
        self._model.state = [self._paths[state] for state in states] or f"{TOP}.{UNSTARTED}"
        self._library.trigger_event(self._model, trigger)

    def _note(self, transition: Transition[C]) -> bool:
        self._tried.append(transition)
        return False  # so the library goes on to the next candidate


def _name[C](state: State[C]) -> str:
    return f"s{state.document_order}"  # real names are any text, separators included
