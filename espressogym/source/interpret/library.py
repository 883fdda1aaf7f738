"""Gives meaning to calls that leave test code, and runs the lambdas handed to them."""

from espressogym.source.effects import Kind, Verb
from espressogym.source.interpret.frameworks import Frameworks
from espressogym.source.interpret.objects import Closure, Env, Instance, unknown
from espressogym.source.values import Expr, literal
from espressogym.source.vocabulary import calls as known

_RECEIVER_SCOPES = ("apply", "run", "with", "invoke", "perform")
_SAME_VALUE = ("requireNotNull", "checkNotNull", "requireNonNull")
_CALLBACKS = ("run", "call", "perform", "evaluate")


class Interpreter(Frameworks):
    def library(
        self, call: Expr, env: Env, discarded: bool, type_argument: str | None = None
    ) -> Expr:
        if value := _folded(call) or self.framework_call(call, env, discarded):
            return value
        name = call.name
        if known.LIFECYCLE.match(name) and not (name == "launch" and _closures(call)):
            self.emit(Kind.CHANGE, Verb.LIFECYCLE, call)
            return call
        first = len(self.effects)
        if call.args and (value := self._run_arguments(call, env, discarded, type_argument)):
            return value
        if name in known.SLEEPS:
            self.emit(Kind.WAIT, Verb.SLEEP, call)
        elif name in known.DRAINS:
            self.emit(Kind.WAIT, Verb.DRAIN, call)
        elif known.IDLES.match(name):
            self.emit(Kind.WAIT, Verb.IDLE, call, waits=bool(known.TIMED_WAIT.match(name)))
        elif (
            (discarded or (call.receiver and known.MUTATING.match(name)))
            and first == len(self.effects)
            and not _is_harmless(call, env)
        ):
            self.emit(Kind.CHANGE, Verb.ROTATE if known.ROTATION.match(name) else Verb.CALL, call)
        return call

    def _run_arguments(
        self, call: Expr, env: Env, discarded: bool, type_argument: str | None
    ) -> Expr | None:
        """The call's value, if it is there only to run its lambda."""
        name = call.name
        if known.DEFERRING.match(name):
            return None
        for argument in call.args:
            if isinstance(argument, Instance):
                self._run_callback(argument, call, env)
        closures = _closures(call)
        if not closures:
            return None
        closure = closures[-1]
        subject = call.args[0] if name == "with" else call.receiver
        if subject and subject.name == "kotlin":
            subject = None
        if name in _RECEIVER_SCOPES:
            value = self.invoke(closure, (), subject, discarded or name not in ("run", "with"))
            return value if name in ("run", "with") else subject or (env.receivers or (call,))[0]
        if name in ("let", "also", "use", "takeIf") and subject:
            if subject.kind == "literal" and subject.value is None:
                return subject
            value = self.invoke(closure, (subject,), None, discarded or name == "also")
            if name == "use":
                self.close(subject)
            return value if name in ("let", "use") else subject
        if name in known.LOOPING:
            index = (unknown("index"),) if name.endswith("Indexed") else ()
            items = _repetitions(call.args[0]) if name == "repeat" else subject
            self.for_each(
                items,
                closure.code,
                lambda item: self.invoke(closure, (*index, item), None, discarded),
            )
            return call
        if name == "lazy":
            return self.invoke(closure, (), None, discarded=False)
        receiver = self._lambda_receiver(call, env, type_argument)
        retries, swallows = name in known.RETRYING, name == "runCatching"
        self.retrying += retries
        self.swallowing += swallows
        discarded = discarded or isinstance(receiver, Instance)
        for each in closures:
            self.invoke(each, (Expr("call", "it", receiver=call),), receiver, discarded)
        self.retrying -= retries
        self.swallowing -= swallows
        if isinstance(receiver, Instance):
            return receiver
        return None if known.IDLES.match(name) else call

    def _lambda_receiver(self, call: Expr, env: Env, type_argument: str | None) -> Expr | None:
        declared = self.symbols.find_class(env.file, env.owner, type_argument or "?")
        if declared and self.is_kakao(screen := self.construct(declared, ())):
            screen.receiver = call if call.receiver else None
            return screen
        if call.name == "withElement" and env.receivers:
            return Expr("call", call.name, call.args[:-1], call.receiver or env.receivers[0])
        if call.name[0].isupper() or call.name.startswith(("child", "with", "inRoot")):
            # Within a builder, `isDisplayed()` is a matcher rather than a check.
            return unknown("builder")
        return None

    def _run_callback(self, callback: Instance, call: Expr, env: Env) -> None:
        if call.name == "scenario":
            steps = self.read_field(callback, "steps")
            if isinstance(steps, Closure):
                self.invoke(steps, (), None, discarded=True)
        elif callback.enclosing and call.name.startswith(("run", "on", "post")):
            for name in _CALLBACKS:
                for function in callback.declaration.functions.get(name, ()):
                    self.inline(function, Expr("call", name), callback, discarded=True)


def _closures(call: Expr) -> list[Closure]:
    return [argument for argument in call.args if isinstance(argument, Closure)]


def _repetitions(count: Expr) -> Expr | None:
    if isinstance(count.value, int) and count.value < 100:
        return Expr("call", "listOf", tuple(map(literal, range(count.value))))
    return None


def _folded(call: Expr) -> Expr | None:
    name, receiver = call.name, call.receiver
    if name in _SAME_VALUE and call.args:
        return call.args[0]
    if name == "valueOf" and len(call.args) == 1:
        name, receiver = "toString", call.args[0]
    if receiver is None:
        return None
    if name == "get" and receiver.name in known.LISTS and call.args:
        index = call.args[0].value
        if isinstance(index, int) and 0 <= index < len(receiver.args):
            item = receiver.args[index]
            # A one-item array is how Java gets a result out of a callback.
            return item if item.text or item.kind != "literal" else None
    if name == "toString" and receiver.kind == "literal":
        return literal(receiver.text if receiver.text is not None else str(receiver))
    return None


def _is_harmless(call: Expr, env: Env) -> bool:
    if known.HARMLESS.match(call.name):
        return True
    *_, root = call.chain()
    if root is call and env.receivers and not isinstance(env.receivers[0], Instance):
        *_, root = env.receivers[0].chain()
    if root.name == "builder" or known.OWN_VALUES.match(root.type or root.name):
        return True
    logger = call.receiver if call.receiver and len(call.name) == 1 else root
    if logger is not call and known.BOOKKEEPERS.search(logger.variable or logger.name):
        return True
    # Filling in an object that was just made from constants.
    links = (call.receiver or (env.receivers or (call,))[0]).chain()
    is_new = root.kind == "call" and root.name[0].isupper() and not root.variable
    is_new = is_new and all(argument.kind in ("literal", "name") for argument in root.args)
    is_builder = any(link.name.endswith(("Builder", "Options")) for link in links)
    return call.name.startswith(("set", "put", "add")) and (is_new or is_builder)
