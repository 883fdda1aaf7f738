"""Reads and writes variables, properties and constants."""

import re
from collections.abc import Sequence

from espressogym.source.declarations import Class, Declaration, Property, SourceFile
from espressogym.source.interpret.machine import Machine
from espressogym.source.interpret.objects import Env, Instance, Named, unknown
from espressogym.source.values import Expr
from espressogym.source.vocabulary.calls import names

_PACKAGE_ROOTS = names("android androidx com espressogym io java kotlin net org")
_CONSTANT_NAME = re.compile(r"[A-Z][A-Z0-9_]+$")


class Names(Machine):
    def read_name(self, name: str, env: Env) -> Expr:
        if holder := env.holding(name):
            return holder.variables[name]
        if name.startswith(("this", "super")) and name.partition("@")[0] in ("this", "super"):
            return self._this(name.partition("@")[2], env)
        for receiver in env.receivers:
            if isinstance(receiver, Instance) and (value := self.read_field(receiver, name)):
                return value
        if value := self._read_declared(self.visible(name, env), env):
            return value
        if name[0].islower() and name not in env.file.imports and env.receivers:
            receiver = env.receivers[0]
            if not isinstance(receiver, Instance) and name not in _PACKAGE_ROOTS:
                return Expr("call", name, receiver=receiver)
        return self._outside(name, env.file.imports.get(name, name), env.file)

    def visible(self, name: str, env: Env) -> list[Declaration]:
        """What `name` means without a receiver: in the enclosing classes, then in the file."""
        top_level = self.symbols.in_file(env.file, name)
        owner, found = env.owner, []
        while owner:
            found += self.symbols.statics(owner, name)
            owner = owner.owner
        return found + top_level if found else top_level

    def read_member(self, receiver: Expr, name: str, env: Env) -> Expr:
        if isinstance(receiver, Instance):
            if name == "INSTANCE":
                return receiver
            nested = self.symbols.in_class(receiver.declaration, name)
            value = self.read_field(receiver, name) or self._read_declared(nested, env)
        elif isinstance(receiver, Named) and receiver.declaration:
            value = self._read_declared(self.symbols.statics(receiver.declaration, name), env)
        else:
            value = None
        if value:
            return value
        if isinstance(receiver, Named) and (
            _is_package(receiver, env.file) or _is_static(receiver, name)
        ):
            dotted, qualified = f"{receiver.name}.{name}", f"{receiver.qualified}.{name}"
            if name[0].isupper() and receiver.name[0].islower():
                value = self._read_declared(self.symbols.qualified(env.file, dotted), env)
            return value or self._outside(dotted, qualified, env.file)
        for found in self.visible(name, env):
            if isinstance(found, Property) and found.has_getter and not found.owner:
                return self._initialize(found, (receiver,))
        return Expr("call", name, receiver=receiver)

    def read_field(self, instance: Instance, name: str) -> Expr | None:
        if name in instance.fields:
            if name in instance.writers and instance.writers[name] != self.calls[:1]:
                # It carries state from one step to another.
                instance.rebuildable = False
            return instance.fields[name]
        for found in self.symbols.in_class(instance.declaration, name):
            if isinstance(found, Property):
                if "static" in found.modifiers:
                    return self._read_global(found)
                # Stands in while an initializer reads the field itself.
                instance.fields[name] = unknown(name)
                value = self._initialize(found, (instance,), instance.enclosing)
                if found.has_getter:
                    del instance.fields[name]
                else:
                    self.write_field(instance, name, value)
                return value
        return None

    def write_field(self, instance: Instance, name: str, value: Expr) -> None:
        if instance is self.test and not any(
            "private" in found.modifiers and found.file is not instance.declaration.file
            for found in self.symbols.in_class(instance.declaration, name)
        ):
            held_by(value, name)
        instance.fields[name] = value

    def singleton(self, declared: Class) -> Instance:
        if declared not in self.singletons:
            self.singletons[declared] = Instance("object", declared.name, declaration=declared)
            known = len(self.effects)
            self.singletons[declared] = self.construct(declared, ())
            del self.effects[known:]
        return self.singletons[declared]

    def typed(self, value: Expr, name: str | None, file: SourceFile, owner: Class | None) -> Expr:
        """Lets a declared type say what an opaque value is."""
        if not name or value.kind not in ("call", "unknown"):
            return value
        if declared := self.symbols.find_class(file, owner, name):
            return Instance("object", declared.name, declaration=declared, variable=value.variable)
        value.type = value.type or name.rpartition(".")[2]
        return value

    def _this(self, label: str, env: Env) -> Expr:
        named = (r for r in env.receivers if isinstance(r, Instance) and self._is_a(r, label))
        return next(named, env.receivers[0] if env.receivers else unknown("this"))

    def _is_a(self, instance: Instance, type_name: str) -> bool:
        return bool(type_name) and type_name in self.symbols.type_names(instance.declaration)

    def _read_declared(self, found: Sequence[Declaration], env: Env) -> Expr | None:
        for one in found:
            if isinstance(one, Property):
                return self._read_global(one, env.receivers[:1])
            if isinstance(one, Class):
                if one.is_singleton:
                    return self.singleton(one)
                return Named("name", one.name, qualified=one.qualified_name, declaration=one)
        return None

    def _read_global(self, declared: Property, receivers: tuple[Expr, ...] = ()) -> Expr:
        if declared.owner and declared.owner.is_singleton:
            return self.read_field(self.singleton(declared.owner), declared.name) or unknown()
        if declared not in self.globals:
            self.globals[declared] = unknown(declared.name)
            value = self._initialize(declared, receivers if declared.has_getter else ())
            if declared.has_getter:
                del self.globals[declared]
                return value
            if self.test and declared.file is self.test.declaration.file:
                held_by(value, declared.name)
            self.globals[declared] = value
        return self.globals[declared]

    def _initialize(
        self, declared: Property, receivers: tuple[Expr, ...], enclosing: Env | None = None
    ) -> Expr:
        value = unknown(declared.name)
        if declared.initializer and declared not in self.stack:
            known, jump, has_acted = len(self.effects), self.jump, self.has_acted
            self.has_acted &= declared.has_getter
            receivers += enclosing.receivers if enclosing else ()
            env = Env(declared.file, declared.owner, None, enclosing, receivers)
            self.stack.append(declared)
            value = self.evaluate(declared.initializer, env)
            self.stack.pop()
            value, self.jump = env.returned[0] if env.returned else value, jump
            if not declared.has_getter:
                # They happened when its owner was made.
                del self.effects[known:]
                self.has_acted = has_acted
            if value.kind == "literal" and value.text is None and _is_mutable(declared):
                value = unknown(declared.name)
        return self.typed(value, declared.type, declared.file, declared.owner)

    def _outside(self, dotted: str, qualified: str, file: SourceFile) -> Expr:
        if self.in_depth and _CONSTANT_NAME.match(dotted.rpartition(".")[2]):
            declared = self.symbols.app_constant(file, dotted)
            if declared and not _is_mutable(declared):
                value = self._initialize(declared, ())
                if value.kind == "literal":
                    return value
        return Named("name", dotted, qualified=qualified)


def held_by(value: Expr, variable: str) -> None:
    if value.kind not in ("literal", "name") and not value.variable:
        value.variable = variable


def _is_package(named: Named, file: SourceFile) -> bool:
    """Rather than a property that a library's class hands down."""
    root = named.name.partition(".")[0]
    if not named.name.rpartition(".")[2][0].islower() or root in file.imports:
        return False
    known = (file.package, *file.imports.values())
    return root in _PACKAGE_ROOTS or any(name.startswith(f"{root}.") for name in known)


def _is_static(owner: Named, member: str) -> bool:
    """`Prefs.KEY` and `R.id.title` name something, whereas `Prefs.theme` reads state."""
    is_resource = any(name.endswith("R") for name in owner.name.split(".")[-2:])
    return member[0].isupper() or member in ("class", "java") or is_resource


def _is_mutable(declared: Property) -> bool:
    if declared.file.language == "java":
        return "final" not in declared.modifiers and declared.node.type == "field_declaration"
    return any(child.type == "var" for child in declared.node.children)
