"""SCXML's algorithm, run once for each situation and kept as a plan.

A microstep depends on the configuration, the stimulus, some guards' answers and what some
histories remember. The first two select a decision tree, and the rest are its forks. A machine
that comes to a missing branch calls `Planner.extend`, which works the microstep out and grafts it
on. Methods carry the names that they have in the standard's Appendix D.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from hsm.callbacks import InConfiguration
from hsm.plan import Answer, Configuration, Fork, Plan, Question, Step
from hsm.states import Final, History, Parallel, State, in_document_order
from hsm.transition import Done, Stimulus, Timer, Transition
lazy from hsm.hierarchy import Hierarchy  # drawing a chart should not pay for `transitions`

type States[C] = tuple[State[C], ...]
type Transitions[C] = tuple[Transition[C], ...]
type Domain[C] = State[C] | None
"""The state whose active descendants a transition exits. None lies above the root."""
type Ask = Callable[[Question], Any]


class Planner[C]:
    def __init__(self, root: State[C], max_plans: int) -> None:
        self._root = root
        self._max_plans = max_plans
        self._planned: list[Configuration[C]] = []
        self._forget()

    def _forget(self) -> None:
        for configuration in self._planned:
            configuration.plans.clear()
        self.size = 0
        self._planned = []
        self._configurations: dict[States[C], Configuration[C]] = {}
        # The library is slow, so its answers are kept at a grain that many configurations share.
        # Another thread may empty these at any moment, so each is read once, with `get`.
        self._listeners: dict[Stimulus, Transitions[C]] = {}
        self._candidates: dict[tuple[State[C], Stimulus], Transitions[C]] = {}
        self._exits: dict[tuple[Domain[C], States[C]], States[C]] = {}
        self._entries: dict[tuple[Domain[C], States[C]], States[C]] = {}
        vars(self).pop("_hierarchy", None)

    @cached_property
    def _hierarchy(self) -> Hierarchy[C]:
        return Hierarchy(self._root)

    @cached_property
    def start(self) -> Step[C]:
        """The step into the initial configuration."""
        return self.microstep(self.configuration(()), None, (), lambda history: None)

    def configuration(self, active: States[C]) -> Configuration[C]:
        if (known := self._configurations.get(active)) is None:
            if len(self._configurations) > self._max_plans:  # restoring makes them without plans
                self._configurations = {}
            root = self._root
            handles_done = any(isinstance(t.trigger, Done) for t in root.transitions)
            finished = bool(active) and not handles_done and _is_in_final_state(root, active)
            known = self._configurations[active] = Configuration(
                active,
                leaves=tuple(state for state in active if not state.children),
                tags=frozenset(tag for state in active for tag in state.tags),
                finished=finished,
                restless=not finished
                and any(t.trigger is None for state in active for t in state.transitions),
            )
        return known

    def extend(
        self,
        configuration: Configuration[C],
        stimulus: Stimulus,
        fork: Fork[C] | None,
        answer: object,
        ask_machine: Ask,
    ) -> Step[C] | None:
        """Plans the branch of `fork` for `answer`, or without a fork a new tree's first branch."""
        if self.size >= self._max_plans:
            self._forget()
        known = {**fork.known, fork.question: answer} if fork else {}
        table: dict[Any, Plan[C]] = fork.branches if fork else configuration.plans
        key = answer if fork else stimulus

        def graft(plan: Plan[C]) -> None:
            if not configuration.plans:
                self._planned.append(configuration)
            table[key] = plan
            self.size += 1

        def ask(question: Question) -> object:
            nonlocal table, key
            if question not in known:
                reply = ask_machine(question)
                new: Fork[C] = Fork(question, known.copy())
                graft(new)
                table, key, known[question] = new.branches, reply, reply
            return known[question]

        step = None
        if not configuration.finished:
            selected, answers = self.select_transitions(configuration, stimulus, ask)
            if selected or _restarted(configuration.active, stimulus):
                step = self.microstep(configuration, stimulus, selected, ask, answers)
        graft(step)
        return step

    def listeners(self, stimulus: Stimulus) -> Transitions[C]:
        """Every transition of the chart that responds to `stimulus`."""
        if (found := self._listeners.get(stimulus)) is None:
            every = (t for state in self._root.subtree() for t in state.transitions)
            found = self._listeners[stimulus] = tuple(t for t in every if t.responds_to(stimulus))
        return found

    def candidates(self, state: State[C], stimulus: Stimulus) -> Transitions[C]:
        """The transitions that `stimulus` tries, in order, on its way up from `state`."""
        found = self._candidates.get((state, stimulus))
        if found is None:
            if any(t.responds_to(stimulus) for t in state.transitions):
                found = self._hierarchy.bubble(state, self.listeners(stimulus))
            else:
                found = self.candidates(state.parent, stimulus) if state.parent else ()
            self._candidates[state, stimulus] = found
        return found

    def select_transitions(
        self, configuration: Configuration[C], stimulus: Stimulus, ask: Ask
    ) -> tuple[Transitions[C], tuple[Answer[C], ...]]:
        answers: list[Answer[C]] = []
        enabled: dict[Transition[C], bool] = {}

        def condition_match(transition: Transition[C]) -> bool:
            for condition in transition.conditions:
                guard = condition.guard
                if isinstance(guard, InConfiguration):
                    answer = guard.holds(configuration.active)
                else:
                    answer = ask(guard)
                answers.append(Answer(transition, guard, answer))
                if answer != condition.expected:
                    return False
            return True

        for leaf in configuration.leaves:
            for transition in self.candidates(leaf, stimulus):
                if transition not in enabled:
                    enabled[transition] = condition_match(transition)
                if enabled[transition]:
                    break
        selected = [transition for transition, passed in enabled.items() if passed]
        return _remove_conflicting_transitions(selected, ask), tuple(answers)

    def microstep(
        self,
        before: Configuration[C],
        stimulus: Stimulus,
        transitions: Transitions[C],
        ask: Ask,
        answers: tuple[Answer[C], ...] = (),
    ) -> Step[C]:
        moves = [(transition_domain(t, ask), t.targets) for t in transitions if t.targets]
        if not before.active:
            moves = [(None, (self._root,))]
        exited: list[State[C]] = []
        for domain, targets in moves:
            exited += self.compute_exit_set(domain, before, effective_targets(targets, ask))
        exited.sort(key=in_document_order, reverse=True)
        remembered = {h: _history_value(h, before) for state in exited for h in state.histories}

        def recall(history: Any) -> object:
            return remembered.get(history) or ask(history)

        entered: list[State[C]] = []
        defaulted: list[State[C]] = []
        for domain, targets in moves:
            entered += self.compute_entry_set(domain, targets, recall, defaulted)
        entered.sort(key=in_document_order)
        kept = [state for state in before.active if state not in exited]
        after = self.configuration(tuple(sorted(kept + entered, key=in_document_order)))

        actions = [action for state in exited for action in state.exit_actions]
        actions += [action for transition in transitions for action in transition.actions]
        raised = [event for transition in transitions for event in transition.raises]
        for count, state in enumerate(entered, 1):
            actions += state.entry_actions
            actions += state.initial_actions if state in defaulted else ()
            raised += state.raises
            if isinstance(state, Final):
                done = _done_events(state, kept + entered[:count])
                raised += [event for event in done if self.listeners(event)]
        stopped = [timer for state in exited for timer in state.timers]
        started = _restarted(kept, stimulus) + [t for state in entered for t in state.timers]
        if after.finished:  # the standard's exitInterpreter
            actions += [a for state in reversed(after.active) for a in state.exit_actions]
            stopped += [timer for state in kept for timer in state.timers]
            raised, started = [], []
        return Step(
            after,
            transitions,
            tuple(exited),
            tuple(entered),
            answers,
            tuple((action.function, action.takes_event) for action in actions),
            tuple((event if isinstance(event, Done) else type(event), event) for event in raised),
            tuple(remembered.items()),
            tuple(stopped),
            tuple(started),
        )

    def compute_exit_set(
        self, domain: Domain[C], before: Configuration[C], targets: States[C]
    ) -> States[C]:
        leaves = tuple(leaf for leaf in before.leaves if domain is None or domain.contains(leaf))
        if (exited := self._exits.get((domain, leaves))) is None:
            exited, self._entries[domain, targets] = self._hierarchy.move(domain, leaves, targets)
            self._exits[domain, leaves] = exited
        return exited

    def compute_entry_set(
        self, domain: Domain[C], targets: States[C], recall: Ask, defaulted: list[State[C]]
    ) -> States[C]:
        targets = effective_targets(targets, recall)
        while True:
            if (entered := self._entries.get((domain, targets))) is None:
                _, entered = self._hierarchy.move(domain, targets[:1], targets)
                self._entries[domain, targets] = entered
            for state in entered:
                special = state.initial_actions or state.starts_deep
                if special and state not in defaulted and not any(map(state.contains, targets)):
                    defaulted.append(state)
                    if state.starts_deep:  # beyond the library, so aim there and ask again
                        targets += effective_targets(state.initial_targets, recall)
                        break
            else:
                return entered


def effective_targets[C](targets: Iterable[State[C]], recall: Ask) -> States[C]:
    """The targets, with each history replaced by what it remembers or by its default."""
    found: list[State[C]] = []
    for target in targets:
        if isinstance(target, History):
            found += recall(target) or effective_targets(target.initial_targets, recall)
        else:
            found.append(target)
    return tuple(found)


def transition_domain[C](transition: Transition[C], recall: Ask) -> Domain[C]:
    source, targets = transition.source, effective_targets(transition.targets, recall)
    for state in source.lineage():
        eligible = not isinstance(state, Parallel) and (transition.internal or state is not source)
        if eligible and all(map(state.contains, targets)):
            return state
    return None


def _remove_conflicting_transitions[C](enabled: list[Transition[C]], recall: Ask) -> Transitions[C]:
    if len(enabled) < 2:
        return tuple(enabled)
    domains = {t: transition_domain(t, recall) for t in enabled if t.targets}

    def conflict(one: Transition[C], other: Transition[C]) -> bool:
        if one not in domains or other not in domains:
            return False
        # Exit sets meet exactly when one domain lies within the other.
        a, b = domains[one], domains[other]
        return a is None or b is None or a is b or a.contains(b) or b.contains(a)

    filtered: list[Transition[C]] = []
    for transition in enabled:
        rivals = [other for other in filtered if conflict(transition, other)]
        if all(rival.source.contains(transition.source) for rival in rivals):
            filtered = [other for other in filtered if other not in rivals] + [transition]
    return tuple(filtered)


def _history_value[C](history: History[C], before: Configuration[C]) -> States[C]:
    parent = history.parent
    assert parent is not None
    if history.deep:
        return tuple(filter(parent.contains, before.leaves))
    return tuple(state for state in before.active if state.parent is parent)


def _is_in_final_state[C](state: State[C], active: States[C] | list[State[C]]) -> bool:
    if isinstance(state, Parallel) and state.children:
        return all(_is_in_final_state(region, active) for region in state.children)
    return any(isinstance(child, Final) and child in active for child in state.children)


def _done_events[C](final: State[C], active: list[State[C]]) -> Iterator[Done]:
    for state in final.parent.lineage() if final.parent else ():
        if state is final.parent:
            yield Done(state, final)
        elif isinstance(state, Parallel) and _is_in_final_state(state, active):
            yield Done(state)
        else:
            return


def _restarted[C](states: Iterable[State[C]], stimulus: Stimulus) -> list[Timer]:
    kind = Done if isinstance(stimulus, Done) else stimulus
    if not isinstance(kind, type):
        return []
    return [t for state in states for t in state.timers if issubclass(kind, t.restart_on)]
