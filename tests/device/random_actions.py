"""An agent that acts at random, with a check that the device comes through it."""

import logging
import random

from espressogym.control.act import perform
from espressogym.control.observe import hierarchy, screenshot
from espressogym.control.replay import replay
from espressogym.runtime.faults import Fault
from espressogym.runtime.results import HealthKind
from espressogym.spec.trace import Gesture

TEXTS = [
    "a",
    "Milk and eggs",
    "42",
    'it\'s; $(x) "q"',
    "100%s",
    "déjà 日本語 🙂",
    "x" * 300,
    "a\nb",
]
# Back, Home, the arrows, centre, volume, Tab, Space, Enter, Delete, Menu, Search and Escape.
KEYS = [4, 4, 3, 19, 20, 21, 22, 23, 24, 61, 62, 66, 67, 82, 84, 111]
# An app may crash, or need what the device lacks. Any other fault is the device's.
TOLERATED = {HealthKind.OK, HealthKind.APP_CRASHED, HealthKind.NEEDS_EMULATOR}


def random_gesture(dice, screen, size):
    def anywhere():
        return dice.randrange(size[0]), dice.randrange(size[1])

    targets = [element.centre for element in screen.elements if element.touchable]
    at = dice.choice(targets) if targets and dice.random() < 0.8 else anywhere()
    choices = {
        Gesture(kind="tap", at=at): 60,
        Gesture(kind="long_press", at=at): 5,
        Gesture(kind="swipe", at=at, to=anywhere(), millis=dice.choice([30, 300, 1500])): 15,
        Gesture(kind="type", text=dice.choice(TEXTS)): 10,
        Gesture(kind="key", key=dice.choice(KEYS)): 10,
    }
    return dice.choices(list(choices), list(choices.values()))[0]


def wander(env, dice, size, most, tally):
    """One episode of random actions."""
    actions = []
    result = env.start()
    assert result.health.ok, result.health
    try:
        while result.health.ok and len(actions) < most:
            screen = env.screen()
            if not screen.elements and dice.random() < 0.7:
                package = env.case.instrumentation.target_package
                actions.append("relaunch")
                env.device.run(f"monkey -p {package} -c android.intent.category.LAUNCHER 1")
            else:
                actions.append(random_gesture(dice, screen, size))
                # Twice makes a double tap, or a race between two gestures.
                for _ in range(1 + (dice.random() < 0.1)):
                    perform(env, actions[-1])
            if dice.random() < 0.1:
                assert screenshot(env.device).startswith(b"\x89PNG")
                assert hierarchy(env.device).elements
            result = env.step_ended()
    except Fault:
        pass
    finally:
        tally["actions"] += len(actions)
        health = env.end().health
    tally[f"episodes {health.kind}"] += 1
    if not health.ok:
        logging.getLogger(__name__).warning(
            "%s\n%s\nafter %s", health.detail, health.log[:900], actions[-1:]
        )
    assert health.kind in TOLERATED, f"{health} after {list(map(str, actions))}"


def run_random_actions(env, trace, seed, actions, tally, per_episode=25):
    """Alternates random episodes with the golden path, which must pass every time."""
    dice = random.Random(seed)
    size = env.device.window_size()
    while tally["actions"] < actions:
        wander(env, dice, size, min(per_episode, actions - tally["actions"]), tally)
        env.start()
        list(replay(env, trace.steps))
        result = env.end()
        assert result.success, result
        tally["golden passes"] += 1
        assert "The JVM ended" not in env.device.run("logcat -d -s EspressoGym").text
