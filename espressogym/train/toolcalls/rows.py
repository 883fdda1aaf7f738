"""One line of a task file, in the layout of the google/mobile-actions data set."""

from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    model_validator,
)
from pydantic_core import from_json, to_json

MAX_CALLS = 64


def _without_nulls(value: Any) -> Any:
    """Arrow gives every object the fields of all its siblings, and fills them with null."""
    if isinstance(value, dict):
        return {name: _without_nulls(each) for name, each in value.items() if each is not None}
    return [_without_nulls(each) for each in value] if isinstance(value, list) else value


def _decoded(value: Any) -> Any:
    if isinstance(value, str):
        value = from_json(value.strip() or "{}", allow_inf_nan=False)
    return {} if value is None else _without_nulls(value)


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _type_names(value: Any) -> Any:
    if isinstance(value, list):
        return [_type_names(each) for each in value]
    if _lower(value) not in ("string", "integer", "number", "boolean", "array", "object", "null"):
        raise ValueError("give STRING, INTEGER, NUMBER, BOOLEAN, ARRAY or OBJECT")
    return _lower(value)


class Schema(BaseModel):
    """The part of JSON Schema that scoring reads. The rest is passed on to the model."""

    model_config = ConfigDict(frozen=True, extra="allow")

    type: Annotated[str | list[str] | None, BeforeValidator(_type_names)] = None
    properties: dict[str, "Schema"] = Field(default_factory=dict)
    required: list[str] = Field(default_factory=list)
    items: "Schema | None" = None


class _Function(BaseModel):
    """Comes bare, or inside {"function": ...}."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _unwrap(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        bare = {name: each for name, each in value.items() if name not in ("id", "index", "type")}
        return value.get("function", bare)


class Tool(_Function):
    name: str = Field(min_length=1)
    description: str = ""
    parameters: Schema = Schema(type="object", properties={})

    def for_chat(self) -> dict[str, Any]:
        """As chat APIs take it, with JSON Schema's lower-case type names."""
        parameters = self.parameters.model_dump(exclude_unset=True)
        own = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": own}


class Call(_Function):
    # Or arguments under a mistyped name would be read as none.
    model_config = ConfigDict(extra="forbid")

    # The other names are those of OpenEnv's own calls, and of Llama's models.
    name: str = Field(min_length=1, validation_alias=AliasChoices("name", "tool_name"))
    arguments: Annotated[dict[str, JsonValue], BeforeValidator(_decoded)] = Field(
        default_factory=dict, validation_alias=AliasChoices("arguments", "parameters")
    )


class Message(BaseModel):
    model_config = ConfigDict(frozen=True)

    role: Literal["developer", "system", "user", "assistant"]
    content: str = ""
    tool_calls: list[Call] = Field(default_factory=list, max_length=MAX_CALLS)


@lru_cache(4096)
def _shared(tool: bytes) -> Tool:
    """Thousands of rows repeat the same few tools."""
    return Tool.model_validate(_without_nulls(from_json(tool)))


class Row(BaseModel):
    model_config = ConfigDict(frozen=True)

    # Not in the public layout, where a row is known by its position.
    id: str | int | None = None
    metadata: Annotated[Literal["train", "eval"], BeforeValidator(_lower)]
    tools: list[Annotated[Tool, BeforeValidator(lambda tool: _shared(to_json(tool)))]]
    messages: Annotated[list[Message], BeforeValidator(_without_nulls)]

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        names = [tool.name for tool in self.tools]
        if len(set(names)) < len(names):
            raise ValueError("two tools have the same name")
        asked = False
        for message in self.messages:
            asked |= message.role == "user"
            if message.tool_calls and not (asked and message.role == "assistant"):
                raise ValueError("`tool_calls` belong to an assistant message after a user message")
            for call in message.tool_calls:
                if call.name not in names:
                    raise ValueError(f"{call.name!r} is called, but is not among its `tools`")
        if not any(message.tool_calls for message in self.messages):
            raise ValueError("no assistant message has `tool_calls`, so nothing can be scored")
        return self
