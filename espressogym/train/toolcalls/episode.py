"""Plays a tool-call task through the same protocol as a case on a device."""

import json
import time
from random import Random

from espressogym.control.actions import InvalidAction
from espressogym.control.dialects.chat import Message
from espressogym.spec.errors import EspressoGymError
from espressogym.train.playing import EpisodeOptions, Move, Reply, Sight, check_seed, storable
from espressogym.train.rollout import Rollout, Turn
from espressogym.train.tasks import DEFAULT_BUDGET
from espressogym.train.toolcalls.replies import FORM, is_one_call, read_calls
from espressogym.train.toolcalls.rows import Call
from espressogym.train.toolcalls.scoring import EXACT, score_calls
from espressogym.train.toolcalls.tasks import ToolTask


class ToolEpisode:
    """A step answers the latest request. Nothing tells the agent whether it was right."""

    def __init__(
        self, task: ToolTask, seed: int | None = None, options: EpisodeOptions | None = None
    ) -> None:
        self.goal = task.goal
        self.task, self._seed, self._options = task, check_seed(seed), options or EpisodeOptions()
        self._tools = {tool.name: tool for tool in task.row.tools}
        self._expected = task.answers
        self._budget = self._options.steps or max(DEFAULT_BUDGET, sum(map(len, self._expected)))
        self._random = Random(f"{self._seed} {task.key}")
        self._started = time.monotonic()
        self._unsaid = iter(task.row.messages)
        self._messages: list[Message] = []
        # The calls made for each request that has been shown.
        self._given: list[list[Call]] = []
        self._answered = False
        self._sight: Sight | None = None
        self._rollout: Rollout | None = None
        self.turns: tuple[Turn, ...] = ()
        self._show_next_request()

    @property
    def done(self) -> bool:
        return self._answered or len(self.turns) >= self._budget or self._rollout is not None

    def sight(self) -> Sight:
        self._sight = self._sight or Sight(
            goal=self.goal,
            observation=None,
            turns=self.turns,
            steps_left=0 if self.done else self._budget - len(self.turns),
            options=self._options,
            random=self._random,
            messages=tuple(self._messages),
            tools=tuple(tool.for_chat() for tool in self._tools.values()),
        )
        return self._sight

    def step(self, move: Move) -> Turn:
        """A bad move never raises: it counts as an answer without calls."""
        if self.done:
            raise EspressoGymError("The episode is over. Call end() for its rollout.")
        prompt = self._sight.prompt_if_read if self._sight else None
        if isinstance(move, Reply):
            prompt, move = move.prompt or prompt, move.text
        text = storable(move) if isinstance(move, str) else None
        try:
            calls = read_calls(move)
            mistake = self._mistake_in(calls)
        except InvalidAction as error:
            calls, mistake = [], error.reason
        turn = Turn(
            prompt=prompt,
            reply=text,
            calls=tuple(call.model_dump() for call in calls),
            well_formed=bool(calls),
            valid=not mistake,
            explanation=mistake,
        )
        self.turns, self._sight = (*self.turns, turn), None
        self._messages += self._exchange(calls, text)
        self._given[-1] += calls
        expected = self._expected[len(self._given) - 1]
        # A client that sends bare calls sends a message's calls one at a time.
        if not (calls and is_one_call(move) and len(self._given[-1]) < len(expected)):
            self._show_next_request()
        return turn

    def end(self) -> Rollout:
        self._rollout = self._rollout or self._record()
        return self._rollout

    def _show_next_request(self) -> None:
        self._answered = len(self._given) == len(self._expected)
        if not self._answered:
            self._given.append([])
            for message in self._unsaid:
                if message.tool_calls:
                    return
                # Every chat template knows `system`, and few know `developer`.
                role = "system" if message.role == "developer" else message.role
                self._messages.append(_message(role, message.content))

    def _mistake_in(self, calls: list[Call]) -> str:
        """Only what the agent could have known."""
        if strangers := [call.name for call in calls if call.name not in self._tools]:
            return f"There is no tool {strangers[0][:80]!r}. Choose from: {', '.join(self._tools)}."
        return "" if calls else f"No tool was called. Answer with calls, as {FORM}."

    def _exchange(self, calls: list[Call], text: str | None) -> list[Message]:
        """The agent's own answer. Chat APIs demand a result for each call."""
        if not calls:
            return [_message("assistant", text or "")]
        made = [
            {
                "id": f"call{len(self.turns):03}{number:02}",
                "type": "function",
                "function": {
                    "name": call.name,
                    "arguments": json.dumps(call.arguments, ensure_ascii=False),
                },
            }
            for number, call in enumerate(calls)
        ]
        return [
            _message("assistant", "", tool_calls=made),
            *(_message("tool", "received", tool_call_id=each["id"]) for each in made),
        ]

    def _record(self) -> Rollout:
        unasked: list[list[Call]] = [[]] * (len(self._expected) - len(self._given))
        scores = tuple(
            score
            for given, expected in zip(self._given + unasked, self._expected, strict=True)
            for score in score_calls(given, expected, self._tools)
        )
        exact = scores.count(EXACT)
        return Rollout(
            kind="tool_calls",
            case=self.task.key,
            split=self.task.split,
            seed=self._seed,
            goal=self.goal,
            budget=self._budget,
            turns=self.turns,
            success=exact == len(scores),
            ending="finished" if self._answered else "budget" if self.done else "stopped",
            call_scores=scores,
            exact_calls=exact,
            seconds=time.monotonic() - self._started,
        )


def _message(role: str, text: str, **more: object) -> Message:
    return {"role": role, "content": [{"type": "text", "text": text}], **more}
