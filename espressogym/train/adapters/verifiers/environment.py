"""Plays the user in verifiers' conversation: shows each screen, and takes each reply."""

import asyncio
import json
from typing import Any

import verifiers.v1 as vf

from espressogym.control.dialects import find_dialect
from espressogym.train.adapters.verifiers.taskset import PhoneTaskset, record
from espressogym.train.playing import AsyncEpisode


class PhoneEnvConfig(vf.EnvConfig):
    # The model runs no code, so the default of a hosted sandbox would buy nothing.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())


class PhoneEnv(vf.Env[PhoneEnvConfig]):
    """The device is held here, because a task's `finalize` is skipped when a rollout fails."""

    taskset: PhoneTaskset

    async def run(self, task: vf.Task[Any, Any, Any], agents: vf.Agents[Any]) -> None:
        async with (
            self.taskset.episode(task.data) as episode,
            agents.agent.interaction(task) as interaction,
        ):
            await _converse(episode, interaction, task.data.system_prompt is not None)
            # A failure of the model's server is on the trace already.
            if not interaction.trace.errors:
                record(interaction.trace, self.taskset.judge(await episode.end()))

    async def stop(self) -> None:
        await asyncio.to_thread(self.taskset.arena.close)


async def _converse(episode: AsyncEpisode, interaction: vf.Interaction, own_system: bool) -> None:
    """One conversation grows, so a trainer gets one sample from an episode."""
    dialect = find_dialect(episode.options.dialect)
    messages = [m for m in episode.prompt.openai() if not (own_system and m["role"] == "system")]
    while not episode.done:
        segment = await interaction.turn(messages)
        if segment.terminated:
            return
        turn = await episode.step(_reply(segment))
        messages = dialect.follow_up(episode.observation, turn.explanation).openai()


def _reply(segment: vf.Segment) -> str:
    """A trainer's client takes tool calls out of the text, and Qwen's dialect reads them there."""
    calls = [
        f'<tool_call>{{"name": {json.dumps(call.name)}, "arguments": {call.arguments}}}</tool_call>'
        for message in segment.messages
        if isinstance(message, vf.AssistantMessage)
        for call in message.tool_calls or ()
    ]
    return "\n".join([segment.last_reply, *calls])
