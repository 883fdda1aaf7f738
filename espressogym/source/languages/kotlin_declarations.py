"""Kotlin's imports, classes, functions and properties."""

import re

from tree_sitter import Node as TreeNode

from espressogym.source import syntax
from espressogym.source.declarations import (
    Annotations,
    Class,
    Function,
    Parameter,
    Property,
    Scope,
    Signature,
    type_name,
)
from espressogym.source.languages.kotlin_bodies import TYPES, KotlinBodies
from espressogym.source.languages.kotlin_mask import ARGUMENTS
from espressogym.source.languages.kotlin_parser import parse_kotlin
from espressogym.source.languages.lowering import child_of_type, parts

_ANNOTATION = re.compile(rb"@(?:\w+:)?(?:\w+\.)*(\w+)")
_CLASSES = ("class_declaration", "object_declaration", "companion_object", "enum_entry")


class KotlinReader(KotlinBodies):
    def read_declarations(self) -> None:
        root, self._parsed_alone = parse_kotlin(self.source)
        self._read_members(root, self.file, None)

    def has_error(self, node: TreeNode) -> bool:
        return node.has_error or self._alone(node) is not None

    def body(self, node: TreeNode) -> syntax.Block | None:
        root = self._alone(node)
        if root is None:
            return super().body(node)
        function = child_of_type(root, "function_declaration")
        return super().body(function) if function else self.block(root)

    def _alone(self, node: TreeNode) -> TreeNode | None:
        if node.type != "function_declaration":
            return None
        keyword = next(child.start_byte for child in node.children if child.type == "fun")
        root = self._parsed_alone.get(keyword)
        return None if root and root == node.parent else root

    def _read_members(self, parent: TreeNode, scope: Scope, owner: Class | None) -> None:
        for node in parent.named_children:
            kind = node.type
            if kind == "import":
                self._read_import(self.text(node))
            elif kind == "function_declaration":
                function = self.function(node, owner)
                scope.functions.setdefault(function.name, []).append(function)
            elif kind == "property_declaration":
                self._read_property(node, scope, owner)
            elif kind in _CLASSES:
                name = child_of_type(node, "identifier")
                declared = self.declared_class(
                    node, owner, self.name(name) if name else "Companion"
                )
                scope.classes[declared.name] = declared
                if owner and kind == "companion_object":
                    owner.companion = declared
            elif kind == "package_header":
                self.file.package = self.text(parts(node)[0]).replace("`", "")
            elif kind == "secondary_constructor" and owner:
                owner.constructors.append(self.function(node, owner))
            elif kind == "anonymous_initializer" and owner:
                owner.initializers.append(self.function(node, owner))
            elif kind == "ERROR":
                self._read_members(node, scope, owner)

    def _read_import(self, text: str) -> None:
        _, qualified, *alias = [*text.replace("`", "").replace(";", "").split(), ""]
        if qualified.endswith(".*"):
            self.file.wildcards.append(qualified[:-2])
        else:
            name = alias[1] if alias[:1] == ["as"] else qualified.rpartition(".")[2]
            self.file.imports[name] = qualified

    def _read_modifiers(self, node: TreeNode) -> tuple[Annotations, frozenset[str]]:
        annotations, modifiers = {}, []
        first = node.child(0)
        for child in first.named_children if first and first.type == "modifiers" else ():
            if found := _ANNOTATION.match(self.source, child.start_byte):
                arguments = ARGUMENTS.match(self.source, found.end())
                text = arguments[0][1:-1].decode(errors="replace") if arguments else ""
                annotations[found[1].decode()] = text
            else:
                modifiers.append(self.text(child))
        return annotations, frozenset(modifiers)

    def function(self, node: TreeNode, owner: Class | None) -> Function:
        named = node.child_by_field_name("name")
        span = (named.start_byte, named.end_byte) if named else (node.start_byte,) * 2
        name = self.name(named) if named else ""
        return Function(name, self.file, owner, node, *self._read_modifiers(node), *span)

    def _read_property(self, node: TreeNode, scope: Scope, owner: Class | None) -> None:
        if variable := child_of_type(node, "variable_declaration"):
            (name,), declared = self.variable(variable)
            has_getter = child_of_type(node, "getter") is not None
            scope.properties[name] = Property(
                name, self.file, owner, node, *self._read_modifiers(node), declared, has_getter
            )

    def declared_class(self, node: TreeNode, owner: Class | None, name: str) -> Class:
        declared = Class(name, self.file, owner, node, *self._read_modifiers(node))
        declared.is_singleton = node.type not in ("class_declaration", "object_literal")
        if owner and node.type == "enum_entry":
            declared.supertypes.append(owner.name)
        for child in node.children:
            kind = child.type
            if kind == "delegation_specifiers":
                names = (type_name(self.text(specifier)) for specifier in parts(child))
                declared.supertypes += filter(None, names)
            elif kind == "primary_constructor":
                declared.constructors.append(self.function(child, declared))
            elif kind == "interface":
                declared.modifiers |= {"abstract"}
            elif kind in ("class_body", "enum_class_body"):
                self._read_members(child, declared, declared)
        return declared

    def super_arguments(self, node: TreeNode) -> list[syntax.Node]:
        specifiers = child_of_type(node, "delegation_specifiers")
        calls = [child_of_type(s, "constructor_invocation") for s in parts(specifiers or node)]
        for call in (node, *filter(None, calls)):
            if arguments := child_of_type(call, "value_arguments"):
                return self.arguments(arguments)[0]
        return []

    def signature(self, node: TreeNode) -> Signature:
        signature, seen_parameters = Signature([]), False
        for child in parts(node):
            if child.type in ("function_value_parameters", "class_parameters"):
                signature.parameters, seen_parameters = self._parameters(child), True
            elif child.type in TYPES and seen_parameters:
                signature.returns = type_name(self.text(child))
            elif child.type in TYPES:
                signature.receiver = type_name(self.text(child)) or "Function"
        return signature

    def _parameters(self, node: TreeNode) -> list[Parameter]:
        parameters: list[Parameter] = []
        vararg = False
        for child in parts(node):
            if child.type == "parameter_modifiers":
                vararg = "vararg" in self.text(child)
            elif child.type in ("parameter", "class_parameter"):
                parameters.append(self._parameter(child, vararg))
                vararg = False
            elif parameters:
                parameters[-1].default = self.lower(child)
        return parameters

    def _parameter(self, node: TreeNode, vararg: bool) -> Parameter:
        name, declared = child_of_type(node, "identifier"), child_of_type(node, *TYPES)
        tokens = {child.type for child in node.children}
        return Parameter(
            self.name(name or node),
            self.text(declared) if declared else "",
            self.lower(parts(node)[-1]) if "=" in tokens else None,
            vararg or "vararg" in self._read_modifiers(node)[1],
            is_property=bool(tokens & {"val", "var"}),
        )
