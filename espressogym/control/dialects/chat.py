"""Chat messages, in the form that chat templates and fine-tuning tools take."""

import base64
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from espressogym.control.observation import Observation

Message = dict[str, Any]
Role = Literal["system", "user", "assistant"]


@dataclass(frozen=True)
class Exchange:
    """An earlier step."""

    observation: Observation
    reply: str
    # Why it was invalid, if it was.
    feedback: str = ""


@dataclass(frozen=True)
class Prompt:
    """A content is a list of parts. Each `{"type": "image"}` stands for the next of `images`."""

    messages: tuple[Message, ...] = ()
    images: tuple[bytes, ...] = ()

    @classmethod
    def of(cls, role: Role, *parts: str | bytes | None) -> "Prompt":
        """One message of texts and PNGs."""
        content: list[Message] = []
        # Chat templates join texts with nothing between them, and servers with a line break.
        for is_text, run in groupby(filter(None, parts), lambda part: isinstance(part, str)):
            if is_text:
                content.append({"type": "text", "text": "\n".join(map(str, run))})
            else:
                content += [{"type": "image"} for _ in run]
        images = tuple(part for part in parts if part and isinstance(part, bytes))
        return cls(({"role": role, "content": content},), images)

    def __add__(self, other: "Prompt") -> "Prompt":
        return Prompt(self.messages + other.messages, self.images + other.images)

    def plain(self) -> list[Message]:
        """For a model without vision, whose chat template takes only strings."""
        return [_as_text(message) for message in self.messages]

    def openai(self) -> list[Message]:
        """For a chat-completions request."""
        urls = (f"data:image/png;base64,{base64.b64encode(png).decode()}" for png in self.images)

        def with_urls(parts: list[Message]) -> list[Message]:
            return [
                part if "text" in part else {"type": "image_url", "image_url": {"url": next(urls)}}
                for part in parts
            ]

        return [
            {**each, "content": with_urls(each["content"])}
            if isinstance(each.get("content"), list)
            else each
            for each in self.plain()
        ]


def _as_text(message: Message) -> Message:
    parts = message.get("content")
    if isinstance(parts, list) and all(part["type"] == "text" for part in parts):
        return {**message, "content": "\n".join(part["text"] for part in parts)}
    return message
