"""Spaces for actions and for text in any script, both of which work in vector environments."""

import multiprocessing
from collections.abc import Sequence
from typing import Any, get_args

from gymnasium import spaces
from gymnasium.vector import utils

from espressogym.control.actions import Action, Direction, InvalidAction
from espressogym.train.playing import Move

_SAMPLED_ELEMENTS = 16
_MOST_BYTES_IN_A_CHARACTER = 4


class Moves(spaces.Space[Move]):
    """Actions, their JSON objects, and replies of text. A batch is a list of them."""

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: Any = None, probability: Any = None) -> Move:
        """Always well formed. It does not know the screen, which may lack its element."""
        if mask is not None or probability is not None:
            raise ValueError('Moves takes no mask. Choose from info["screen"].valid_actions().')
        random = self.np_random
        moves: list[dict[str, Any]] = [
            *({"kind": "tap", "element": index} for index in range(_SAMPLED_ELEMENTS)),
            *({"kind": "scroll", "direction": way} for way in get_args(Direction)),
            {"kind": "long_press", "element": int(random.integers(_SAMPLED_ELEMENTS))},
            {"kind": "type", "text": str(random.integers(1000))},
            {"kind": "back"},
            {"kind": "finish"},
        ]
        return moves[random.integers(len(moves))]

    def contains(self, x: Any) -> bool:
        try:
            return isinstance(x, str) or bool(Action.of(x))
        except InvalidAction:
            return False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Moves)

    def __repr__(self) -> str:
        return "Moves()"


class UnicodeText(spaces.Text):
    """Gymnasium's own Text takes only listed characters, and goes stale in shared memory."""

    def __init__(self, max_length: int) -> None:
        super().__init__(max_length, min_length=0)

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    def __repr__(self) -> str:
        return f"UnicodeText({self.max_length})"


class _SharedTexts:
    """An async vector environment asks for its batch once, and expects it to follow the memory."""

    def __init__(self, buffers: Sequence[Any]) -> None:
        self._buffers = buffers

    def __len__(self) -> int:
        return len(self._buffers)

    def __getitem__(self, index: int) -> str:
        return bytes(self._buffers[index].value).decode(errors="surrogatepass")

    def __deepcopy__(self, _: object) -> tuple[str, ...]:
        return tuple(self[index] for index in range(len(self)))


@utils.create_shared_memory.register(UnicodeText)
def _create(space: UnicodeText, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return [ctx.RawArray("c", space.max_length * _MOST_BYTES_IN_A_CHARACTER) for _ in range(n)]


@utils.read_from_shared_memory.register(UnicodeText)
def _read(space: UnicodeText, buffers: Any, n: int = 1) -> Any:
    return _SharedTexts(buffers)


@utils.write_to_shared_memory.register(UnicodeText)
def _write(space: UnicodeText, index: int, text: str, buffers: Any) -> None:
    buffers[index].value = text.encode(errors="surrogatepass")
