"""SCXML's Appendix D, read as naively as possible. It plans nothing and remembers nothing."""

from hsm import Done, Final, History, Parallel, Timer
from hsm.callbacks import InConfiguration


class EndlessError(Exception):
    pass


def ordered(states):
    return sorted(states, key=lambda state: state.document_order)


def ancestors(state):
    return [state.parent, *ancestors(state.parent)] if state.parent else []


def inside(state, ancestor):
    return ancestor is None or ancestor in ancestors(state)


class Reference:
    def __init__(self, chart, context):
        self.root, self.context = chart.root, context
        self.active, self.history, self.timers, self.queue = set(), {}, {}, []
        self.now, self.finished = 0, False
        self.enter([(None, [self.root])], [])
        self.settle()

    def send(self, event):
        if not self.finished:
            self.react(event)
            self.settle()

    def advance(self, now):
        while due := [timer for timer, time in self.timers.items() if time <= now]:
            timer = min(due, key=self.timers.get)
            self.now = self.timers.pop(timer)
            self.send(timer)
        self.now = now

    def settle(self):
        for _ in range(100):
            if self.finished:
                return
            if not self.react(None):
                if not self.queue:
                    return
                self.react(self.queue.pop(0))
        raise EndlessError

    def react(self, event):
        transitions = self.without_conflicts(self.select(event))
        moves = [(self.domain(t), t.targets) for t in transitions if t.targets]
        leaving = ordered({state for t in transitions for state in self.exit_set(t)})[::-1]
        for state in leaving:
            for history in state.histories:
                self.history[history] = [
                    s
                    for s in ordered(self.active)
                    if (not s.children and inside(s, state) if history.deep else s.parent is state)
                ]
        for state in leaving:
            self.run(state.exit_actions)
            self.active.remove(state)
        self.timers = {t: time for t, time in self.timers.items() if t.state in self.active}
        for transition in transitions:
            self.run(transition.actions)
            self.queue += transition.raises
        running = [timer for state in ordered(self.active) for timer in state.timers]
        self.enter(moves, [timer for timer in running if isinstance(event, timer.restart_on)])
        return transitions

    def select(self, event):
        selected = []
        for leaf in ordered(state for state in self.active if not state.children):
            every = (t for state in [leaf, *ancestors(leaf)] for t in state.transitions)
            first = next((t for t in every if self.matches(t, event) and self.allows(t)), None)
            if first and first not in selected:
                selected.append(first)
        return selected

    def matches(self, transition, event):
        trigger = transition.trigger
        if trigger is None or isinstance(trigger, Timer):
            return event is trigger
        if isinstance(trigger, Done):
            return isinstance(event, Done) and trigger in (event, Done(event.state))
        return isinstance(event, trigger)

    def allows(self, transition):
        return all(self.ask(c.guard) == c.expected for c in transition.conditions)

    def ask(self, guard):
        if isinstance(guard, InConfiguration):
            return any(guard.subject in (state, *state.tags) for state in self.active)
        return guard.function(self.context)

    def without_conflicts(self, enabled):
        kept = []
        for one in enabled:
            beaten = []
            for other in kept:
                if self.exit_set(one) & self.exit_set(other):
                    if not inside(one.source, other.source):
                        break
                    beaten.append(other)
            else:
                kept = [t for t in kept if t not in beaten] + [one]
        return kept

    def exit_set(self, transition):
        return {s for s in self.active if transition.targets and inside(s, self.domain(transition))}

    def domain(self, transition):
        source, targets = transition.source, self.effective(transition.targets)
        for state in [source] * transition.internal + ancestors(source):
            if not isinstance(state, Parallel) and all(inside(t, state) for t in targets):
                return state
        return None

    def effective(self, targets):
        found = []
        for target in targets:
            if isinstance(target, History):
                found += self.history.get(target) or self.effective(target.initial_targets)
            else:
                found.append(target)
        return found

    def enter(self, moves, timers):
        entering, by_default = set(), set()

        def add_below(domain, targets):
            targets = self.effective(targets)
            for target in targets:
                add_with_descendants(target)
            for target in targets:
                for ancestor in ancestors(target):
                    if inside(ancestor, domain):
                        entering.add(ancestor)
                        add_missing_regions(ancestor)

        def add_with_descendants(state):
            entering.add(state)
            add_missing_regions(state)
            if state.children and not isinstance(state, Parallel):
                by_default.add(state)
                add_below(state, state.initial_targets)

        def add_missing_regions(state):
            for region in state.children if isinstance(state, Parallel) else ():
                if not any(s is region or inside(s, region) for s in entering):
                    add_with_descendants(region)

        for domain, targets in moves:
            add_below(domain, targets)
        for state in ordered(entering):
            self.active.add(state)
            self.run(state.entry_actions + (state.initial_actions if state in by_default else ()))
            self.queue += state.raises
            timers += state.timers
            if isinstance(state, Final):
                self.queue.append(Done(state.parent, state))
                for ancestor in ancestors(state)[1:]:
                    if not (isinstance(ancestor, Parallel) and self.is_final(ancestor)):
                        break
                    self.queue.append(Done(ancestor))
        for timer in timers:
            self.timers.pop(timer, None)
            self.timers[timer] = self.now + timer.delay
        if self.is_final(self.root):
            self.finished, self.timers = True, {}
            for state in ordered(self.active)[::-1]:
                self.run(state.exit_actions)

    def is_final(self, state):
        if isinstance(state, Parallel) and state.children:
            return all(map(self.is_final, state.children))
        return any(isinstance(child, Final) and child in self.active for child in state.children)

    def run(self, actions):
        for action in actions:
            action.function(self.context)
