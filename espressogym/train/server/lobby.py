"""Keeps the sessions of HTTP clients from one request to the next."""

import threading
import uuid
from http import HTTPStatus

from espressogym.train.server.house import House
from espressogym.train.server.session import Session
from espressogym.train.server.wire import Observation, Refusal, Reset

# Of the sessions whose episode is over, whose state can still be read.
_REMEMBERED = 4096


class Lobby:
    """A request without an id goes to the last episode that was started without one."""

    def __init__(self, house: House) -> None:
        self._house = house
        self._sessions: dict[str, Session] = {}
        self._unnamed = Session(house)
        # Whether its client has since used the id that it was given.
        self._claimed = False
        self._lock = threading.Lock()

    def reset(self, asked: Reset) -> tuple[Session, Observation]:
        task, options = self._house.choose(asked)
        name = asked.episode_id or uuid.uuid4().hex
        with self._lock:
            session = self._sessions.pop(name, None) or Session(self._house)
            self._sessions[name] = session
            self._forget_the_oldest()
            previous = self._unnamed
            if asked.episode_id:
                self._claim(session)
            else:
                previous.spare = not self._claimed
                self._unnamed, self._claimed = session, False
        if not asked.episode_id and previous.spare and previous.state.step_count:
            previous.give_way()
        return session, session.start(task, options, asked.model_copy(update={"episode_id": name}))

    def find(self, name: str | None) -> Session:
        with self._lock:
            if name is None:
                return self._unnamed
            if name not in self._sessions:
                raise Refusal(
                    HTTPStatus.NOT_FOUND, f"There is no episode {name!r}. Call /reset first."
                )
            self._claim(session := self._sessions[name])
            return session

    def _claim(self, session: Session) -> None:
        session.spare = False
        self._claimed |= session is self._unnamed

    def _forget_the_oldest(self) -> None:
        if len(self._sessions) > _REMEMBERED + self._house.capacity:
            running = self._house.holders
            del self._sessions[next(n for n, s in self._sessions.items() if s not in running)]
