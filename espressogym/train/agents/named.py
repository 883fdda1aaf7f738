"""Finds the agent that `--agent` names."""

import inspect
import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from espressogym.spec.errors import EspressoGymError
from espressogym.spec.settings import Settings
from espressogym.train.agents import Agent, baselines
from espressogym.train.agents.heuristic import heuristic
from espressogym.train.agents.model import ChatModel
from espressogym.train.runs import Plan
from espressogym.train.toolcalls import agents as for_tool_calls

# Gives the agent for one started episode.
Casting = Callable[[Any], Agent]

_FOR_DEVICES: dict[str, Casting] = {
    "golden": baselines.golden,
    "noop": lambda _: baselines.noop,
    "random": lambda _: baselines.at_random,
    "heuristic": lambda _: heuristic,
}


def find_agent(plan: Plan, settings: Settings, *, tool_calls: bool = False) -> Casting:
    known = for_tool_calls.AGENTS if tool_calls else _FOR_DEVICES
    if plan.agent in known:
        return known[plan.agent]
    if plan.agent == "model":
        model = _model(plan, settings)
        return lambda _: model
    if ":" in plan.agent:
        own = _import(plan.agent)
        is_class = bool(inspect.isclass(own))
        return lambda _: own() if is_class else own
    raise EspressoGymError(
        f"There is no agent {plan.agent!r}. Choose from: {', '.join(known)}, model. "
        "Or name your own, as module:function."
    )


def _model(plan: Plan, settings: Settings) -> Agent:
    if not plan.model:
        raise EspressoGymError(
            "The model agent needs --model, and --model-url for your own server."
        )
    key = settings.model_api_key
    return ChatModel(
        model=plan.model,
        base_url=plan.model_url,
        api_key=key.get_secret_value() if key else None,
        temperature=plan.temperature,
        max_tokens=plan.max_tokens,
        timeout=settings.model_timeout_seconds,
    )


def _import(name: str) -> Any:
    module, _, attribute = name.rpartition(":")
    file = Path(module if module.endswith(".py") else "./any")
    # An installed program, unlike `python -m`, does not look in the current folder.
    sys.path.insert(0, str(file.parent.absolute()))
    try:
        found = pkgutil.resolve_name(f"{file.stem}:{attribute}" if file.suffix else name)
    except (AttributeError, ImportError, ValueError) as error:
        raise EspressoGymError(
            f"Cannot load the agent {name}: {error}. Give FILE.py:NAME, or MODULE:NAME for a "
            "module that is installed or lies in the current folder."
        ) from None
    if not callable(found):
        raise EspressoGymError(f"{name} is no function or class. An agent is called with a Sight.")
    return found
