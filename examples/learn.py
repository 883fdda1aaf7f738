"""Trains a small policy from rewards alone, then measures it on the eval split.

    espressogym demo --tasks tasks
    python examples/learn.py tasks --curve curve.svg

The policy is a softmax over the screen's valid actions. Its weights start at zero, so it starts
as a random agent. Each round plays every train case once, and then fits the weights to make
each case's best-paid episode likely, and its two latest worse ones unlikely.
"""

import argparse
import re
import zlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from statistics import fmean

import numpy as np
from learning_curve import draw_curve

from espressogym import open_cases
from espressogym.train import EpisodeOptions, EpisodePool, play, score
from espressogym.train.agents.baselines import at_random

OPTIONS = EpisodeOptions(steps=10)
# This pays for success alone, and a little more for a short one.
REWARD = ("shaped", {"format": 0, "progress": 0})
# The task set needs no other kind of action.
KINDS = ("tap", "type", "back", "finish")
# Features are hashed into this many weights.
SIZE = 2**16
# Rounds take turns: a sharp one drops needless steps, and a soft one explores.
SHARPNESS, GREEDY = (3, 1), 1e6
FIT_STEPS, FIT_RATE, DECAY = 30, 0.08, 0.3
EVAL_EVERY, RANDOM_ROLLOUTS = 6, 3


@cache
def words(text):
    return frozenset(word.removesuffix("s") for word in re.findall(r"\w+", text.lower()))


def describe(goal, observation, action):
    """An action's kind, its element's name, and how much of that name the goal has."""
    if action.element is None:
        return action.kind, "", -1
    element = observation.element(action.element)
    name = re.split(r"\n| \| ", element.label)[0]
    if action.kind == "type":
        # Only the words that lead up to this value count.
        goal = goal.partition(f'"{action.text}"')[0].rpartition('"')[2]
    shared = words(name) & words(goal)
    match = 3 if f'"{name}"' in goal else 0 if not shared else 2 if shared == words(name) else 1
    return f"{action.kind} {element.role}", name, match


def choices(sight):
    """The valid actions, and the slots of each one's features. No feature says what is good."""
    quoted = re.findall(r'"([^"]+)"', sight.goal)
    actions = [each for each in sight.observation.valid_actions(quoted) if each.kind in KINDS]
    now = [describe(sight.goal, sight.observation, action) for action in actions]
    past = [describe(sight.goal, turn.observation, turn.action) for turn in sight.turns]
    used = {name for _, name, _ in past} | {turn.action.text for turn in sight.turns}
    last_kind, last_name, _ = past[-1] if past else ("start", "", -1)
    situation = [
        "always",
        f"after {last_kind}",
        f"after {last_name}",
        f"quotes left {not used.issuperset(quoted)}",
        f"best match {max([0, *(match for _, name, match in now if name not in used)])}",
    ]
    slots = []
    for kind, name, match in now:
        again = (kind, name, match) in past
        levels = (f"match {match}", f"some {match > 0}", f"all {match > 1}")
        traits = [kind, f"{kind} {name}", *(f"{level} again {again}" for level in levels)]
        features = (f"{trait} | {fact}" for trait in traits for fact in situation)
        slots.append([zlib.crc32(feature.encode()) % SIZE for feature in features])
    return actions, np.array(slots)


def act(weights, sharpness, taken, sight):
    actions, slots = choices(sight)
    logits = weights[slots].sum(axis=1)
    odds = np.exp(sharpness * (logits - logits.max()))
    (chosen,) = sight.random.choices(range(len(actions)), odds)
    taken.append((slots, chosen))
    return actions[chosen]


def fit(good, bad):
    """Maximises log P of the good episodes plus log (1 - P) of the bad ones, by AdaGrad."""
    episodes = good + bad
    decisions = [each for taken in episodes for each in taken]
    slots = np.concatenate([slots for slots, _ in decisions])
    chosen = np.concatenate([np.arange(len(slots)) == index for slots, index in decisions])
    decision, episode = owners([slots for slots, _ in decisions]), owners(episodes)
    # A long success is mostly luck, so it counts for less.
    trust = (4 / np.bincount(episode)) ** 2
    weights, squares = np.zeros(SIZE), np.ones(SIZE)
    for _ in range(FIT_STEPS):
        odds = np.exp(weights[slots].sum(axis=1))
        chances = odds / np.bincount(decision, odds)[decision]
        whole = np.exp(np.bincount(episode, np.log(chances[chosen])))
        pull = np.where(np.arange(len(episodes)) < len(good), trust, -3 * whole / (1.01 - whole))
        error = (chosen - chances) * pull[episode[decision]]
        gradient = np.bincount(slots.ravel(), error.repeat(slots.shape[1]), SIZE) - DECAY * weights
        squares += gradient**2
        weights += FIT_RATE * gradient / np.sqrt(squares)
    return weights


def owners(groups):
    """For the groups' items in one row, the number of each one's group."""
    return np.repeat(range(len(groups)), [len(each) for each in groups])


def play_all(pool, cases, seed, agent):
    """Each case's rollout and the decisions in it. A fault says nothing, and is left out."""

    def play_one(case):
        taken = []
        with pool.episode(case, seed, OPTIONS) as episode:
            return play(episode, partial(agent, taken)), taken

    with ThreadPoolExecutor(len(pool)) as threads:
        return [each for each in threads.map(play_one, cases) if each[0].success is not None]


def success_rate(played):
    return fmean(rollout.success for rollout, _ in played)


def train(pool, cases, seed, rounds):
    """Yields the weights before each round and after the last, with their success on `cases`."""
    weights, history = np.zeros(SIZE), defaultdict(list)
    for number in range(rounds + 1):
        agent = partial(act, weights, SHARPNESS[number % 2])
        played = play_all(pool, cases, seed * 1000 + number, agent)
        yield weights, success_rate(played)
        for rollout, taken in played:
            history[rollout.case].append((score(rollout, *REWARD).value, taken))
        good, bad = [], []
        for episodes in history.values():
            top, best = max(reversed(episodes), key=lambda each: each[0])
            good += [best] if top > 0 else []
            bad += [taken for reward, taken in episodes if reward == 0 or reward < top][-2:]
        weights = fit(good, bad)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("source", help="a mint's --out folder, a bundle or a release")
    parser.add_argument("--name", action="append", help="only cases whose id matches this glob")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rounds", type=int, default=24)
    parser.add_argument("--devices", type=int, default=2)
    parser.add_argument("--curve", type=Path, help="where to save the learning curve, as SVG")
    options = parser.parse_args()
    cases = open_cases(options.source).filter(name=options.name)
    for_training, for_eval = cases.filter(split="train").pull(), cases.filter(split="eval").pull()
    if options.seeds < 1 or options.rounds < 0:
        parser.error("Give at least one seed, and no negative number of rounds.")
    print(f"Cases: {len(for_training)} train, {len(for_eval)} eval")

    on_train, on_eval = [], []
    with EpisodePool.embedded(options.devices) as pool:
        chance = fmean(
            success_rate(play_all(pool, for_eval, seed, lambda _, sight: at_random(sight)))
            for seed in range(RANDOM_ROLLOUTS * options.seeds)
        )
        for seed in range(options.seeds):
            on_train.append({})
            on_eval.append({})
            rounds = train(pool, for_training, seed, options.rounds)
            for number, (weights, rate) in enumerate(rounds):
                # Eval is only watched. Nothing is learned or chosen by it.
                if number % EVAL_EVERY == 0 or number == options.rounds:
                    played = play_all(pool, for_eval, seed, partial(act, weights, GREEDY))
                    episodes, held_out = number * len(for_training), success_rate(played)
                    on_train[seed][episodes], on_eval[seed][episodes] = rate, held_out
                    rates = f"train {rate:.0%}, eval {held_out:.0%}"
                    print(f"Seed {seed}, {episodes} episodes: {rates}", flush=True)
    print(f"Eval success: {fmean(each[episodes] for each in on_eval):.1%}. Random: {chance:.1%}.")
    if options.curve:
        options.curve.write_text(draw_curve(on_train, on_eval, chance))


if __name__ == "__main__":
    main()
