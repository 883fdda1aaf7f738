"""Kotlin's expressions and statements."""

import re
import textwrap

from tree_sitter import Node as TreeNode

from espressogym.source import syntax
from espressogym.source.declarations import Class, Function, type_name
from espressogym.source.languages.lowering import Lowering, child_of_type, parts, unescape

TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")

_CONSTANTS = {"true": True, "false": False, "null": None}
_TYPE_ARGUMENT = re.compile(rb"<([\w.]+)")
# The grammar leaves `$name` in a one-line string as text.
_SIMPLE_INTERPOLATION = re.compile(r"\\.|\$([^\W\d]\w*)")
_PREFIXES = ("!", "-")


class KotlinBodies(Lowering):
    def function(self, node: TreeNode, owner: Class | None) -> Function:
        raise NotImplementedError

    def declared_class(self, node: TreeNode, owner: Class | None, name: str) -> Class:
        raise NotImplementedError

    def name(self, node: TreeNode) -> str:
        return self.text(node).strip("`")

    def variable(self, node: TreeNode) -> tuple[list[str], str | None]:
        """The names and the type of a declaration, which may destructure."""
        if node.type == "multi_variable_declaration":
            return [name for part in parts(node) for name in self.variable(part)[0]], None
        name, declared = child_of_type(node, "identifier"), child_of_type(node, *TYPES)
        return [self.name(name or node)], type_name(self.text(declared)) if declared else None

    def initializer(self, node: TreeNode) -> syntax.Node | None:
        if node.type == "class_parameter":
            return None
        after_equals = False
        for child in node.children:
            if after_equals and not child.is_extra:
                return self.lower(child)
            if child.type == "property_delegate":
                return self.lower(parts(child)[0])
            if child.type == "getter":
                return self.body(child)
            after_equals = after_equals or child.type == "="
        return None

    def body(self, node: TreeNode) -> syntax.Block | None:
        found = child_of_type(node, "function_body", "block")
        if found and found.type == "function_body":
            found = next(iter(parts(found)), None)
        return self.block(found) if found else None

    def arguments(self, node: TreeNode) -> tuple[list[syntax.Node], tuple[str | None, ...]]:
        values, keywords = [], []
        for argument in parts(node):
            pieces = parts(argument) or [argument]
            values.append(self.lower(pieces[-1]))
            is_named = len(pieces) > 1 and pieces[0].type == "identifier"
            keywords.append(self.name(pieces[0]) if is_named else None)
        return values, tuple(keywords) if any(keywords) else ()

    def _lower_identifier(self, node: TreeNode) -> syntax.Node:
        name = self.name(node)
        if name in _CONSTANTS:
            return syntax.Literal(node.start_byte, node.end_byte, _CONSTANTS[name])
        if name in ("break", "continue"):
            return syntax.Jump(node.start_byte, node.end_byte, name, None)
        return syntax.Name(node.start_byte, node.end_byte, name)

    def _lower_this_expression(self, node: TreeNode) -> syntax.Node:
        return syntax.Name(node.start_byte, node.end_byte, self.text(node))

    def _lower_super_expression(self, node: TreeNode) -> syntax.Node:
        return syntax.Name(node.start_byte, node.end_byte, "super")

    _lower_number_literal = _lower_float_literal = Lowering.number
    _lower_assignment = Lowering.assignment

    def _lower_string_literal(self, node: TreeNode) -> syntax.Node:
        is_raw = node.type == "multiline_string_literal"
        quotes = 3 if is_raw else 1
        pieces: list[syntax.Node] = []
        cursor = node.start_byte + quotes
        for child in node.named_children:
            if child.type == "interpolation":
                pieces += self._text_pieces(cursor, child.start_byte, is_raw)
                pieces += [self.lower(part) for part in parts(child)]
                cursor = child.end_byte
        pieces += self._text_pieces(cursor, node.end_byte - quotes, is_raw)
        if len(pieces) == 1 and isinstance(pieces[0], syntax.Literal):
            return syntax.Literal(node.start_byte, node.end_byte, pieces[0].value)
        return syntax.Operation(node.start_byte, node.end_byte, "template", pieces)

    _lower_multiline_string_literal = _lower_string_literal

    def _text_pieces(self, start: int, end: int, is_raw: bool) -> list[syntax.Node]:
        text = self.file.text(start, end)
        if is_raw:
            return [syntax.Literal(start, end, text.replace("\r\n", "\n"))]
        pieces: list[syntax.Node] = []
        cursor = 0
        for found in _SIMPLE_INTERPOLATION.finditer(text) if "$" in text else ():
            if found[1]:
                pieces.append(syntax.Literal(start, end, unescape(text[cursor : found.start()])))
                pieces.append(syntax.Name(start, end, found[1]))
                cursor = found.end()
        return [*pieces, syntax.Literal(start, end, unescape(text[cursor:]))]

    def _lower_navigation_expression(self, node: TreeNode) -> syntax.Node:
        pieces = parts(node)
        receiver, name = self.lower(pieces[0]), self.name(pieces[-1])
        start, end = node.start_byte, node.end_byte
        if name != "class" and self.source.endswith(b"::", 0, pieces[-1].start_byte):
            return syntax.Reference(start, end, receiver, name)
        if operand := _prefixed(receiver):
            return _with_operand(receiver, syntax.Member(operand.start, end, operand, name))
        return syntax.Member(start, end, receiver, name)

    def _lower_call_expression(self, node: TreeNode) -> syntax.Node:
        first, *suffixes = parts(node)
        callee = self.lower(first)
        if operand := _prefixed(callee):
            return _with_operand(callee, self._call(node, operand, suffixes))
        return self._call(node, callee, suffixes)

    def _call(self, node: TreeNode, callee: syntax.Node, suffixes: list[TreeNode]) -> syntax.Node:
        start, end = callee.start, node.end_byte
        if isinstance(callee, syntax.Name):
            call = syntax.Call(start, end, None, callee.name, start, [])
        elif isinstance(callee, syntax.Member):
            name_start = self.source.rfind(callee.name.encode(), start, callee.end)
            call = syntax.Call(start, end, callee.receiver, callee.name, name_start, [])
        elif (
            isinstance(callee, syntax.Call)
            and not callee.trailing
            and suffixes[0].type == "annotated_lambda"
        ):
            call = callee
            call.end = end
        else:
            call = syntax.Call(start, end, callee, "invoke", callee.end, [])
        if call is not callee and (found := _TYPE_ARGUMENT.match(self.source, callee.end)):
            call.type_argument = found[1].decode()
        for suffix in suffixes:
            kind = suffix.type
            if kind == "value_arguments":
                call.args, call.keywords = self.arguments(suffix)
            elif kind == "annotated_lambda":
                call.args.append(self.lower(parts(suffix)[-1]))
                call.keywords += (None,) if call.keywords else ()
                call.trailing = True
        return _trimmed(call)

    def _lower_infix_expression(self, node: TreeNode) -> syntax.Node:
        left, name, right = parts(node)
        receiver, args = self.lower(left), [self.lower(right)]
        return syntax.Call(
            node.start_byte, node.end_byte, receiver, self.name(name), name.start_byte, args
        )

    def _lower_index_expression(self, node: TreeNode) -> syntax.Node:
        receiver, *args = (self.lower(part) for part in parts(node))
        return syntax.Call(node.start_byte, node.end_byte, receiver, "get", receiver.end, args)

    def _lower_unary_expression(self, node: TreeNode) -> syntax.Node:
        operand = self.lower(self.field(node, "argument"))
        operator = self.field(node, "operator").type
        if operator in ("++", "--"):
            return self.increment(node, operand)
        operator = "()" if operator == "!!" else operator
        return syntax.Operation(node.start_byte, node.end_byte, operator, [operand])

    def _lower_as_expression(self, node: TreeNode) -> syntax.Node:
        operand = self.lower(self.field(node, "left"))
        target = type_name(self.text(self.field(node, "right")))
        return syntax.Operation(node.start_byte, node.end_byte, "()", [operand], target)

    def _lower_spread_expression(self, node: TreeNode) -> syntax.Node:
        return syntax.Operation(node.start_byte, node.end_byte, "()", [self.lower(parts(node)[0])])

    def _lower_annotated_expression(self, node: TreeNode) -> syntax.Node:
        return self.lower(parts(node)[-1])

    _lower_labeled_expression = _lower_annotated_expression

    def _lower_user_type(self, node: TreeNode) -> syntax.Node:
        return syntax.Literal(node.start_byte, node.end_byte, self.text(node))

    def _lower_callable_reference(self, node: TreeNode) -> syntax.Node:
        *owner, name = self.text(node).split("::")
        start, end = node.start_byte, node.end_byte
        receiver = syntax.Name(start, end, owner[0]) if owner and owner[0] else None
        return syntax.Reference(start, end, receiver, name)

    def _lower_lambda_literal(self, node: TreeNode) -> syntax.Node:
        children, names = parts(node), []
        opening_end = node.start_byte + 1
        if children and children[0].type == "lambda_parameters":
            names = [name for part in parts(children[0]) for name in self.variable(part)[0]]
            opening_end = self.source.index(b"->", children.pop(0).end_byte) + 2
        body = self.statements(node, children)
        return syntax.Lambda(node.start_byte, node.end_byte, names, body, opening_end)

    def _lower_anonymous_function(self, node: TreeNode) -> syntax.Node:
        function = self.function(node, None)
        names = [parameter.name for parameter in function.signature.parameters]
        body = function.body
        assert body
        return syntax.Lambda(node.start_byte, node.end_byte, names, body, body.start + 1)

    def _lower_function_declaration(self, node: TreeNode) -> syntax.Node:
        return syntax.LocalFunction(node.start_byte, node.end_byte, self.function(node, None))

    def _lower_object_literal(self, node: TreeNode) -> syntax.Node:
        declared = self.declared_class(node, None, "")
        return syntax.AnonymousObject(node.start_byte, node.end_byte, declared)

    def _lower_class_declaration(self, node: TreeNode) -> syntax.Node:
        return syntax.Operation(node.start_byte, node.end_byte, "class", [])

    def _lower_property_declaration(self, node: TreeNode) -> syntax.Node:
        declaration = child_of_type(node, "variable_declaration", "multi_variable_declaration")
        assert declaration
        names, declared = self.variable(declaration)
        value = self.initializer(node)
        return syntax.Declare(node.start_byte, node.end_byte, names, declared, value)

    def _lower_if_expression(self, node: TreeNode) -> syntax.Node:
        condition, *bodies = parts(node)
        conditions = [self.lower(condition), None]
        arms = list(zip(conditions, map(self.block, bodies), strict=False))
        return syntax.Branch(node.start_byte, node.end_byte, None, arms)

    def _lower_when_expression(self, node: TreeNode) -> syntax.Node:
        subject: syntax.Node | None = None
        arms: list[tuple[syntax.Node | None, syntax.Block]] = []
        for child in parts(node):
            *heads, last = parts(child)
            if child.type == "when_subject":
                subject = self.lower(last)
            else:
                body = self.block(last)
                arms += [(self.lower(head), body) for head in heads] or [(None, body)]
        return syntax.Branch(node.start_byte, node.end_byte, subject, arms)

    def _lower_for_statement(self, node: TreeNode) -> syntax.Node:
        variable, items, *bodies = (part for part in parts(node) if part.type != "label")
        names, header = self.variable(variable)[0], [self.lower(items)]
        body = self.block(bodies[0]) if bodies else self.statements(node, [])
        return syntax.Loop(node.start_byte, node.end_byte, names, header, body)

    def statements(self, node: TreeNode, children: list[TreeNode]) -> syntax.Block:
        """The grammar ends a loop without braces at the line's end, before its body."""
        block = super().statements(node, children)
        for index in range(len(children) - 2, -1, -1):
            statement = block.statements[index]
            loop = statement.node
            is_cut = isinstance(loop, syntax.Loop) and loop.body.start == loop.start
            if isinstance(loop, syntax.Loop) and is_cut and self.source[loop.end] != ord(";"):
                loop.body = syntax.as_block(block.statements.pop(index + 1).node)
                statement.end = loop.end = loop.body.end
        return block

    def _lower_while_statement(self, node: TreeNode) -> syntax.Node:
        condition = self.field(node, "condition")
        bodies = [part for part in parts(node) if part != condition and part.type != "label"]
        body = self.block(bodies[0]) if bodies else self.statements(node, [])
        return syntax.Loop(node.start_byte, node.end_byte, [], [self.lower(condition)], body)

    _lower_do_while_statement = _lower_while_statement

    def _lower_try_expression(self, node: TreeNode) -> syntax.Node:
        body, *handlers = parts(node)
        lowered = syntax.Try(node.start_byte, node.end_byte, self.block(body))
        for handler in handlers:
            *head, block = parts(handler)
            if handler.type == "finally_block":
                lowered.cleanup = self.block(block)
            else:
                lowered.catches.append(syntax.Catch([self.text(head[-1])], self.block(block)))
        return lowered

    def _lower_return_expression(self, node: TreeNode) -> syntax.Node:
        keyword = node.children[0].type
        values = parts(node)[keyword.endswith("@") :]
        value = self.lower(values[0]) if values else None
        return syntax.Jump(node.start_byte, node.end_byte, keyword, value)

    _lower_throw_expression = _lower_return_expression


def _prefixed(node: syntax.Node) -> syntax.Node | None:
    """The grammar reads `!a.b()` as `(!a).b()`. Gives `a`."""
    is_prefix = isinstance(node, syntax.Operation) and node.operator in _PREFIXES
    return node.children()[0] if is_prefix and len(node.children()) == 1 else None


def _with_operand(prefix: syntax.Node, operand: syntax.Node) -> syntax.Node:
    assert isinstance(prefix, syntax.Operation)
    return syntax.Operation(prefix.start, operand.end, prefix.operator, [operand])


def _trimmed(call: syntax.Call) -> syntax.Node:
    text = call.receiver.value if isinstance(call.receiver, syntax.Literal) else None
    if call.name == "trimIndent" and isinstance(text, str):
        return syntax.Literal(call.start, call.end, textwrap.dedent(text).strip("\n"))
    return call
