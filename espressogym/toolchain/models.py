"""The language model that the settings name. Needs the `label` extra."""

from pydantic_ai.models import Model, infer_model
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from espressogym.spec.settings import Settings


def connect_model(name: str, settings: Settings) -> Model:
    if settings.model_url is None:
        return infer_model(name)
    # Without a key of its own the client would send OPENAI_API_KEY to this server.
    provider = OpenAIProvider(base_url=settings.model_url, api_key=settings.model_api_key or "none")
    return OpenAIChatModel(name, provider=provider)
