"""Parses a shell line into a tree."""

import re
from functools import lru_cache

from espressogym.device.adbd.shell.tree import (
    Arithmetic,
    Chain,
    For,
    If,
    Node,
    Part,
    Pipeline,
    Prefixed,
    Redirected,
    Redirection,
    Simple,
    Substitution,
    Text,
    Variable,
    While,
    Word,
)


class ShellSyntaxError(Exception):
    pass


_MAX_DEPTH = 40
_ONE: Word = (Text("1", False),)
_BLANKS = re.compile(r"(?:[ \t]|\\\n)*(?:#[^\n]*)?")
_OPERATOR = re.compile(r"&&|\|\||&(?!>)|[;|()\n]")
_REDIRECTION = re.compile(r"(\d?)(>>|>&|<(?!<)|>\|?)|(&>>?)")
_KEYWORD = re.compile(r"(if|then|elif|else|fi|for|in|while|until|do|done|[{}!])(?=[\s;&|()<>]|$)")
_CLOSERS = {"then", "elif", "else", "fi", "do", "done", "}", ")", ""}
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=", re.ASCII)
_PLAIN = re.compile(r"""[^ \t\n;&|()<>'"\\$`]+""")
_PLAIN_IN_QUOTES = re.compile(r'[^"\\$`]+')
_SINGLE_QUOTED = re.compile(r"'([^']*)'")
_BACKQUOTED = re.compile(r"`([^`]*)`")
_ESCAPE = re.compile(r"\\(.?)", re.DOTALL)
_VARIABLE = re.compile(r"\$([A-Za-z_]\w*|[\d?$#@*!])", re.ASCII)
_BRACED = re.compile(r"\$\{(\w+|\?)(?:(##?|%%?|:-)([^}]*))?\}", re.ASCII)
_ARITHMETIC = re.compile(r"\$\(\(((?:[^()]|\([^()]*\))*)\)\)")


@lru_cache(maxsize=64)
def parse(source: str) -> Node:
    parser = _Parser(source)
    script = parser.script()
    parser.expect("")
    return script


class _Parser:
    def __init__(self, source: str) -> None:
        self._source = source
        self._at = 0
        self._depth = 0

    def script(self) -> Node:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise ShellSyntaxError("syntax error: nested too deeply")
        links: list[tuple[str, Node]] = []
        while self._skip_newlines() not in _CLOSERS:
            node = self._and_or()
            separator = self._accept(";", "\n", "&")
            links.append((";", Prefixed("&", node) if separator == "&" else node))
            if not separator:
                break
        self._depth -= 1
        return links[0][1] if len(links) == 1 else Chain(tuple(links))

    def expect(self, token: str) -> None:
        if self._peek() != token:
            raise self._unexpected()
        self._at += len(token)

    def _and_or(self) -> Node:
        links = [(";", self._pipeline())]
        while operator := self._accept("&&", "||"):
            self._skip_newlines()
            links.append((operator, self._pipeline()))
        return links[0][1] if len(links) == 1 else Chain(tuple(links))

    def _pipeline(self) -> Node:
        negated = self._accept("!")
        stages = [self._command()]
        while self._accept("|"):
            self._skip_newlines()
            stages.append(self._command())
        node = stages[0] if len(stages) == 1 else Pipeline(tuple(stages))
        return Prefixed("!", node) if negated else node

    def _command(self) -> Node:
        redirections: list[Redirection] = []
        opener = self._accept("(", "{", "if", "while", "until", "for")
        node = self._compound(opener) if opener else self._simple(redirections)
        while self._redirection(redirections):
            pass
        return Redirected(node, tuple(redirections)) if redirections else node

    def _compound(self, opener: str) -> Node:
        if opener == "(":
            return Prefixed("(", self._script_until(")"))
        if opener == "{":
            return self._script_until("}")
        if opener == "if":
            return self._if()
        if opener == "for":
            return self._for()
        condition = self._script_until("do")
        negated = Prefixed("!", condition)
        return While(condition if opener == "while" else negated, self._script_until("done"))

    def _if(self) -> Node:
        branches = [(self._script_until("then"), self.script())]
        while self._accept("elif"):
            branches.append((self._script_until("then"), self.script()))
        node = self.script() if self._accept("else") else Chain(())
        self.expect("fi")
        for condition, then in reversed(branches):
            node = If(condition, then, node)
        return node

    def _for(self) -> Node:
        self._take(_BLANKS)
        if not (name := self._take(_NAME)):
            raise ShellSyntaxError("syntax error: for: bad identifier")
        self.expect("in")
        words = []
        while word := self._next_word():
            words.append(word)
        self._accept(";")
        self._skip_newlines()
        self.expect("do")
        return For(name[0], tuple(words), self._script_until("done"))

    def _script_until(self, closer: str) -> Node:
        script = self.script()
        self.expect(closer)
        return script

    def _simple(self, redirections: list[Redirection]) -> Node:
        assignments: list[tuple[str, Word]] = []
        words: list[Word] = []
        while True:
            if self._redirection(redirections):
                continue
            if not words and (assignment := self._take(_ASSIGNMENT)):
                assignments.append((assignment[1], self._word()))
            elif word := self._word():
                words.append(word)
            elif assignments or words or redirections:
                return Simple(tuple(assignments), tuple(words))
            else:
                raise self._unexpected()

    def _redirection(self, redirections: list[Redirection]) -> bool:
        self._take(_BLANKS)
        if not (match := self._take(_REDIRECTION)):
            return False
        if not (target := self._next_word()):
            raise self._unexpected()
        number, operator, both = match.groups()
        if both:
            redirections += [Redirection(1, both[1:], target), Redirection(2, ">&", _ONE)]
        else:
            default = 0 if operator == "<" else 1
            redirections.append(Redirection(int(number or default), operator, target))
        return True

    def _next_word(self) -> Word:
        self._take(_BLANKS)
        return self._word()

    def _word(self) -> Word:
        parts: list[Part] = []
        while True:
            if match := self._take(_PLAIN):
                parts.append(Text(match[0], False))
            elif match := self._take(_SINGLE_QUOTED):
                parts.append(Text(match[1], True))
            elif match := self._take(_ESCAPE):
                parts.append(Text(match[1].strip("\n"), True))
            elif self._take_text('"'):
                parts += self._double_quoted()
            elif expansion := self._expansion(quoted=False):
                parts.append(expansion)
            elif self._source.startswith(("'", "`"), self._at):
                raise ShellSyntaxError("no closing quote")
            else:
                return tuple(parts)

    def _double_quoted(self) -> list[Part]:
        parts: list[Part] = [Text("", True)]
        while not self._take_text('"'):
            if match := self._take(_PLAIN_IN_QUOTES):
                parts.append(Text(match[0], True))
            elif match := self._take(_ESCAPE):
                special = match[1] in '$`"\\\n'
                parts.append(Text(match[1].strip("\n") if special else match[0], True))
            elif expansion := self._expansion(quoted=True):
                parts.append(expansion)
            else:
                raise ShellSyntaxError("no closing quote")
        return parts

    def _expansion(self, quoted: bool) -> Part | None:
        if match := self._take(_VARIABLE):
            return Variable(match[1], quoted)
        if match := self._take(_BRACED):
            return Variable(match[1], quoted, match[2] or "", match[3] or "")
        if match := self._take(_ARITHMETIC):
            return Arithmetic(match[1], quoted)
        if match := self._take(_BACKQUOTED):
            return Substitution(parse(match[1]), quoted)
        if self._take_text("$("):
            return Substitution(self._script_until(")"), quoted)
        if self._take_text("${"):
            raise ShellSyntaxError("bad substitution")
        return Text("$", quoted) if self._take_text("$") else None

    def _peek(self) -> str:
        """The operator or keyword ahead, else the next character."""
        self._take(_BLANKS)
        match = _OPERATOR.match(self._source, self._at) or _KEYWORD.match(self._source, self._at)
        if match:
            return match[0]
        # The mark keeps a character such as "{" from passing for the keyword.
        return self._source[self._at : self._at + 1] and f"\0{self._source[self._at]}"

    def _accept(self, *tokens: str) -> str:
        token = self._peek()
        if token not in tokens:
            return ""
        self._at += len(token)
        return token

    def _skip_newlines(self) -> str:
        while self._accept("\n"):
            pass
        return self._peek()

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._source, self._at):
            self._at = match.end()
        return match

    def _take_text(self, text: str) -> bool:
        found = self._source.startswith(text, self._at)
        self._at += len(text) * found
        return found

    def _unexpected(self) -> ShellSyntaxError:
        token = self._peek().removeprefix("\0").replace("\n", "newline")
        return ShellSyntaxError(f"syntax error: unexpected {repr(token) if token else 'EOF'}")
