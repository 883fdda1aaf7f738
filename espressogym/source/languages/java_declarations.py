"""Java's imports, classes, methods and fields."""

import tree_sitter
import tree_sitter_java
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
from espressogym.source.languages.java_bodies import JavaBodies
from espressogym.source.languages.lowering import child_of_type, parts

_LANGUAGE = tree_sitter.Language(tree_sitter_java.language())
_CLASSES = (
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "enum_constant",
)


def parse_java(source: bytes) -> tree_sitter.Tree:
    return tree_sitter.Parser(_LANGUAGE).parse(source)


class JavaReader(JavaBodies):
    def read_declarations(self) -> None:
        self._read_members(parse_java(self.source).root_node, self.file, None)

    def _read_members(self, parent: TreeNode, scope: Scope, owner: Class | None) -> None:
        for node in parent.named_children:
            kind = node.type
            name = node.child_by_field_name("name")
            if kind == "import_declaration":
                self._read_import(node)
            elif kind == "method_declaration" and name:
                function = self._function(node, name, owner)
                scope.functions.setdefault(function.name, []).append(function)
            elif kind in ("field_declaration", "constant_declaration"):
                self._read_fields(node, scope, owner)
            elif kind in _CLASSES and name:
                scope.classes[self.text(name)] = self.declared_class(node, owner, self.text(name))
            elif kind == "constructor_declaration" and name and owner:
                owner.constructors.append(self._function(node, name, owner))
            elif kind == "package_declaration":
                self.file.package = self.text(parts(node)[-1])
            elif kind in ("enum_body_declarations", "ERROR"):
                self._read_members(node, scope, owner)

    def _read_import(self, node: TreeNode) -> None:
        if name := child_of_type(node, "scoped_identifier", "identifier"):
            qualified = "".join(self.text(name).split())
            if child_of_type(node, "asterisk"):
                self.file.wildcards.append(qualified)
            else:
                self.file.imports[qualified.rpartition(".")[2]] = qualified

    def _read_modifiers(self, node: TreeNode) -> tuple[Annotations, frozenset[str]]:
        annotations, modifiers = {}, []
        first = node.child(0)
        for child in first.children if first and first.type == "modifiers" else ():
            if name := child.child_by_field_name("name"):
                arguments = child.child_by_field_name("arguments")
                text = self.text(arguments)[1:-1] if arguments else ""
                annotations[self.text(name).rpartition(".")[2]] = text
            else:
                modifiers.append(child.type)
        return annotations, frozenset(modifiers)

    def _function(self, node: TreeNode, name: TreeNode, owner: Class | None) -> Function:
        span = name.start_byte, name.end_byte
        return Function(self.text(name), self.file, owner, node, *self._read_modifiers(node), *span)

    def _type(self, node: TreeNode) -> str | None:
        declared = node.child_by_field_name("type")
        return type_name(self.text(declared)) if declared else None

    def _read_fields(self, node: TreeNode, scope: Scope, owner: Class | None) -> None:
        modifiers, declared = self._read_modifiers(node), self._type(node)
        for index, declarator in enumerate(node.children_by_field_name("declarator")):
            name = self.text(declarator.named_children[0])
            whole = declarator if index or node.type != "field_declaration" else node
            scope.properties[name] = Property(name, self.file, owner, whole, *modifiers, declared)

    def declared_class(self, node: TreeNode, owner: Class | None, name: str) -> Class:
        declared = Class(name, self.file, owner, node, *self._read_modifiers(node))
        if owner and node.type == "enum_constant":
            declared.is_singleton = True
            declared.supertypes.append(owner.name)
        elif node.type == "interface_declaration":
            declared.modifiers |= {"abstract"}
        elif created := self._type(node):
            declared.supertypes.append(created)
        for child in parts(node):
            if child.type in ("superclass", "super_interfaces", "extends_interfaces"):
                types = parts(child_of_type(child, "type_list") or child)
                declared.supertypes += filter(None, (type_name(self.text(t)) for t in types))
            elif child.type.endswith("_body"):
                self._read_members(child, declared, declared)
        return declared

    def super_arguments(self, node: TreeNode) -> list[syntax.Node]:
        return self.arguments(node) if node.child_by_field_name("arguments") else []

    def body(self, node: TreeNode) -> syntax.Block | None:
        found = node.child_by_field_name("body")
        return self.block(found) if found else None

    def signature(self, node: TreeNode) -> Signature:
        parameters = []
        for child in parts(node.child_by_field_name("parameters") or node):
            pieces = [piece for piece in parts(child) if piece.type != "modifiers"]
            if len(pieces) > 1:
                name, declared = self.text(pieces[1]), self.text(pieces[0])
                parameters.append(Parameter(name, declared, vararg=child.type.startswith("spread")))
        return Signature(parameters, returns=self._type(node))
