"""Java's expressions and statements."""

import textwrap

from tree_sitter import Node as TreeNode

from espressogym.source import syntax
from espressogym.source.declarations import Class, type_name
from espressogym.source.languages.lowering import Lowering, child_of_type, parts, unescape

_CONSTANTS = {"true": True, "false": False, "null_literal": None}


class JavaBodies(Lowering):
    def declared_class(self, node: TreeNode, owner: Class | None, name: str) -> Class:
        raise NotImplementedError

    def arguments(self, node: TreeNode) -> list[syntax.Node]:
        return [self.lower(argument) for argument in parts(self.field(node, "arguments"))]

    def _lower_identifier(self, node: TreeNode) -> syntax.Node:
        return syntax.Name(node.start_byte, node.end_byte, self.text(node))

    _lower_this = _lower_super = _lower_type_identifier = _lower_identifier

    def _lower_true(self, node: TreeNode) -> syntax.Node:
        return syntax.Literal(node.start_byte, node.end_byte, _CONSTANTS[node.type])

    _lower_false = _lower_null_literal = _lower_true
    _lower_decimal_integer_literal = _lower_hex_integer_literal = Lowering.number
    _lower_decimal_floating_point_literal = _lower_octal_integer_literal = Lowering.number
    _lower_assignment_expression = Lowering.assignment
    _lower_constructor_body = Lowering._lower_block

    def _lower_string_literal(self, node: TreeNode) -> syntax.Node:
        text = self.text(node)
        if text.startswith('"""'):
            text = textwrap.dedent(text[3:-3].replace("\r\n", "\n").partition("\n")[2])
        else:
            text = text[1:-1]
        return syntax.Literal(node.start_byte, node.end_byte, unescape(text))

    def _lower_expression_statement(self, node: TreeNode) -> syntax.Node:
        return self.lower(parts(node)[-1])

    _lower_labeled_statement = _lower_expression_statement

    def _lower_field_access(self, node: TreeNode) -> syntax.Node:
        receiver, name = self.field(node, "object"), self.text(self.field(node, "field"))
        if name == "this":
            return syntax.Name(node.start_byte, node.end_byte, f"this@{self.text(receiver)}")
        return syntax.Member(node.start_byte, node.end_byte, self.lower(receiver), name)

    def _lower_class_literal(self, node: TreeNode) -> syntax.Node:
        start, end = node.start_byte, node.end_byte
        return syntax.Member(
            start, end, syntax.Name(start, end, self.text(parts(node)[0])), "class"
        )

    def _lower_method_invocation(self, node: TreeNode) -> syntax.Node:
        target, name = node.child_by_field_name("object"), self.field(node, "name")
        receiver = self.lower(target) if target else None
        args = self.arguments(node)
        return syntax.Call(
            node.start_byte, node.end_byte, receiver, self.text(name), name.start_byte, args
        )

    def _lower_explicit_constructor_invocation(self, node: TreeNode) -> syntax.Node:
        name, start = self.field(node, "constructor").type, node.start_byte
        return syntax.Call(start, node.end_byte, None, name, start, self.arguments(node))

    def _lower_object_creation_expression(self, node: TreeNode) -> syntax.Node:
        start, end = node.start_byte, node.end_byte
        if child_of_type(node, "class_body"):
            return syntax.AnonymousObject(start, end, self.declared_class(node, None, ""))
        name = type_name(self.text(self.field(node, "type"))) or ""
        return syntax.Call(start, end, None, name, start, self.arguments(node), constructs=True)

    def _lower_array_initializer(self, node: TreeNode) -> syntax.Node:
        start, items = node.start_byte, [self.lower(item) for item in parts(node)]
        return syntax.Call(start, node.end_byte, None, "arrayOf", start, items)

    def _lower_array_creation_expression(self, node: TreeNode) -> syntax.Node:
        return self._lower_array_initializer(node.child_by_field_name("value") or node)

    def _lower_array_access(self, node: TreeNode) -> syntax.Node:
        array, index = (self.lower(self.field(node, name)) for name in ("array", "index"))
        return syntax.Call(node.start_byte, node.end_byte, array, "get", array.end, [index])

    def _lower_method_reference(self, node: TreeNode) -> syntax.Node:
        receiver, name = self.lower(parts(node)[0]), self.text(node.children[-1])
        return syntax.Reference(node.start_byte, node.end_byte, receiver, name)

    def _lower_lambda_expression(self, node: TreeNode) -> syntax.Node:
        declared = self.field(node, "parameters")
        each = [declared] if declared.type == "identifier" else parts(declared)
        names = [self.text(one.child_by_field_name("name") or one) for one in each]
        body = self.block(self.field(node, "body"))
        return syntax.Lambda(node.start_byte, node.end_byte, names, body, body.start + 1)

    def _lower_cast_expression(self, node: TreeNode) -> syntax.Node:
        operand = self.lower(self.field(node, "value"))
        target = type_name(self.text(self.field(node, "type")))
        return syntax.Operation(node.start_byte, node.end_byte, "()", [operand], target)

    def _lower_unary_expression(self, node: TreeNode) -> syntax.Node:
        operator, operand = self.field(node, "operator").type, self.field(node, "operand")
        return syntax.Operation(node.start_byte, node.end_byte, operator, [self.lower(operand)])

    def _lower_update_expression(self, node: TreeNode) -> syntax.Node:
        return self.increment(node, self.lower(parts(node)[0]))

    def _lower_local_variable_declaration(self, node: TreeNode) -> syntax.Node:
        start, end = node.start_byte, node.end_byte
        written = type_name(self.text(self.field(node, "type")))
        declared = None if written == "var" else written
        each: list[syntax.Node] = []
        for declarator in node.children_by_field_name("declarator") or [node]:
            name = self.text(self.field(declarator, "name"))
            each.append(syntax.Declare(start, end, [name], declared, self.initializer(declarator)))
        return each[0] if len(each) == 1 else syntax.Operation(start, end, ",", each)

    def _lower_resource(self, node: TreeNode) -> syntax.Node:
        if node.child_by_field_name("type"):
            return self._lower_local_variable_declaration(node)
        return self.lower(parts(node)[0])

    def initializer(self, node: TreeNode) -> syntax.Node | None:
        if node.type == "field_declaration":
            node = self.field(node, "declarator")
        value = node.child_by_field_name("value")
        return self.lower(value) if value else None

    def _lower_class_declaration(self, node: TreeNode) -> syntax.Node:
        return syntax.Operation(node.start_byte, node.end_byte, "class", [])

    def _lower_assert_statement(self, node: TreeNode) -> syntax.Node:
        start, condition = node.start_byte, self.lower(parts(node)[0])
        return syntax.Call(start, node.end_byte, None, "assert", start, [condition])

    def _lower_if_statement(self, node: TreeNode) -> syntax.Node:
        condition, *bodies = parts(node)
        conditions = [self.lower(condition), None]
        arms = list(zip(conditions, map(self.block, bodies), strict=False))
        return syntax.Branch(node.start_byte, node.end_byte, None, arms)

    _lower_ternary_expression = _lower_if_statement

    def _lower_switch_expression(self, node: TreeNode) -> syntax.Node:
        arms: list[tuple[syntax.Node | None, syntax.Block]] = []
        pending: list[TreeNode] = []
        for group in parts(self.field(node, "body")):
            pending += [child for child in parts(group) if child.type == "switch_label"]
            statements = [child for child in parts(group) if child.type != "switch_label"]
            if statements:
                body = self.statements(group, statements)
                body.braced = False
                values = [value for label in pending for value in parts(label)]
                arms += [(self.lower(value), body) for value in values] or [(None, body)]
                pending = []
        subject = self.lower(self.field(node, "condition"))
        return syntax.Branch(node.start_byte, node.end_byte, subject, arms)

    def _lower_for_statement(self, node: TreeNode) -> syntax.Node:
        body = node.child_by_field_name("body")
        header = [self.lower(part) for part in parts(node) if part != body]
        block = self.block(body) if body else self.statements(node, [])
        return syntax.Loop(node.start_byte, node.end_byte, [], header, block)

    _lower_while_statement = _lower_do_statement = _lower_for_statement

    def _lower_enhanced_for_statement(self, node: TreeNode) -> syntax.Node:
        name, items = self.text(self.field(node, "name")), self.lower(self.field(node, "value"))
        body = self.block(self.field(node, "body"))
        return syntax.Loop(node.start_byte, node.end_byte, [name], [items], body)

    def _lower_try_statement(self, node: TreeNode) -> syntax.Node:
        lowered = syntax.Try(node.start_byte, node.end_byte, self.block(self.field(node, "body")))
        for child in parts(node):
            if child.type == "resource_specification":
                lowered.resources = [self.lower(resource) for resource in parts(child)]
            elif child.type == "catch_clause":
                caught, body = parts(child)
                types = [
                    self.text(one) for one in parts(child_of_type(caught, "catch_type") or caught)
                ]
                lowered.catches.append(syntax.Catch(types, self.block(body)))
            elif child.type == "finally_clause":
                lowered.cleanup = self.block(parts(child)[0])
        return lowered

    _lower_try_with_resources_statement = _lower_try_statement

    def _lower_return_statement(self, node: TreeNode) -> syntax.Node:
        keyword, values = node.children[0].type, parts(node)
        value = self.lower(values[0]) if values and keyword in ("return", "throw") else None
        return syntax.Jump(node.start_byte, node.end_byte, keyword, value)

    _lower_throw_statement = _lower_return_statement
    _lower_break_statement = _lower_continue_statement = _lower_return_statement
