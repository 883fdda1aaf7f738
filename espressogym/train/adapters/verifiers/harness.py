"""Calls the model from this process. verifiers' `null` harness starts a program for each turn."""

import asyncio
from typing import Any

import aiohttp
import verifiers.v1 as vf
from verifiers.v1.dialects.chat import message_to_wire
from verifiers.v1.harnesses.utils.compaction import CONTEXT_OVERFLOW_MARKERS
from verifiers.v1.utils.retries import backoff

_RETRIES = 2
# The rollout's own deadline bounds a call.
_NO_DEADLINE = aiohttp.ClientTimeout()


class ChatHarness(vf.Harness[vf.HarnessConfig]):
    APPENDS_SYSTEM_PROMPT = True
    SUPPORTS_RESUME = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace[Any, Any, Any],
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: vf.TaskData,
    ) -> vf.ProgramResult:
        """The server at `endpoint` relays the call, and puts the reply on the trace."""
        system, prompt = self.resolve_prompt(data)
        assert isinstance(prompt, list)
        messages = [vf.SystemMessage(content=system), *prompt] if system else prompt
        body = {"model": ctx.model, "messages": [message_to_wire(each) for each in messages]}
        status, answer = await _post(f"{endpoint}/chat/completions", secret, body)
        # A full context is a budget that the model has spent, and no fault.
        full = status in (400, 413) and any(m in answer.lower() for m in CONTEXT_OVERFLOW_MARKERS)
        return vf.ProgramResult(exit_code=int(status != 200 and not full), stdout=answer, stderr="")


async def _post(url: str, secret: str, body: object, attempt: int = 0) -> tuple[int, str]:
    """Not through OpenAI's client, which costs milliseconds a call."""
    headers = {"Authorization": f"Bearer {secret}"}
    async with aiohttp.request(
        "POST", url, json=body, headers=headers, timeout=_NO_DEADLINE
    ) as got:
        status, answer = got.status, await got.text()
    if attempt < _RETRIES and (status in (408, 429) or status >= 500):
        await asyncio.sleep(backoff(attempt))
        return await _post(url, secret, body, attempt + 1)
    return status, answer
