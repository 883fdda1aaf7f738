"""Why a test did not become an environment."""

from enum import StrEnum, auto

from espressogym.spec.record import Record


class Reason(StrEnum):
    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name

    # Reading and labelling
    MISPARSE = auto()
    IGNORED = auto()
    BENCHMARK = auto()
    NEGATIVE_TEST = auto()
    UNSPLITTABLE_CHAIN = auto()
    MIXED_TERMINAL_HELPER = auto()
    BODY_IN_HELPER = auto()
    LIFECYCLE_COUPLED = auto()
    MID_TRAJECTORY_CAPTURE = auto()
    INTERLEAVED_LOOP = auto()
    VACUOUS_ASSERTION = auto()
    TRANSIENT_ASSERTION = auto()
    NON_UI_ACTION = auto()
    MANUAL_SCHEDULER = auto()
    ORDERED_MOCK = auto()
    NEEDS_BACKEND = auto()
    UNSUPPORTED_SHAPE = auto()
    UNSTATED_INPUT = auto()
    NO_GOAL = auto()
    NOT_A_TASK = auto()
    NO_LABEL = auto()
    INVALID_LABEL = auto()
    MODEL_FAILED = auto()
    COST_LIMIT = auto()
    GUARD_FAILED = auto()

    # Building
    BUILD_FAILED = auto()
    NOT_IN_BUILD = auto()
    COMPILE_FAILED = auto()

    # Qualifying
    NEEDS_EMULATOR = auto()
    ORIGINAL_FAILED = auto()
    GOLDEN_FAILED = auto()
    TRIVIAL_TERMINAL = auto()
    PASSES_TRUNCATED = auto()
    PASSES_MUTATED = auto()
    MUTATION_UNHEALTHY = auto()
    PASSES_SHORTCUT = auto()
    DETOUR_FAILED = auto()
    RESET_FAILED = auto()
    ORDER_DEPENDENT = auto()
    IMPURE_CHECK = auto()
    IDLE_TIMEOUT = auto()
    FLAKY = auto()


class Rejection(Record):
    code: Reason
    detail: str
    # In the original test file.
    line: int | None = None
