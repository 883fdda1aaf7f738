"""`espressogym eval` and `espressogym rescore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from espressogym.cli.choosing import Choice, Values, choosing, repeatable
from espressogym.cli.common import JsonOption, TrustOption, print_json
from espressogym.spec.errors import EspressoGymError

if TYPE_CHECKING:
    from espressogym.spec.settings import Settings
    from espressogym.train.pools import EpisodePool

_REWARDS = "sparse (the default), checkpoints, shaped or dense."
WeightOption = Annotated[Values, repeatable("One of the reward's weights, as NAME=NUMBER.")]


def _option(text: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, help=text, **limits)


@choosing
def evaluate(
    choice: Choice,
    agent: Annotated[
        str | None,
        _option("golden (the default), noop, random, heuristic, model, or module:function."),
    ] = None,
    out: Annotated[
        Path | None,
        _option("The run's folder, to fill or resume. By default, a new one in the cache."),
    ] = None,
    rollouts: Annotated[int | None, _option("Episodes of each case. By default 1.", min=1)] = None,
    seed: Annotated[int | None, _option("Of each case's first episode. By default 0.")] = None,
    steps: Annotated[
        int | None,
        _option(
            "The step budget. By default 50, or twice a longer golden trace.",
            "--steps",
            "--max-steps",
            min=1,
        ),
    ] = None,
    pool_size: Annotated[
        int,
        _option(
            "Episodes at a time, each on its device.", "--pool-size", "--pool", min=1, max=4096
        ),
    ] = 1,
    serial: Annotated[Values, repeatable("This device, not an embedded one.")] = None,
    ray: Annotated[
        str | None, _option("Put the devices on the Ray cluster at this address.")
    ] = None,
    retries: Annotated[int, _option("How often a fault's episode is played again.", min=0)] = 2,
    reward: Annotated[str | None, _option(_REWARDS)] = None,
    weight: WeightOption = None,
    model: Annotated[str | None, _option("For the model agent: the model's name.")] = None,
    model_url: Annotated[
        str | None, _option("Its OpenAI-compatible server.", "--model-url", "--base-url")
    ] = None,
    temperature: Annotated[float | None, _option("Of the model's sampling.")] = None,
    max_tokens: Annotated[int | None, _option("The most tokens of one reply.")] = None,
    dialect: Annotated[str | None, _option("Of prompts and replies. By default json.")] = None,
    vision: Annotated[bool | None, _option("Show the model screenshots.")] = None,
    screenshots: Annotated[bool | None, _option("Record screenshots, as by default.")] = None,
    width: Annotated[int | None, _option("Of a screenshot's shorter side. By default 540.")] = None,
    results: Annotated[Path | None, _option("Append a line for each episode to this file.")] = None,
    trust: TrustOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run an agent on each case, save the rollouts, and print its success rate.

    SOURCE may also be a case's config, a file of tool-call tasks, an earlier run's folder (to
    resume it) or its manifest.json (to repeat it).
    """
    from espressogym.spec.settings import load_settings
    from espressogym.store.case_sets import CaseSet
    from espressogym.train import evaluation
    from espressogym.train.planning import plan_run

    settings = load_settings(trust=trust)
    chosen: dict[str, Any] = {"agent": agent, "seed": seed, "rollouts": rollouts, "reward": reward}
    chosen |= {"model": model, "model_url": model_url, "temperature": temperature}
    chosen |= {"max_tokens": max_tokens, "weights": read_weights(weight), "steps": steps}
    chosen |= {"dialect": dialect, "vision": vision, "screenshot": screenshots, "width": width}
    run = plan_run(choice.source, choice.mirror, choice.unproven, choice.filters, chosen, settings)
    on_devices = isinstance(run.cases, CaseSet)
    with open_pool(serial or [], ray, pool_size, run.settings) as pool:
        summary = evaluation.evaluate(
            run.cases,
            run.plan,
            pool if on_devices else None,
            out or run.resumes,
            workers=len(pool),
            retries=retries,
            results=results,
            source=run.source,
            mirror=run.mirror,
            settings=run.settings,
        )
    _print(summary, as_json)
    if summary["success_rate"] is None:
        raise EspressoGymError(
            "Every episode met a fault, so there is no score. See the log above."
        )


def rescore(
    paths: Annotated[list[Path], typer.Argument(help="Runs' folders, or rollouts' files.")],
    reward: Annotated[str, _option(_REWARDS)] = "sparse",
    weight: WeightOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score saved rollouts with another reward. It needs no device, and changes no file."""
    from espressogym.train import evaluation
    from espressogym.train.statistics import summarise

    results = evaluation.rescore(paths, reward, read_weights(weight))
    listed = {"rollouts": [each.model_dump() for each in results]} if as_json else {}
    _print(summarise(results) | listed, as_json)


def open_pool(
    serials: list[str], ray: str | None, size: int, settings: "Settings"
) -> "EpisodePool":
    from espressogym.train.pools import EpisodePool

    if ray and serials:
        raise EspressoGymError("Give --ray or --serial. A cluster starts devices of its own.")
    if ray:
        return EpisodePool.on_ray(size, ray, settings)
    return EpisodePool.attached_or_embedded(serials, size, settings)


def read_weights(given: Values) -> dict[str, float] | None:
    try:
        pairs = [each.split("=") for each in given or ()]
        return {name.strip(): float(number) for name, number in pairs} or None
    except ValueError:
        raise EspressoGymError("Give each --weight as NAME=NUMBER, such as invalid=0.05.") from None


def _print(summary: dict[str, Any], as_json: bool) -> None:
    from espressogym.train.statistics import describe

    if as_json:
        print_json(summary)
    else:
        print(describe(summary))
