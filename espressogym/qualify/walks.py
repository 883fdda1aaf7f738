"""Wanders as an untrained policy will, but never makes the gesture that ends the task."""

from collections.abc import Iterator
from random import Random

from espressogym.control.targets import find, tap_on
from espressogym.qualify.bench import Bench
from espressogym.qualify.episode import Episode, Move, Pass
from espressogym.spec.trace import BACK, Step

_WALKS = 6
_MOVES_OF_A_WALK = 8


def passing_walks(bench: Bench) -> Iterator[tuple[int, list[Step], Pass]]:
    """Each one that passed: the number of golden moves before it, its steps, and its state."""
    golden = [step for move in bench.path for step in bench.steps_of(move) if not step.scroll]
    if not golden:
        # Nothing tells the task's own gestures from the others.
        return
    # A last Back may only close the keyboard, so the last gesture with a target is avoided too.
    avoided = [golden[-1], *[step for step in golden if step.target][-1:]]
    random = bench.random()
    for number in range(_WALKS):
        after = random.randrange(len(bench.path)) if number % 2 else 0
        steps: list[Step] = []
        wrong = None
        with bench.episode(astray=True) as episode:
            if _begin(bench, episode, after):
                wrong = _walk(episode, _random_steps(episode, avoided, random, steps))
        if wrong:
            yield after, *_shortened(bench, after, steps, wrong)


def _begin(bench: Bench, episode: Episode, after: int) -> bool:
    episode.settle(bench.survey.screens[0][0])
    return all(map(episode.take, bench.path[:after])) and not episode.passing()


def _random_steps(
    episode: Episode, avoided: list[Step], random: Random, taken: list[Step]
) -> Iterator[Step]:
    keys = [] if any(step.gesture == BACK for step in avoided) else [Step(gesture=BACK)]
    for _ in range(_MOVES_OF_A_WALK):
        screen = episode.env.screen()
        shunned = [find(screen, step.target, episode.env.values) for step in avoided if step.target]
        buttons = [each for each in screen.elements if each.is_button and each not in shunned]
        if choices := [*map(tap_on, buttons), *keys]:
            taken.append(random.choice(choices))
            yield taken[-1]


def _walk(episode: Episode, steps: Iterator[Step]) -> Pass | None:
    for step in steps:
        episode.take(Move(step, episode.env.screen()))
        if not episode.passing():
            episode.reopen()
        if wrong := episode.passing():
            return wrong
    return episode.conclude()


def _shortened(bench: Bench, after: int, steps: list[Step], wrong: Pass) -> tuple[list[Step], Pass]:
    """Needless steps would change the screen in ways that no anchor should forbid."""
    for index in reversed(range(len(steps))):
        if fewer := steps[:index] + steps[index + 1 :]:
            with bench.episode(astray=True) as episode:
                if _begin(bench, episode, after) and (still := _walk(episode, iter(fewer))):
                    steps, wrong = fewer, still
    return steps, wrong
