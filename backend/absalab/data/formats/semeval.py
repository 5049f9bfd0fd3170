"""The XML of SemEval 2014, 2015 and 2016, and of MAMS."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from absalab.data.draft import Draft
from absalab.data.example import Opinion
from absalab.data.formats.stated import Counting, Mention, Stated, add_stated, indices_of, mention_of
from absalab.data.source import Source
from absalab.errors import AbsaError

_CHUNK = 1 << 18
_START = re.compile(r"\s*(?:<!--.*?-->\s*)?<(?:\?xml|!DOCTYPE|sentences?\b|reviews?\b)", re.I | re.S)


def is_xml(source: Source) -> bool:
    return bool(_START.match(source.text))


def read_xml(source: Source) -> Iterator[Draft]:
    # A sentence with no term says that it has none only in a file that marks terms at all.
    marks_terms = bool(re.search(r"<aspectTerm|\starget\s*=\s*[\"']", source.text, re.IGNORECASE))
    for line, sentence in _sentences(source):
        with source.receipt.record(line):
            yield _draft(line, sentence, marks_terms, source)
            source.receipt.counts["opinions"] += len(sentence.findall(".//opinion"))
        sentence.clear()


def _draft(line: int, sentence: Element, marks_terms: bool, source: Source) -> Draft:
    text = sentence.find("text")
    if text is None:
        raise AbsaError("The sentence has no <text>.")
    if len(text):
        raise AbsaError("The <text> holds markup; write < as &lt;.")
    extra = {name: value for name, value in sentence.items() if name != "id"}
    in_scope = extra.get("outofscope", "").lower() != "true"
    draft = Draft(
        line, text.text or "", id=sentence.get("id"), exhaustive=marks_terms and in_scope, extra=extra
    )
    opinions, with_words = [], []
    for element in sentence.iter():
        if element.tag not in ("aspectterm", "aspectcategory", "opinion"):
            continue
        polarity, category = source.mapping.polarity(element.get("polarity")), element.get("category")
        has_term = element.tag == "aspectterm" or element.get("target", "NULL") not in ("NULL", "")
        term = element.get("term", element.get("target"))
        if "opinion_phrase" in element.attrib:
            with_words.append(_stated(element))
            continue
        span = draft.locate(term, element.get("from"), element.get("to")) if has_term else None
        if element.tag == "opinion":
            opinions.append(Opinion(span, None, category, polarity))
        elif span:
            draft.add_aspect(span, polarity, category)
        if element.tag == "aspectcategory":
            draft.add_category(category, polarity)
    draft.add_opinions(opinions)
    add_stated(draft, with_words, source.mapping, Counting())
    return draft


def _stated(element: Element) -> Stated:
    """An opinion of OATS, which has its words too."""
    mentions = []
    for name in ("target", "opinion_phrase"):
        named = mention_of(element.get(name))
        indices = indices_of(element.get(f"{name}_from"), element.get(f"{name}_to"))
        mentions.append(named and Mention(named.term, indices))
    return Stated(mentions[0], mentions[1], element.get("category"), element.get("polarity"))


class _Collector(TreeBuilder):
    """Hands over each <sentence> with its line as soon as it closes. Names are put in lower case."""

    def __init__(self) -> None:
        super().__init__()
        self.parser = DefusedXMLParser(target=self)
        self.closed: list[tuple[int, Element]] = []
        self.line = 0

    def start(self, tag: str, attrs: dict[str, str], /) -> Element:
        if _plain(tag) == "sentence":
            self.line = self.parser.parser.CurrentLineNumber
        return super().start(_plain(tag), {_plain(name): value for name, value in attrs.items()})

    def end(self, tag: str, /) -> Element:
        element = super().end(_plain(tag))
        if element.tag == "sentence":
            self.closed.append((self.line, element))
        return element


def _plain(name: str) -> str:
    return name.rpartition("}")[2].lower()


def _sentences(source: Source) -> Iterator[tuple[int, Element]]:
    collector, text = _Collector(), source.text.lstrip()
    blank_lines = source.text.count("\n", 0, len(source.text) - len(text))
    try:
        for start in range(0, len(text), _CHUNK):
            collector.parser.feed(text[start : start + _CHUNK])
            if start + _CHUNK >= len(text):
                collector.parser.close()
            yield from ((line + blank_lines, sentence) for line, sentence in collector.closed)
            collector.closed.clear()
    except DefusedXmlException as error:
        raise AbsaError(f"{source.receipt.name} defines XML entities, which are not allowed.") from error
    except ParseError as error:
        raise AbsaError(f"{source.receipt.name} is not well-formed XML: {error}.") from error
