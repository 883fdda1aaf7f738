"""Chat messages, in the form that chat templates and fine-tuning tools take."""

import base64
from dataclasses import dataclass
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
        content = [
            {"type": "text", "text": part} if isinstance(part, str) else {"type": "image"}
            for part in parts
            if part
        ]
        images = tuple(part for part in parts if isinstance(part, bytes))
        return cls(({"role": role, "content": content},), images)

    def __add__(self, other: "Prompt") -> "Prompt":
        return Prompt(self.messages + other.messages, self.images + other.images)

    def openai(self) -> list[Message]:
        """For a chat-completions request. A message without images has a string for content."""
        urls = (f"data:image/png;base64,{base64.b64encode(png).decode()}" for png in self.images)

        def content(parts: list[Message]) -> str | list[Message]:
            if all(part["type"] == "text" for part in parts):
                return "\n".join(part["text"] for part in parts)
            return [
                part if "text" in part else {"type": "image_url", "image_url": {"url": next(urls)}}
                for part in parts
            ]

        return [{**message, "content": content(message["content"])} for message in self.messages]
