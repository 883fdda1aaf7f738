"""Recognises the actions and checks of test frameworks."""

import re

from espressogym.source.effects import Kind, Verb
from espressogym.source.interpret import kappuccino
from espressogym.source.interpret.calls import Calls
from espressogym.source.interpret.objects import Closure, Env, Instance, Named, unknown
from espressogym.source.values import Expr
from espressogym.source.vocabulary import calls as known
from espressogym.source.vocabulary import gestures
from espressogym.source.vocabulary.gestures import verb_of

_MARKERS = ("start", "checkpoint", "invariant")


class Frameworks(Calls):
    def framework_call(self, call: Expr, env: Env, discarded: bool) -> Expr | None:
        """None unless it is an action, a check or a marker."""
        name = call.name
        subject = call.receiver or self._implicit_subject(env)
        if name in _MARKERS and _origin(call, env).startswith(("espressogym.", "Trainer.")):
            self.emit(Kind.MARKER, Verb.CALL, call)
            return call
        if ".kappuccino." in _origin(call, env) and self._kappuccino(call, subject):
            return call
        if name == "perform" and subject and call.args and call.args[0].kind != "lambda":
            return self._perform(call, subject)
        if name == "act" and subject and call.args and isinstance(call.args[0], Closure):
            self._view_action(self.invoke(call.args[0], (), None, discarded=False), subject)
            return subject
        if verb := verb_of(name):
            value = self._gesture(call, verb, subject, env, discarded)
            if value:
                return value
        return self._check(call, subject, env, discarded)

    def _kappuccino(self, call: Expr, subject: Expr | None) -> bool:
        views = call.args[-1] if call.args else None
        # Within another call's lambda, the same names are that builder's own.
        is_nested = subject is not None and subject.name == "builder"
        if is_nested or not isinstance(views, Closure) or not kappuccino.is_known(call.name):
            return False
        self.invoke(views, (), unknown("builder"), discarded=False)
        for effect in kappuccino.effects_of(call):
            self.emit(effect.kind, effect.verb, effect.call, effect.target, typed=effect.typed)
        return True

    def _implicit_subject(self, env: Env) -> Expr | None:
        receiver = env.receivers[0] if env.receivers else None
        return None if isinstance(receiver, Instance) and not self.is_kakao(receiver) else receiver

    def is_kakao(self, value: Expr) -> bool:
        for link in value.chain():
            if isinstance(link, Instance):
                return any(map(gestures.KAKAO.match, self._library_supertypes(link)))
            if link.kind != "name" and gestures.KAKAO.match(link.type or link.name):
                return link.name[0].isupper() or bool(link.type)
        return False

    def _library_supertypes(self, instance: Instance) -> frozenset[str]:
        own = {level.name for level in self.symbols.lineage(instance.declaration)}
        return self.symbols.type_names(instance.declaration) - own

    def _perform(self, call: Expr, subject: Expr) -> Expr:
        if self.view_actions and len(call.args) == 2 and call.args[0].type == "UiController":
            self._view_action(subject, call.args[1])
        else:
            for action in call.args:
                self._view_action(action, subject)
        return subject

    def _view_action(self, action: Expr, target: Expr) -> None:
        name = action.name
        if isinstance(action, Instance):
            self._custom_view_action(action, target)
        elif name in known.LISTS or name == "either":
            for each in action.args:
                self._view_action(each, target)
        elif gestures.WRAPPING.match(name) and action.args:
            inner = action.args[0 if name == "repeatedlyUntil" else -1]
            is_item = name.startswith("actionOn")
            self._view_action(
                inner, Expr("call", name, action.args[:-1], target) if is_item else target
            )
        elif name == "atPosition" and action.receiver:
            self._view_action(action.receiver, target)
        elif verb := verb_of(name):
            self._act(verb, action, target)
        elif known.ROTATION.match(name):
            self.emit(Kind.CHANGE, Verb.ROTATE, action, target)
        elif known.IDLES.match(name) or name.startswith(("script", "get", "transform", "cast")):
            self.emit(Kind.WAIT, Verb.IDLE, action, target)
        else:
            self._act(Verb.GESTURE, action, target)

    def _custom_view_action(self, action: Instance, target: Expr) -> None:
        controller = Expr("unknown", "uiController", type="UiController")
        call = Expr("call", "perform", (controller, Expr("call", "view", receiver=target)))
        function = self.choose(self.symbols.in_class(action.declaration, "perform"), call)
        if not function or not function.body:
            # It inherits its gesture from a library's action, or delegates to one.
            delegated = re.findall(r"\bby (?:\w+\.)?(\w+)\(", action.declaration.text)
            held = [value.name for value in action.fields.values()]
            names = [*sorted(self.symbols.type_names(action.declaration)), *delegated, *held]
            self._act(next(filter(None, map(verb_of, names)), Verb.GESTURE), action, target)
            return
        first = len(self.effects)
        self.view_actions += 1
        self.inline(function, call, action, discarded=True)
        self.view_actions -= 1
        inner = self.effects[first:]
        if any(effect.kind is Kind.ACTION for effect in inner):
            # The rest is how the gesture is carried out.
            self.effects[first:] = [effect for effect in inner if effect.kind is Kind.ACTION]
            for effect in self.effects[first:]:
                is_anonymous = effect.target is None or effect.target.name in (
                    "view",
                    "uiController",
                )
                effect.target = target if is_anonymous else effect.target
        elif not inner:
            self.emit(Kind.WAIT, Verb.IDLE, action, target)

    def _act(self, verb: Verb, call: Expr, target: Expr | None) -> None:
        typed = call.args[-1] if verb in (Verb.TYPE, Verb.REPLACE) and call.args else None
        self.emit(Kind.ACTION, verb, call, target, typed=typed)

    def _gesture(
        self, call: Expr, verb: Verb, subject: Expr | None, env: Env, discarded: bool
    ) -> Expr | None:
        name, origin = call.name, _origin(call, env)
        if name.startswith("perform") and subject and _uses_compose(name, env):
            if call.args and isinstance(call.args[-1], Closure) and verb is Verb.GESTURE:
                self.invoke(call.args[-1], (), unknown("builder"), discarded=False)
                for gesture in [g for g in call.args[-1].args if verb_of(g.name)] or [call]:
                    self._act(verb_of(gesture.name) or verb, gesture, subject)
            else:
                self._act(verb, call, subject)
            return subject
        # A Kakao view's own `click()` hides an imported one.
        is_factory = "Actions" in origin and not (subject and discarded and self.is_kakao(subject))
        is_espresso = "Actions" not in origin and (not call.receiver or "Espresso" in origin)
        if (
            gestures.ESPRESSO_GLOBAL.match(name)
            and is_espresso
            and (discarded or "Espresso" in origin)
        ):
            self._act(verb, call, None)
        elif gestures.DIRECT_ORIGIN.search(origin):
            if known.IDLES.match(name):
                return None
            self._act(verb, call, None)
        elif self.view_actions and gestures.INSIDE_VIEW_ACTION.match(name):
            self._act(verb, call, subject)
        elif subject and not is_factory and self._takes_gestures(subject, call, discarded):
            is_tool = _is_a(subject, "Solo") or subject.type == "UiDevice"
            self._act(verb, call, None if is_tool else subject)
        else:
            return None
        return call

    def _takes_gestures(self, subject: Expr, call: Expr, discarded: bool) -> bool:
        name = call.name
        if subject.name == "builder" or name == "check" or known.IDLES.match(name):
            return False
        if _is_a(subject, "Solo") or (self.is_kakao(subject) and (discarded or call.receiver)):
            return True
        if any(gestures.AUTOMATOR.search(link.type or link.name) for link in subject.chain()):
            return not name.startswith("setChecked")
        if (
            subject.name == "wait"
            and subject.args
            and subject.args[0].name.startswith("findObject")
        ):
            return True
        is_value = not isinstance(subject, Named | Instance)
        return bool(is_value and discarded and gestures.UNMISTAKABLE.match(name))

    def _check(self, call: Expr, subject: Expr | None, env: Env, discarded: bool) -> Expr | None:
        name, receiver = call.name, call.receiver
        if known.SHOULD_CHECK.match(name) and (discarded or call.args):
            self._evaluate_condition(call)
            self.emit(Kind.CHECK, Verb.STATE, call)
            return receiver or call
        if isinstance(receiver, Instance) and not self._library_supertypes(receiver):
            # A method of test code that was not found. Its name proves nothing.
            return None
        # `server.fail()` and `signature.verify()` are the app's own.
        is_static = not receiver or isinstance(receiver, Named)
        if name in known.FLUENT_ASSERTIONS and len(call.args) < 2:
            return call
        if name == "check" and subject and call.args and _may_be_assertion(call.args[0]):
            self.emit(Kind.CHECK, Verb.VIEW, call.args[0], subject)
            return subject
        if name in known.INTENT_CHECKS:
            self.emit(Kind.CHECK, Verb.INTENT, call)
        elif known.MOCK_CHECK.match(name) and (is_static or _orders_mocks(call)):
            if "exactly" in call.keywords and str(call.argument("exactly", 0)) == "0":
                call.name = "verifyNoCall"
            self.emit(Kind.CHECK, Verb.MOCK, call)
            # The call that follows names what is verified, and does nothing itself.
            return Expr("call", name, call.args, unknown("builder"))
        elif known.THROWING_WAIT.match(name) and (name.startswith("wait") or _awaits(call)):
            self._evaluate_condition(call)
            self.emit(Kind.CHECK, Verb.VIEW, call, waits=True)
        elif name == "assert" and subject and (receiver or _is_node(subject)):
            self.emit(Kind.CHECK, Verb.VIEW, call, subject)
            return subject
        elif (known.STATE_CHECK.match(name) and (is_static or name != "fail")) or (
            name == "check" and not receiver
        ):
            if name.startswith(("assertThrows", "assertFails")):
                self._evaluate_condition(call)
            self.emit(Kind.CHECK, Verb.STATE, call)
        elif name.startswith("assert"):
            target = None if isinstance(subject, Named) else subject
            self.emit(Kind.CHECK, Verb.VIEW, call, target)
            return target or call
        elif receiver and _is_fluent_assertion(receiver):
            if not discarded and not known.FLUENT_PREDICATE.match(name):
                return call
            self.emit(Kind.CHECK, Verb.STATE, call)
        elif subject and discarded and known.KAKAO_CHECK.match(name) and self.is_kakao(subject):
            self.emit(Kind.CHECK, Verb.VIEW, call, subject)
        else:
            return None
        return call

    def _evaluate_condition(self, call: Expr) -> None:
        for argument in call.args:
            if isinstance(argument, Closure):
                self.invoke(argument, (), None, discarded=False)


def _origin(call: Expr, env: Env) -> str:
    """The qualified name that the file's imports give the call, or "" if they give none."""
    if isinstance(call.receiver, Named):
        return f"{call.receiver.qualified}.{call.name}"
    if call.receiver:
        return ""
    barista = (w for w in env.file.wildcards if "barista.interaction" in w)
    return env.file.imports.get(call.name) or next(barista, "")


def _uses_compose(name: str, env: Env) -> bool:
    """`performClick` is also a method of View."""
    imported = env.file.imports.get(name, "")
    return "ui.test" in imported or any("ui.test" in w for w in env.file.wildcards)


def _is_a(value: Expr, type_name: str) -> bool:
    return type_name in (value.type, value.name)


def _may_be_assertion(value: Expr) -> bool:
    """Rather than the id in `radioGroup.check(id)`, or the condition in Kotlin's `check`."""
    is_operation = value.kind == "call" and not value.name[0].isalpha()
    return value.kind != "literal" and "R.id." not in value.name and not is_operation


def _orders_mocks(call: Expr) -> bool:
    return any("order" in (link.type or link.name).lower() for link in call.chain())


def _is_node(value: Expr) -> bool:
    return value.name.startswith("on") or "Semantics" in (value.type or "")


def _awaits(call: Expr) -> bool:
    return any(link.name.lower().startswith("await") for link in call.chain())


def _is_fluent_assertion(value: Expr) -> bool:
    return any(link.name in known.FLUENT_ASSERTIONS for link in value.chain())
