"""Arithmetic as a learner types it or a teacher writes it, such as 30/(30+10) or 5*fn + fp.

The text is parsed into sums, products and brackets, and is never run as code.
"""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from confmat.errors import InputError
from confmat.structs import Frozen
from confmat.text import quoted

MOST_CHARACTERS = 300
MOST_NESTED_BRACKETS = 12

_SPELLINGS = str.maketrans({"×": "*", "·": "*", "x": "*", "X": "*", "÷": "/", "−": "-", "–": "-"})
_PRINTED = {"+": " + ", "-": " − ", "*": " × ", "/": " / "}
_THOUSANDS = r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]*)?"
_NUMBER = rf"(?:{_THOUSANDS}|[0-9]+[.,]?[0-9]*|[.,][0-9]+)\s*%?"
_SIGN = r"[-+*/()×·÷−–]|[xX](?![A-Za-z_])"
_NAME = r"[A-Za-z][\w.]*(?:\[[^\]]+\][\w.]*)?"
_TOKEN = re.compile(rf"\s*(?:(?P<number>{_NUMBER})|(?P<sign>{_SIGN})|(?P<name>{_NAME})|(?P<other>\S))")


def _divide(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.nan


_OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
}


class _Token(NamedTuple):
    kind: Literal["number", "name", "sign", "negate"]
    text: str


class Expression(Frozen):
    _tokens: tuple[_Token, ...]
    """In the order in which they were written."""
    _postfix: tuple[_Token, ...]
    """In the order in which they are worked out: each sign follows its operands."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(token.text for token in self._tokens if token.kind == "name"))

    def value(self, value_of: Callable[[str], float | None] = lambda _name: None) -> float | None:
        """The result, or None if it divides by zero or uses a name that has no value."""
        stack: list[float] = []
        for kind, text in self._postfix:
            if kind == "number":
                stack.append(_number(text))
            elif kind == "name":
                found = value_of(text)
                stack.append(math.nan if found is None else found)
            elif kind == "negate":
                stack.append(-stack.pop())
            else:
                right = stack.pop()
                stack.append(_OPERATIONS[text](stack.pop(), right))
        return stack[0] + 0.0 if math.isfinite(stack[0]) else None

    def written(self, text_of: Callable[[str], str]) -> str:
        """The expression as a textbook would print it, with `text_of(name)` in place of each name."""
        pieces = []
        for kind, text in self._tokens:
            if kind == "name":
                pieces.append(text_of(text))
            else:
                pieces.append("−" if kind == "negate" else _PRINTED.get(text, text))
        return "".join(pieces)


def parse(text: str) -> Expression:
    """Numbers, percentages and names, joined by + - * / and brackets."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"That is too long. A calculation can have {MOST_CHARACTERS} characters.")
    return _Parser(_tokenize(text)).parse()


def _tokenize(text: str) -> list[_Token]:
    tokens = []
    for found in _TOKEN.finditer(text):
        if found["other"]:
            raise InputError(f"{quoted(found['other'])} cannot be used here. Use + - * / and round brackets.")
        if found["sign"]:
            tokens.append(_Token("sign", found["sign"].translate(_SPELLINGS)))
        else:
            tokens.append(_Token("number" if found["number"] else "name", found[0].strip()))
    return tokens


def _number(text: str) -> float:
    """In "1,200" the comma parts thousands, and in "0,75" it is a decimal mark."""
    digits = text.removesuffix("%").rstrip()
    number = float(digits.replace(",", "" if re.fullmatch(_THOUSANDS, digits) else "."))
    return number / 100 if text.endswith("%") else number


class _Parser:
    """A sum is made of products, a product of factors, and a factor is a value or a sum in brackets."""

    def __init__(self, tokens: list[_Token]) -> None:
        self._ahead = tokens[::-1]
        self._written: list[_Token] = []
        self._postfix: list[_Token] = []

    def parse(self) -> Expression:
        self._sum(depth=0)
        self._expect_end("")
        return Expression(tuple(self._written), tuple(self._postfix))

    def _peek(self) -> str:
        return self._ahead[-1].text if self._ahead else ""

    def _take(self) -> _Token:
        self._written.append(self._ahead.pop())
        return self._written[-1]

    def _sum(self, depth: int) -> None:
        self._product(depth)
        while self._peek() in ("+", "-"):
            sign = self._take()
            self._product(depth)
            self._postfix.append(sign)

    def _product(self, depth: int) -> None:
        self._factor(depth)
        while self._peek() in ("*", "/", "("):
            if self._peek() == "(":  # As on paper, 2(3 + 4) is a product.
                self._ahead.append(_Token("sign", "*"))
            sign = self._take()
            self._factor(depth)
            self._postfix.append(sign)

    def _factor(self, depth: int) -> None:
        is_negated = self._peek() == "-"
        if is_negated:
            self._ahead[-1] = _Token("negate", "-")
            self._take()
        if self._peek() == "(":
            self._bracketed(depth + 1)
        elif self._ahead and self._ahead[-1].kind != "sign":
            self._postfix.append(self._take())
        else:
            place = f"before {quoted(self._peek())}" if self._ahead else "at the end"
            raise InputError(f"A number is missing {place}.")
        if is_negated:
            self._postfix.append(_Token("negate", "-"))

    def _bracketed(self, depth: int) -> None:
        if depth > MOST_NESTED_BRACKETS:
            raise InputError(f"Brackets can be nested {MOST_NESTED_BRACKETS} deep, and no deeper.")
        self._take()
        self._sum(depth)
        self._expect_end(")")
        self._take()

    def _expect_end(self, end: str) -> None:
        """After a whole sum comes its closing bracket or, outside brackets, nothing."""
        found = self._peek()
        if found == end:
            return
        if not found:
            raise InputError("A bracket is opened and never closed.")
        if found == ")":
            raise InputError("A bracket is closed that was never opened.")
        raise InputError(f"A sign such as + or * is missing before {quoted(found, 20)}.")
