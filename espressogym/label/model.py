"""Asks a model for a label. Its answer is data that is vetted, never code."""

import asyncio
import hashlib
import json
import logging
import time
from collections.abc import Callable
from decimal import Decimal

from pydantic_ai import Agent, ModelRetry, NativeOutput, RunUsage, UsageLimits
from pydantic_ai import exceptions as faults
from pydantic_ai.output import OutputSpec

from espressogym.label.answer import Answer
from espressogym.label.outcome import Outcome, Usage
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.label import Label
from espressogym.spec.reasons import Reason, Rejection
from espressogym.spec.record import FormatError
from espressogym.spec.settings import Settings
from espressogym.spec.shipped import shipped
from espressogym.toolchain.models import connect_model

log = logging.getLogger(__name__)

Vet = Callable[[Label], Label | Rejection]

_MAX_ANSWER_TOKENS = 8192
# Every further test would meet these too.
_FATAL = (
    faults.UserError,
    faults.ModelAuthenticationError,
    faults.ModelNotFoundError,
    faults.ModelQuotaExceededError,
    faults.ModelConnectionError,
)


class LabellingModel:
    def __init__(self, name: str, settings: Settings) -> None:
        self._name = name
        self._settings = settings
        self._instructions = shipped("pipeline/prompts/label.md").read_text(encoding="utf-8")
        self._spent_usd = 0.0
        self._warned_of_price = False

    def ask(self, question: str, vet: Vet) -> Outcome:
        """`vet` gives the label to keep, or a rejection that the model is told of."""
        key = [self._name, self._settings.model_url, self._instructions, question]
        digest = hashlib.sha256(json.dumps(key).encode()).hexdigest()
        cached = self._settings.cache_dir / "labels" / f"{digest}.json"
        try:
            return Outcome(_accept(Answer.read(cached), vet), Usage(cached=True))
        except (FormatError, ModelRetry):
            log.debug("No usable answer in %s", cached)
        if self._spent_usd >= self._settings.model_cost_limit_usd:
            return Outcome(self._over_limit())
        used, started = RunUsage(), time.monotonic()
        answer = asyncio.run(self._converse(question, vet, used))
        if isinstance(answer, Answer):
            answer.write(cached)
        return Outcome(
            _accept(answer, vet) if isinstance(answer, Answer) else answer,
            self._account(used, time.monotonic() - started),
        )

    async def _converse(self, question: str, vet: Vet, used: RunUsage) -> Answer | Rejection:
        settings = self._settings
        left = Decimal(str(settings.model_cost_limit_usd - self._spent_usd))

        def check(answer: Answer) -> Answer:
            _accept(answer, vet)
            return answer

        try:
            model = connect_model(self._name, settings)
            native = model.profile.get("supports_json_schema_output")
            output: OutputSpec[Answer] = NativeOutput(Answer) if native else Answer
            agent = Agent(
                model,
                output_type=output,
                instructions=self._instructions,
                retries=settings.model_retries,
                model_settings={
                    "timeout": settings.model_timeout_seconds,
                    "max_retries": settings.model_retries,
                    "max_tokens": _MAX_ANSWER_TOKENS,
                },
            )
            agent.output_validator(check)
            async with agent:
                run = await agent.run(question, usage=used, usage_limits=_PaidLimits(left))
            return run.output
        except faults.UsageLimitExceeded:
            return self._over_limit()
        except faults.ModelTimeoutError:
            return _failed(f"No answer within {settings.model_timeout_seconds:g} s.")
        except _FATAL as error:
            raise EspressoGymError(
                f"Cannot use the model {self._name}: {str(error).rstrip('.')}. Check the model and"
                " model_url settings and the API key. Answers so far are cached."
            ) from None
        except faults.ModelAPIError as error:
            return _failed(str(error))
        except faults.AgentRunError as error:
            detail = f"No valid label in {used.requests} answers: {error.__cause__ or error}"
            return Rejection(code=Reason.INVALID_LABEL, detail=" ".join(detail.split())[:1000])

    def _account(self, used: RunUsage, seconds: float) -> Usage:
        unpriced = used.cost is None and used.requests > 0
        if unpriced and not self._warned_of_price:
            self._warned_of_price = True
            log.warning("%s has no known price, so the cost limit does not apply.", self._name)
        self._spent_usd += float(used.cost or 0)
        return Usage(
            requests=used.requests,
            retries=max(0, used.requests - 1),
            input_tokens=used.input_tokens,
            output_tokens=used.output_tokens,
            cost_usd=None if unpriced else float(used.cost or 0),
            seconds=seconds,
        )

    def _over_limit(self) -> Rejection:
        limit = self._settings.model_cost_limit_usd
        detail = f"The limit of ${limit:g} is spent. Run again, or raise model_cost_limit_usd."
        return Rejection(code=Reason.COST_LIMIT, detail=detail)


class _PaidLimits(UsageLimits):
    """Sends no request past the limit, but keeps an answer that is already paid for."""

    def __init__(self, usd: Decimal) -> None:
        super().__init__(cost_limit=usd)

    def check_cost(self, usage: RunUsage, *, warn_if_cost_unavailable: bool = True) -> None:
        pass


def _accept(answer: Answer, vet: Vet) -> Label | Rejection:
    if not answer.is_task:
        return Rejection(code=Reason.NOT_A_TASK, detail=answer.why)
    if answer.label is None:
        raise ModelRetry("A task needs a label.")
    result = vet(Label(**answer.label.model_dump()))
    if isinstance(result, Rejection):
        raise ModelRetry(f"{result.code}: {result.detail}")
    return result


def _failed(detail: str) -> Rejection:
    return Rejection(code=Reason.MODEL_FAILED, detail=detail[:1000])
