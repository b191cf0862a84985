"""Random charts that use every feature. Their context is the log of their actions."""

from hypothesis import strategies as st

from hsm import Chart, Final, Parallel, State, active, tagged


class A: ...


class B: ...


class SubA(A): ...


class Raised: ...


def logs(text):
    return lambda log: log.append(text)


GUARDS = [lambda log, k=k: len(log) % k == 0 for k in (2, 3, 5)]
inputs = st.lists(st.sampled_from([A(), B(), SubA(), 1, 3]), min_size=25, max_size=40)
"""Events, and seconds to wait."""


@st.composite
def charts(draw, max_plans=100_000):
    size = 24 - draw(st.integers(0, 20))
    dice = draw(st.randoms(use_true_random=True))
    states = [_state(dice.choice([State, State, Parallel]), "root", dice)]
    for number in range(size):
        parents = [s for s in states if not isinstance(s, Final)]
        # An only child has nowhere to go, so it soon gets a sibling.
        regions = [s for s in parents if isinstance(s.parent, Parallel) and not s.children]
        lonely = [s for s in parents if len(s.children) == 1]
        parent = dice.choice(lonely or regions * 4 + parents)
        may_end = parent.children and not isinstance(parent, Parallel)
        kinds = [State] * 3 + [Parallel] + [Final] * bool(may_end and (parent.parent or size < 12))
        states.append(parent.add(_state(dice.choice(kinds), f"s{number}", dice)))

    targets = list(states)
    for state in reversed(states):
        if state.children and dice.random() < 0.4:
            default = _targets(dice, list(filter(state.contains, targets)))
            deep = dice.random() < 0.5
            targets.append(state.history("h", deep=deep, default=dice.choice([None, default])))
    for state in states:
        if state.children and not isinstance(state, Parallel) and dice.random() < 0.4:
            start = _targets(dice, list(filter(state.contains, targets)))
            state.initial(*start, do=logs(f"initial {state.name}"))
        # Transitions high in the tree undo those below, so with many the machine gets nowhere.
        is_high = state.children or isinstance(state.parent, Parallel)
        count = dice.choice([0, 0, 1, 2] if is_high else [2, 3, 4])
        for number in range(0 if isinstance(state, Final) else count):
            _transition(dice, state, f"{state.name}/{number}", states, targets)
    return Chart(states[0], max_plans=max_plans)


def _state(kind, name, dice):
    return kind(
        name,
        enter=logs(f"+{name}"),
        exit=logs(f"-{name}"),
        tags=dice.choice([(), (), ("tag",)]),
        raises=Raised() if dice.random() < 0.05 else None,
    )


def _targets(dice, choices):
    """One of the choices, and often a second from a parallel region."""
    first = dice.choice(choices)
    beside = [
        other
        for region in first.lineage()
        if isinstance(region.parent, Parallel) and region in region.parent.children
        for sibling in region.parent.children
        if sibling is not region
        for other in choices
        if sibling in other.lineage()
    ]
    return (first, dice.choice(beside)) if beside and dice.random() < 0.5 else (first,)


def _transition(dice, state, name, states, targets):
    guards = [*GUARDS, active(dice.choice(states)), tagged("tag")]
    nearby = [t for t in targets if t.parent in (state, state.parent) and t is not state]
    options = {
        "when": tuple(dice.sample(guards, dice.choice([0, 0, 1, 2]))),
        "unless": tuple(dice.sample(guards, dice.choice([0, 0, 0, 1]))),
        "to": _targets(dice, dice.choice([nearby or targets] * 2 + [targets]))
        if dice.random() < 0.85
        else None,
        "do": logs(name),
        "raises": Raised() if dice.random() < 0.05 else None,
        "internal": dice.random() < 0.4,
    }
    roll = dice.random()
    if roll < 0.5 and state.parent and _can_end(state):
        finals = [child for child in state.children if isinstance(child, Final)]
        state.on_done(dice.choice([None, *finals]), **options)
    elif roll < 0.05:
        state.always(**options | {"when": tuple(dice.sample(GUARDS, 2))})
    elif roll < 0.25:
        state.after(dice.choice([1, 2, 4]), restart_on=dice.choice([None, A, Raised]), **options)
    else:
        state.on(dice.choice([A, A, B, B, SubA, Raised, (B, SubA)]), **options)


def _can_end(state):
    if isinstance(state, Parallel):
        return state.children and all(map(_can_end, state.children))
    return any(isinstance(child, Final) for child in state.children)
