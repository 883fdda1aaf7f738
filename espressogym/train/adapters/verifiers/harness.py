"""Calls the model from this process. verifiers' `null` harness starts a program for each turn."""

from functools import cached_property

import openai
import verifiers.v1 as vf
from verifiers.v1.dialects.chat import message_to_wire
from verifiers.v1.harnesses.utils.compaction import is_context_overflow


class ChatHarness(vf.Harness[vf.HarnessConfig]):
    APPENDS_SYSTEM_PROMPT = True
    SUPPORTS_RESUME = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    @cached_property
    def _client(self) -> openai.AsyncOpenAI:
        """Its connections serve every rollout. The rollout's own deadline bounds a call."""
        return openai.AsyncOpenAI(api_key="unset", timeout=None)

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: vf.TaskData,
    ) -> vf.ProgramResult:
        system, prompt = self.resolve_prompt(data)
        messages = [vf.SystemMessage(content=system)] if system else []
        body = {"model": ctx.model, "messages": list(map(message_to_wire, messages + prompt))}
        try:
            # The server at `endpoint` puts the reply on the trace.
            client = self._client.with_options(base_url=endpoint, api_key=secret)
            await client.post("/chat/completions", body=body, cast_to=object)
        except openai.APIStatusError as error:
            # A full context is a budget that the model has spent, and no fault.
            if not is_context_overflow(error):
                raise
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")
