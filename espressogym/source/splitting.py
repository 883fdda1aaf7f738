"""Cuts a test into steps: at statements, at links of chains, and inside lambdas and helpers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from espressogym.source import syntax
from espressogym.source.declarations import Function, SourceFile
from espressogym.source.effects import Effect, Kind, Role, acts_then_checks, role_of
from espressogym.source.helper_frames import helper_frame
from espressogym.source.interpret.objects import Trace, Visit, first_visit
from espressogym.source.rebuild import polled_once, rebuilt
from espressogym.source.steps import PLAIN_OPENING, Frame, Step
from espressogym.source.vocabulary import calls as known
from espressogym.spec.label import Position

# Library scopes that only lend a receiver or a title.
_TRANSPARENT = known.names(
    "apply with also let invoke perform step onScreen onComposeScreen childAt firstChild lastChild"
)


@dataclass(frozen=True)
class _Place:
    trace: Trace
    frames: tuple[Frame, ...]
    statements: tuple[syntax.Statement, ...]
    marker_offset: int | None


def split(function: Function, trace: Trace, effects: Sequence[Effect]) -> tuple[Step, ...]:
    splitter = _Splitter(function, effects)
    if function.body:
        splitter.enter(Frame(function.body), _Place(trace, (), (), None))
    for index, step in enumerate(splitter.steps):
        step.index = index
    return tuple(splitter.steps)


class _Splitter:
    def __init__(self, function: Function, effects: Sequence[Effect]) -> None:
        self.function = function
        self.file: SourceFile = function.file
        self.effects = effects
        self.steps: list[Step] = []

    def enter(self, frame: Frame, outer: _Place) -> None:
        frames = (*outer.frames, frame)
        takes_markers = frame.block.braced and not any(each.is_helper for each in frames)
        for statement in frame.block.statements:
            offset = statement.start if takes_markers else outer.marker_offset
            self._statement(_Place(outer.trace, frames, (*outer.statements, statement), offset))

    def _statement(self, place: _Place) -> None:
        statement = place.statements[-1]
        node = statement.node
        visit = first_visit(place.trace, node)
        if visit and visit.first < visit.last:
            count = len(self.steps)
            if isinstance(node, syntax.Call):
                self._chain(node, place)
            elif acts_then_checks(self.effects[visit.first : visit.last]):
                self._compound(node, visit, place)
            if len(self.steps) > count:
                return
        source = self.file.text(statement.start, statement.end)
        span = (visit.first, visit.last) if visit else (0, 0)
        step = self._add(place, statement.start, *span, source)
        if isinstance(node, syntax.Declare) and visit:
            step.value = visit.value
            step.replay = self._redeclaration(node, place) if step.effects else None
        elif isinstance(node, syntax.Assign) and (assigned := first_visit(place.trace, node.value)):
            step.value = assigned.value

    def _redeclaration(self, node: syntax.Declare, place: _Place) -> str | None:
        """`val page = open()` as `val page = Page()`."""
        links = _links(node.value) if node.value else []
        visits = [visit for link in links if (visit := first_visit(place.trace, link))]
        if not links or len(visits) < len(links):
            return None
        value = self._receiver(links, visits, len(links) - 1, by_variable=False)
        ending = ";" if self.file.language == "java" else ""
        return value and self.file.text(node.start, links[-1].start) + value + ending

    def _add(self, place: _Place, offset: int, first: int, last: int, source: str) -> Step:
        position = Position(line=self.file.line(offset), column=self.file.column(offset))
        if self.file.language == "java" and source and not source.endswith((";", "}")):
            source += ";"
        effects = tuple(self.effects[first:last])
        step = Step(position, effects, place.frames, place.statements, source, place.marker_offset)
        whole = place.statements[-1]
        step.is_statement = source == self.file.text(whole.start, whole.end)
        self.steps.append(step)
        return step

    def _compound(self, node: syntax.Node, visit: Visit, place: _Place) -> None:
        """Opens a `try` or a branch that holds a task of its own."""
        if isinstance(node, syntax.Try):
            name, blocks = "use" if node.resources else "try", [node.body]
        elif isinstance(node, syntax.Branch):
            name, blocks = "if", list(dict.fromkeys(body for _, body in node.arms))
        elif isinstance(node, syntax.Block):
            name, blocks = "block", [node]
        else:
            return
        runs = [(block, run) for block in blocks if (run := first_visit(place.trace, block))]
        if not runs or not all(block.braced for block, _ in runs):
            return
        if visit.first < runs[0][1].first:
            self._add(place, node.start, visit.first, runs[0][1].first, "")
        for block, _ in runs:
            self.enter(Frame(block, name), place)
        if runs[-1][1].last < visit.last:
            self._add(place, node.end - 1, runs[-1][1].last, visit.last, "")

    def _chain(self, node: syntax.Call, place: _Place) -> None:
        links = _links(node)
        found = [first_visit(place.trace, link) for link in links]
        visits = [visit for visit in found if visit]
        if len(visits) < len(links) or self._helper(node, visits[-1], place):
            return
        count = len(self.steps)
        # Each piece runs from a link whose receiver can be rebuilt to the next such link.
        begin, receiver = 0, ""
        for index in range(len(links)):
            before = visits[begin - 1].last if begin else visits[0].first
            following = self._receiver(links, visits, index)
            is_last = visits[index].last == visits[-1].last
            if visits[index].last == before or not (following or is_last):
                continue
            end = len(links) - 1 if is_last else index
            at = _name_start(links[begin]) if begin else node.start
            start = links[begin - 1].end if begin else node.start
            piece = _Piece(place, at, start, receiver, before, visits[index].last)
            if not self._lambda(piece, links[index]):
                text = self.file.text(start, links[end].end)
                follows_link = len(self.steps) > count and self.steps[-1].frames == place.frames
                step = self._add(place, at, piece.first, piece.last, _joined(receiver, text))
                if not begin and is_last and not step.effects[-1].calls:
                    step.replay = polled_once(node, self.file)
                if follows_link:
                    step.continuation = text
            if is_last:
                return
            begin, receiver = index + 1, following or ""

    def _receiver(
        self, links: list[syntax.Node], visits: list[Visit], index: int, *, by_variable: bool = True
    ) -> str | None:
        """Source for the value of the chain after link `index`."""
        value = visits[index].value
        if [getattr(link, "name", "") for link in links[index + 1 : index + 2]] == ["withElement"]:
            # It starts again from the web view.
            value = next(link for link in value.chain() if link.name != "withElement")
        for link, visit in zip(links[: index + 1], visits, strict=False):
            if visit.value is value and visit.first == visit.last:
                return self.file.text(links[0].start, link.end)
        return (
            rebuilt(value, self.file, by_variable=by_variable) if value.kind == "object" else None
        )

    def _lambda(self, piece: "_Piece", link: syntax.Node) -> bool:
        """Splits a piece at the lambda that ends it, if that helps and is safe."""
        code = link.args[-1] if isinstance(link, syntax.Call) and link.args else None
        if not isinstance(link, syntax.Call) or not isinstance(code, syntax.Lambda):
            return False
        runs = piece.place.trace.get(code.body, [])
        if not runs or not code.body.braced:
            return False
        run = runs[0]
        inside = self.effects[run.first : run.last]
        before, after = self.effects[piece.first : run.first], self.effects[run.last : piece.last]
        if not inside:
            return False
        call = _joined(piece.receiver, self.file.text(piece.start, code.start))
        is_kotlin = self.file.language == "kotlin" and link.trailing
        has_parameters = bool(code.parameters) or _mentions_it(code)
        frame = Frame(code.body, link.name)
        if len(runs) > 1 or run.repeated or link.name in known.RETRYING:
            is_plain = not has_parameters and link.name not in known.LOOPING
            return is_plain and self._unwrap_retry(piece, link, runs)
        entry = ""
        if is_kotlin and _is_idle(after) and not run.optional:
            outer = first_visit(piece.place.trace, piece.place.frames[-1].block)
            is_helper = bool(outer and run.depth > outer.depth)
            robot = run.receiver and rebuilt(run.receiver, self.file)
            lends_receiver = bool(outer and run.receiver is not outer.receiver)
            if not before and (is_helper or lends_receiver or link.name in _TRANSPARENT):
                frame.opening = call + self.file.text(code.start, code.opening_end)
                if link.name == "step":
                    frame.opening = PLAIN_OPENING["kotlin"]
            elif lends_receiver and is_helper and not has_parameters and robot:
                frame.opening, entry = f"with({robot}) {{", call + "{}"
        frame.reenterable = bool(frame.opening)
        is_last = piece.last == piece.place.trace[piece.place.statements[-1].node][0].last
        if not frame.reenterable and not (acts_then_checks(inside) and is_last):
            return False
        if before:
            self._add(piece.place, piece.at, piece.first, run.first, entry)
        self.enter(frame, piece.place)
        if after and not frame.reenterable:
            self._add(piece.place, code.end - 1, run.last, piece.last, "")
        return True

    def _helper(self, node: syntax.Call, visit: Visit, place: _Place) -> bool:
        """Opens a helper that checks, if it cannot be polled as a whole."""
        effects = self.effects[visit.first : visit.last]
        checks = any(effect.kind is Kind.CHECK for effect in effects)
        if not visit.function or not visit.trace or not checks or role_of(effects) is Role.CHECK:
            return False
        frame = helper_frame(visit.function, node, self.function, place.trace, place.frames)
        if frame:
            self.enter(frame, replace(place, trace=visit.trace))
        return frame is not None

    def _unwrap_retry(self, piece: "_Piece", link: syntax.Call, runs: list[Visit]) -> bool:
        """`eventually { check() }` is polled as `check()`."""
        whole, code = piece.place.statements[-1], link.args[-1]
        assert isinstance(code, syntax.Lambda)
        inside = {index for run in runs for index in range(run.first, run.last)}
        own = [self.effects[i] for i in range(piece.first, piece.last) if i not in inside]
        outer = first_visit(piece.place.trace, piece.place.frames[-1].block)
        if (
            link is not whole.node
            or piece.receiver
            or (outer and runs[0].receiver is not outer.receiver)
            or role_of([self.effects[index] for index in sorted(inside)]) is not Role.CHECK
            or not all(effect.kind is Kind.WAIT or effect.call.name == "throw" for effect in own)
            or any(isinstance(node, syntax.Jump) for node in code.walk())
        ):
            return False
        source = self.file.text(whole.start, whole.end)
        step = self._add(piece.place, piece.at, piece.first, piece.last, source)
        step.replay = PLAIN_OPENING[self.file.language] + self.file.text(code.opening_end, code.end)
        return True


@dataclass(frozen=True)
class _Piece:
    """Some links of a chain."""

    place: _Place
    # Where its first name stands, and where its text begins.
    at: int
    start: int
    # Source for what the links before it gave.
    receiver: str
    # Its effects.
    first: int
    last: int


def _links(node: syntax.Node) -> list[syntax.Node]:
    """`a`, `a.b()` and `a.b().c()`."""
    links = [node]
    while isinstance(links[0], syntax.Call | syntax.Member) and links[0].receiver:
        links.insert(0, links[0].receiver)
    return links


def _joined(receiver: str, links: str) -> str:
    """An infix call keeps the space before its name."""
    return receiver + (links if receiver and links.lstrip()[:1].isalpha() else links.lstrip())


def _name_start(link: syntax.Node) -> int:
    return link.name_start if isinstance(link, syntax.Call) else link.end - 1


def _is_idle(effects: Sequence[Effect]) -> bool:
    return all(effect.kind is Kind.WAIT for effect in effects)


def _mentions_it(code: syntax.Lambda) -> bool:
    """Whether it uses its own implicit parameter."""
    pending: list[syntax.Node] = [code.body]
    while pending:
        node = pending.pop()
        if isinstance(node, syntax.Name) and node.name == "it":
            return True
        if not isinstance(node, syntax.Lambda):
            pending += node.children()
    return False
