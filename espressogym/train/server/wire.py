"""What clients send and get."""

from http import HTTPStatus
from typing import Annotated, Any, TypeVar

from openenv.core.env_server import types as openenv
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, StrictInt, ValidationError

from espressogym.spec.errors import EspressoGymError
from espressogym.spec.record import describe_invalid
from espressogym.train.rollout import Ending

MAX_REQUEST_BYTES = 1 << 20
_Model = TypeVar("_Model", bound=BaseModel)
_Whole = Annotated[StrictInt, Field(ge=0, lt=2**64)]
_Json = dict[str, Any]


class Refusal(EspressoGymError):
    """Over WebSocket only the message is sent."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        # It may quote the client.
        super().__init__(message[:1000].encode(errors="replace").decode())
        self.status = status


class Addressed(BaseModel):
    """A mistyped field is refused, or it would reach another task or another's episode."""

    model_config = ConfigDict(extra="forbid")

    episode_id: str | None = Field(
        default=None,
        min_length=1,
        max_length=255,
        validation_alias=AliasChoices("episode_id", "session_id"),
        description="Tells HTTP clients apart. One client alone can leave it out.",
    )


class Reset(Addressed):
    """With neither `task`, `index` nor `seed`, the tasks come in turn."""

    task: Annotated[str, Field(max_length=1000)] | _Whole | None = Field(
        default=None, description="As /tasks names it."
    )
    index: _Whole | None = Field(default=None, description="A position in /tasks, from 0.")
    split: str | None = Field(default=None, description="Chooses among this split's tasks.")
    seed: _Whole | None = Field(default=None, description="Alone, it also chooses the task.")
    steps: int | None = Field(default=None, description="The step budget.")
    dialect: str | None = Field(default=None, description="For `messages` and `reply`.")
    screenshot: bool | None = None
    width: int | None = Field(default=None, description="Of the screenshot.")


class Step(Addressed):
    action: _Json = Field(description="See /schema.")
    # OpenEnv's own fields. Every step has deadlines of its own.
    timeout_s: float | None = None
    request_id: str | None = None


class RawReply(BaseModel):
    """A model's text, as it came. If it cannot be read, it counts as an invalid action."""

    model_config = ConfigDict(extra="forbid")

    reply: str


class AnyAction(openenv.Action):
    """Takes anything, since OpenEnv's own check would hide the cause from its client."""

    model_config = ConfigDict(extra="allow")


class Result(BaseModel):
    success: bool | None = Field(description="Null after a fault: retry, or leave it out.")
    ending: Ending
    breakdown: dict[str, float] = Field(description="What each term adds to the reward.")
    invalid_actions: int
    violations: tuple[str, ...] = ()
    fault: str | None = None
    call_scores: tuple[float, ...] | None = None
    exact_calls: int | None = None


class State(openenv.State):
    task: str | None = None
    seed: int | None = None
    goal: str | None = None
    done: bool = False
    reward: float | None = None
    result: Result | None = None


class Observation(openenv.Observation):
    episode_id: str
    task: str
    goal: str
    steps_left: int
    error: str | None = Field(description="Why the last action was invalid, if it was.")
    result: Result | None = Field(description="Once the episode is done.")


class ScreenObservation(Observation):
    app: str = Field(description="The package in front.")
    size: tuple[int, int] = Field(description="The screen, in the pixels that actions use.")
    text: str = Field(description="The elements, one a line.")
    elements: list[_Json]
    valid_actions: list[_Json] = Field(description="Fill in the `text` of those that type.")
    screenshot: str | None = Field(description="A PNG in base64, if it was asked for.")
    messages: list[_Json] | None = Field(description="The prompt, if a dialect was named.")


class ChatObservation(Observation):
    messages: list[_Json] = Field(description="The conversation so far.")
    tools: list[_Json]


def checked(model: type[_Model], data: object) -> _Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        cause = f"{describe_invalid(error)}."
        if any(each["type"] == "extra_forbidden" for each in error.errors()):
            cause += f" The fields are: {', '.join(model.model_fields)}."
    except EspressoGymError as error:
        cause = str(error)
    raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, cause)
