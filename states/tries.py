"""Named counters of attempts: the actions that keep one, and the guard that reads it."""

from states.mind import Mind
from states.task import Action, Guard, named

TRIES = 3


def reset_tries(counter: str) -> Action:
    def reset_tries(mind: Mind) -> None:
        del mind.tries[counter]

    return reset_tries


def count_try(counter: str) -> Action:
    def count_try(mind: Mind) -> None:
        mind.tries[counter] += 1

    return count_try


def tries_left(counter: str) -> Guard:
    def guard(mind: Mind) -> bool:
        return mind.tries[counter] < TRIES

    return named(guard, "tries_left", f"It has been tried fewer than {TRIES} times.")
