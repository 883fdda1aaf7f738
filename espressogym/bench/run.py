"""Takes the chosen measures of each subject."""

import logging
from collections.abc import Callable, Sequence
from functools import partial

from espressogym.bench import adapters, devices, programs, stepping
from espressogym.bench.figures import Figure
from espressogym.bench.measures import Measure
from espressogym.bench.subjects import Subject, choose_subjects
from espressogym.device.adb import connect
from espressogym.runtime.environment import RLEnvironment
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.settings import Settings

_log = logging.getLogger(__name__)
Taking = Callable[[], dict[str, Figure]]


def run_bench(
    source: str | None,
    settings: Settings,
    *,
    measures: Sequence[Measure],
    seconds: float,
    serial: str | None = None,
    names: Sequence[str] = (),
) -> dict[str, Figure]:
    """`seconds` is how long each figure is sampled for."""
    if serial:
        connect(serial)
    figures: dict[str, Figure] = {}
    if set(measures) - {Measure.STARTUP}:
        for subject in choose_subjects(source, names, settings):
            _log.info("The %s case is %s", subject.toolkit, subject.key)
            found = _measure_subject(subject, settings, measures, seconds, serial)
            figures |= {f"{subject.toolkit}.{name}": each for name, each in found.items()}
    return figures | _take({Measure.STARTUP: partial(programs.startup, seconds)}, measures)


def _measure_subject(
    subject: Subject,
    settings: Settings,
    measures: Sequence[Measure],
    seconds: float,
    serial: str | None,
) -> dict[str, Figure]:
    with RLEnvironment(subject.config_path, serial, settings=settings) as env:
        on_the_serial: dict[Measure, Taking] = {
            Measure.STEP: partial(stepping.steps, env, subject, seconds),
            Measure.CHECK: partial(stepping.checks, env, seconds / 3),
            Measure.RESET: partial(stepping.resets, env, subject, seconds),
            Measure.ADAPTERS: lambda: adapters.overheads(subject, env.serial, seconds),
            Measure.GATES: partial(programs.gates, env, subject, settings),
        }
        figures = _take(on_the_serial, measures)
    on_new_devices: dict[Measure, Taking] = {
        Measure.COLD: partial(devices.cold_starts, subject, settings, 2 * seconds),
        Measure.IDLE: partial(devices.idleness, subject, settings, seconds),
        Measure.SCALING: partial(devices.scaling, subject, settings, seconds),
        Measure.MEMORY: partial(devices.crowd_memory, subject, settings),
        Measure.GROWTH: partial(devices.memory_growth, subject, settings),
    }
    figures |= _take(on_new_devices, measures)
    if {"reset", "reset_fresh_jvm"} <= figures.keys():
        figures["reset"] = figures["reset"].against(figures["reset_fresh_jvm"], "with a fresh JVM")
    return figures


def _take(takings: dict[Measure, Taking], measures: Sequence[Measure]) -> dict[str, Figure]:
    """One that fails, say for a case that needs an emulator, leaves the others standing."""
    figures: dict[str, Figure] = {}
    for measure, take in takings.items():
        if measure in measures:
            _log.info("Measuring: %s", measure)
            try:
                figures |= take()
            except EspressoGymError as error:
                figures[measure] = Figure(None, "", note=str(error))
    return figures
