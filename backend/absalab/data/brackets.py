"""Bracketed trees, to and from examples. Nothing here recurses, so depth is no limit."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from absalab.data.example import Example, Node, Tree, require_short
from absalab.data.receipt import quoted
from absalab.data.spans import join_tokens, restore_escapes
from absalab.data.words import Span
from absalab.errors import AbsaError

# Only ASCII white space divides: a treebank leaf may hold a non-breaking space.
_TOKEN = re.compile(r"[()]|[^ \t\r\n()]+")
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")
_PARSER_LABEL = re.compile(r"[SX_]|-?[A-Z]{2,}[-=$|<>@\w]*|[S@][-\w]+[A-Z\d]|[.,:$#]|``|''")
_SENTIMENT = ("negative", "negative", "neutral", "positive", "positive")


@dataclass
class _Open:
    offset: int
    label: int | None = None
    children: list[int] = field(default_factory=list)


class _Fault(Exception):
    def __init__(self, offset: int, reason: str) -> None:
        self.offset, self.reason = offset, reason


def parse_brackets(text: str, sentence: str | None = None, first_line: int = 1) -> Example:
    """One binary tree, whose leaves are the words. They must spell `sentence`, if that is given.

    Labels are 0 to 4, a parser's own (`NP`), which are dropped, or absent: `((the fan) rattles)`.
    """
    try:
        tree, leaves = _parse(text)
        forms = [restore_escapes(leaf[0]) for leaf in leaves]
        sentence, words = join_tokens(forms) if sentence is None else (sentence, _spell(sentence, leaves))
    except _Fault as fault:
        line = first_line + text.count("\n", 0, fault.offset)
        position = fault.offset - text.rfind("\n", 0, fault.offset)
        raise AbsaError(f"{fault.reason} at line {line}, position {position}.") from None
    require_short(sentence)
    root = tree[-1].label
    return Example("", sentence, words, tree=tree, sentiment=None if root is None else _SENTIMENT[root])


def format_brackets(example: Example) -> str:
    """The example's tree on one line, with X for a node that has no label."""
    if not example.tree:
        raise AbsaError("The text has no tree.")
    parts: list[str] = []
    pending: list[int | None] = [len(example.tree) - 1]  # None closes a bracket
    while pending:
        index = pending.pop()
        if index is None:
            parts.append(")")
            continue
        node = example.tree[index]
        parts.append(f" ({'X' if node.label is None else node.label}")
        if not node.children:
            leaf = example.term(example.span_of(range(node.first, node.stop)))
            parts.append(" " + leaf.replace("(", "-LRB-").replace(")", "-RRB-").replace(" ", "\u00a0"))
        pending += [None, *reversed(node.children)]
    return "".join(parts).lstrip()


def _parse(text: str) -> tuple[Tree, list[re.Match[str]]]:
    tokens = list(_TOKEN.finditer(text))
    firsts = {
        after.start(): after[0]
        for token, after in pairwise(tokens)
        if token[0] == "(" and after[0] not in ("(", ")")
    }
    like_labels = sum(
        bool(_NUMBER.fullmatch(atom) or _PARSER_LABEL.fullmatch(atom)) for atom in firsts.values()
    )
    labelled = 2 * like_labels > len(firsts)
    nodes: list[Node] = []
    leaves: list[re.Match[str]] = []
    stack: list[_Open] = []
    for token in tokens:
        if not stack and (nodes or token[0] != "("):
            raise _Fault(token.start(), f"Unbalanced brackets: {quoted(token[0])} lies outside the tree")
        if token[0] == "(":
            stack.append(_Open(token.start()))
        elif token[0] == ")":
            _close(stack.pop(), nodes)
            if stack:
                stack[-1].children.append(len(nodes) - 1)
        elif labelled and token.start() in firsts:
            stack[-1].label = _label(token)
        else:
            stack[-1].children.append(len(nodes))
            nodes.append(Node(len(leaves), len(leaves) + 1))
            leaves.append(token)
    if stack:
        raise _Fault(stack[-1].offset, "Unbalanced brackets: nothing closes the one")
    if not nodes:
        raise _Fault(0, "A tree such as (1 (2 fan) (1 rattles)) was expected")
    return tuple(nodes), leaves


def _close(bracket: _Open, nodes: list[Node]) -> None:
    """Join the children from the right, two at a time. A lone child stands for its parent."""
    if not bracket.children:
        raise _Fault(bracket.offset, "No word is in the bracket")
    for left in reversed(bracket.children[:-1]):
        nodes.append(Node(nodes[left].first, nodes[-1].stop, (left, len(nodes) - 1)))
    if bracket.label is not None:
        nodes[-1] = replace(nodes[-1], label=bracket.label)


def _label(token: re.Match[str]) -> int | None:
    if token[0] in ("0", "1", "2", "3", "4"):
        return int(token[0])
    if _NUMBER.fullmatch(token[0]) or token[0].islower():
        raise _Fault(token.start(), f"Labels run from 0 to 4, but there is {quoted(token[0])}")
    return None


def _spell(sentence: str, leaves: list[re.Match[str]]) -> tuple[Span, ...]:
    words, cursor = [], 0
    for leaf in leaves:
        while sentence[cursor : cursor + 1].isspace():
            cursor += 1
        spellings = (leaf[0], restore_escapes(leaf[0]), restore_escapes(leaf[0]).replace("\u00a0", " "))
        form = next((form for form in spellings if sentence.startswith(form, cursor)), None)
        if form is None:
            raise _Fault(leaf.start(), f"The leaf {quoted(leaf[0])} differs from the sentence")
        words.append(Span(cursor, cursor + len(form)))
        cursor += len(form)
    if rest := sentence[cursor:].strip():
        raise _Fault(leaves[-1].end(), f"The sentence goes on with {quoted(rest)}, but the leaves end")
    return tuple(words)
