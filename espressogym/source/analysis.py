"""One test, and all that is known of it without running it."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from espressogym.source.declarations import Class, Function, SourceFile
from espressogym.source.effects import Effect, Kind, Role, acts_then_checks
from espressogym.source.interpret.library import Interpreter
from espressogym.source.interpret.machine import ShapeKnown, TooComplexError
from espressogym.source.interpret.objects import Env, Instance, Trace
from espressogym.source.layout import Layout
from espressogym.source.splitting import split
from espressogym.source.steps import Step
from espressogym.source.symbols import Symbols
from espressogym.source.values import Expr
from espressogym.source.vocabulary.gestures import framework_of
from espressogym.spec.label import Position, TestRef

_FIXTURE_ANNOTATIONS = frozenset({"Before", "BeforeEach", "BeforeTest"})


@dataclass
class Run:
    """What the interpreter saw."""

    fixture: list[Effect] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    helpers: tuple[Function, ...] = ()
    trace: Trace = field(default_factory=dict)
    complete: bool = True


@dataclass(eq=False, repr=False)
class AnalysedTest:
    ref: TestRef
    file: SourceFile
    # None if the parser lost the test.
    function: Function | None
    symbols: Symbols
    # It, or a helper, names a UI test framework.
    reaches_ui: bool
    # Its source set and its annotations let it run on a device.
    can_run_on_device: bool
    layout: Layout

    def __repr__(self) -> str:
        return f"{self.ref.class_name}#{self.ref.method}"

    @cached_property
    def _shape(self) -> tuple[bool, bool]:
        may_act = self.reaches_ui and self.function and self.symbols.reach.may_act(self.function)
        effects = self._interpret(in_depth=False).effects if may_act else []
        return any(effect.kind is Kind.ACTION for effect in effects), acts_then_checks(effects)

    @property
    def ui(self) -> bool:
        """It acts on the UI as a user could."""
        return self._shape[0]

    @property
    def device(self) -> bool:
        return self.can_run_on_device and self.ui

    @property
    def strict(self) -> bool:
        """It can run on a device, and a check follows an action."""
        return self.can_run_on_device and self._shape[1]

    @property
    def is_benchmark(self) -> bool:
        return self.layout.is_benchmark(self.ref.path)

    @property
    def misparsed(self) -> bool:
        return self.function is None or self.function.misparsed

    @cached_property
    def runnable_class(self) -> Class | None:
        """Its own class or, if that is abstract, the first subclass that can run on a device."""
        owner = self.function.owner if self.function else None
        if not owner or "abstract" not in owner.modifiers:
            return owner
        return next(
            (c for c in self.symbols.subclasses(owner) if "abstract" not in c.modifiers), None
        )

    @cached_property
    def run(self) -> Run:
        return self._interpret(in_depth=True)

    @property
    def helpers(self) -> tuple[Function, ...]:
        """The test code that it runs, fixtures too."""
        return self.run.helpers

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        if not self.function or not self.run.complete:
            return ()
        return split(self.function, self.run.trace, self.run.effects)

    @property
    def framework(self) -> str:
        """What most of its actions go through. Kakao and Barista count as Espresso."""
        actions = (effect for effect in self.run.effects if effect.kind is Kind.ACTION)
        used = Counter(map(framework_of, actions))
        return used.most_common(1)[0][0] if used else "espresso"

    @property
    def marked(self) -> bool:
        return any(step.role is Role.MARKER for step in self.steps)

    def step_at(self, position: Position) -> Step | None:
        """A helper that is called twice has two steps at one position. The last is meant."""
        on_line = [step for step in self.steps if step.line == position.line]
        column = position.column
        if column is None:
            column = min((step.position.column or 0 for step in on_line), default=0)
        return next((step for step in reversed(on_line) if step.position.column == column), None)

    def _interpret(self, *, in_depth: bool) -> Run:
        function, run = self.function, Run()
        if not function or not function.owner or not function.body:
            return run
        owner = function.owner
        machine = Interpreter(self.symbols, in_depth=in_depth)
        running = (in_depth and self.runnable_class) or owner
        machine.test = this = Instance("object", owner.name, declaration=running)
        imports = (n for c in self.symbols.lineage(running) for n in c.file.imports.values())
        machine.retries_checks = in_depth and any("kaspresso.testcases" in n for n in imports)
        env = Env(self.file, owner, function, receivers=(this,))
        env.trace = run.trace if in_depth else None
        try:
            for fixture in self._fixtures(running) if in_depth else ():
                machine.inline(fixture, Expr("call", fixture.name), this, discarded=True)
            run.fixture, machine.effects = machine.effects, []
            machine.bind(function, Expr("call", function.name), env)
            machine.run(function.body, env, discarded=True)
        except ShapeKnown:
            pass
        except (TooComplexError, RecursionError):
            run.complete = False
        run.effects, run.helpers = machine.effects, tuple(machine.helpers)
        return run

    def _fixtures(self, owner: Class) -> list[Function]:
        by_name = {
            function.name: function
            for level in reversed(self.symbols.lineage(owner))
            for overloads in level.functions.values()
            for function in overloads
            if function.name == "setUp" or not _FIXTURE_ANNOTATIONS.isdisjoint(function.annotations)
        }
        return list(by_name.values())
