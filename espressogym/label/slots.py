"""Where one more statement can stand without changing what its neighbours mean."""

from espressogym.label.tokens import Gap, Kind, Lexed, word_set

_HEADED = frozenset({"if", "for", "while", "when", "catch"})
_NEEDS_MORE = word_set(
    "as catch class do else finally for fun if import in interface is object package throw try"
    " typealias val var when while"
)
_JUMPS = frozenset({"return", "break", "continue"})
_CONTINUES = frozenset({"as", "by", "catch", "else", "finally", "in", "is", "where"})


def is_slot(lexed: Lexed, before: int, after: int) -> bool:
    """Whether a statement may stand between the tokens at `before` and `after`.

    They are neighbours, unless markers already lie between them.
    """
    if before < 0 or after >= len(lexed.code):
        return False
    block = lexed.code[after].opener
    if lexed.text(block) != "{" or lexed.text(after) in ("else", "catch", "finally"):
        return False
    if not lexed.kotlin:
        return lexed.text(before) in ("{", ";", "}") or _ends_case_label(lexed, before)
    if _head_of(lexed, block) == "when":
        return False
    follows_statement = lexed.text(before) in ("{", ";", "->") or (
        lexed.code[before + 1].gap is Gap.NEWLINE and _ends_statement(lexed, before)
    )
    if lexed.text(after) == "}":
        # The last statement of any other block may be its value.
        return follows_statement and _is_function_body(lexed, block)
    return follows_statement and _begins_statement(lexed, after)


def _ends_case_label(lexed: Lexed, index: int) -> bool:
    if lexed.text(index) != ":":
        return False
    while index > 0 and lexed.text(index - 1) not in ("{", "}", ";", ":"):
        index -= 1
    return lexed.text(index) in ("case", "default")


def _head_of(lexed: Lexed, block: int) -> str:
    """The word before a block, or before the parentheses that precede it."""
    index = block - 1
    return lexed.text(lexed.code[index].opener - 1 if lexed.text(index) == ")" else index)


def _is_function_body(lexed: Lexed, block: int) -> bool:
    return lexed.text(block - 1) == ")" and lexed.text(lexed.code[block - 1].opener - 2) == "fun"


def _begins_statement(lexed: Lexed, index: int) -> bool:
    token = lexed.code[index]
    if token.kind is Kind.SYMBOL:
        return token.text in ("@", "(", "!")
    return token.text not in _CONTINUES


def _ends_statement(lexed: Lexed, index: int) -> bool:
    """Whether a line end after this Kotlin token ends its statement."""
    text = lexed.text(index)
    if text in _JUMPS or (lexed.text(index - 1) == "@" and lexed.text(index - 2) in _JUMPS):
        return True
    if text in ("+", "-"):
        doubled = lexed.text(index - 1) == text and lexed.code[index].gap is Gap.NONE
        return doubled and _follows_operand(lexed, index - 1)
    return _ends_operand(lexed, index)


def _follows_operand(lexed: Lexed, index: int) -> bool:
    return lexed.code[index].gap is not Gap.NEWLINE and _ends_operand(lexed, index - 1)


def _ends_operand(lexed: Lexed, index: int) -> bool:
    # In `a to b to c` every other word is an operator that waits for its right side.
    operand = True
    while (
        _is_name(lexed, index)
        and lexed.code[index].gap is Gap.SPACE
        and _is_name(lexed, index - 1)
        and not _in_annotation(lexed, index - 1)
    ):
        operand = not operand
        index -= 1
    if not _is_name(lexed, index):
        return _closes_operand(lexed, index)
    infix = lexed.code[index].gap is not Gap.NEWLINE and _closes_operand(lexed, index - 1)
    return operand != (infix or _in_annotation(lexed, index))


def _is_name(lexed: Lexed, index: int) -> bool:
    token = lexed.code[index]
    is_keyword = token.text in _NEEDS_MORE or token.text in _JUMPS
    is_jump_label = lexed.text(index - 1) == "@" and lexed.text(index - 2) in _JUMPS
    return token.kind is Kind.WORD and not is_keyword and not is_jump_label


def _closes_operand(lexed: Lexed, index: int) -> bool:
    token = lexed.code[index]
    if token.text == ")":
        head = token.opener - 1
        if lexed.text(head) == "while" and lexed.text(head - 1) == "}":
            return lexed.text(lexed.code[head - 1].opener - 1) == "do"
        return lexed.text(head) not in _HEADED and not _in_annotation(lexed, head)
    if token.text == "]":
        return lexed.text(token.opener - 1) != "@"
    if token.text == "class":
        return lexed.text(index - 1) == ":"
    # The ends of `List<Int>`, `Int?` and `value!!`.
    if token.text in (">", "?"):
        return token.gap is Gap.NONE
    if token.text == "!":
        return lexed.text(index - 1) == "!" and lexed.code[index - 1].gap is Gap.NONE
    return token.text == "}" or token.kind in (Kind.LITERAL, Kind.TEMPLATE)


def _in_annotation(lexed: Lexed, index: int) -> bool:
    while lexed.text(index - 1) == ".":
        index -= 2
    # `this@Outer` has no gap before its @.
    return lexed.text(index - 1) == "@" and (
        lexed.code[index - 1].gap is not Gap.NONE or lexed.code[index - 2].kind is Kind.SYMBOL
    )
