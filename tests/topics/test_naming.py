import pytest
from hypothesis import given
from hypothesis import strategies as st

from absalab.errors import AbsaError
from absalab.topics.naming import Topic, as_file, as_line, parse_topics, read_topics, topics_from

NAMES = (Topic("cleanliness"), Topic("value for money"), Topic("staff"))
WITH_WORDS = (Topic("price", ("cheap", "too dear")), Topic("staff"), Topic("café", ("crème",)))

phrase = st.from_regex(r"[a-zé0-9]{1,6}( [a-z&/'-]{1,5}[a-z])?", fullmatch=True)
names = phrase.filter(lambda name: name not in ("other", "topic", "topics", "name", "names"))
topic_sets = st.lists(
    st.builds(Topic, names, st.lists(phrase, max_size=3, unique=True).map(tuple)),
    min_size=1,
    max_size=5,
    unique_by=lambda topic: topic.name,
).map(tuple)


@pytest.mark.parametrize(
    "typed",
    [
        "cleanliness,value for money,staff",
        "  cleanliness ;value  for money;; staff, ",
        "cleanliness，value for money、staff",
        '"cleanliness", "value for money", "staff", Staff, Other',
        "- cleanliness\r\n\r\n- value for money\r\n- staff\r\n",
        "1. cleanliness\n2) value for money\n3. staff:",
    ],
)
def test_names_as_people_type_them(typed):
    assert parse_topics(typed) == NAMES


@pytest.mark.parametrize(
    "typed",
    [
        "price (cheap, too dear), staff, café (crème)",
        "price(cheap;too dear) ; staff ; café(crème)",
        "price: cheap, too dear; staff; café: crème",
        "price: cheap, too dear\nstaff, café: crème",
        "price (cheap), staff, café (crème), PRICE (too dear)",
    ],
)
def test_example_words_as_people_type_them(typed):
    assert parse_topics(typed) == WITH_WORDS


@pytest.mark.parametrize(
    "content",
    [
        "# my topics\nprice: cheap, too dear\n\nstaff\ncafé: crème\n".encode("utf-8-sig"),
        'Topic,Example words\r\nprice,"cheap, too dear"\r\nstaff,\r\n,\r\ncafé,crème\r\n'.encode("cp1252"),
        'My topics;;\nTOPIC;WORDS;\nprice;"cheap; too dear";\nstaff;;\ncafé;crème;\n'.encode(),
        "price\tcheap\ttoo dear\r\nstaff\t\t\r\ncafé\tcrème\t\r\n".encode("utf-16"),
        'price,"cheap\ntoo dear"\r\nstaff,\r\ncafé,crème\r\n'.encode(),
        '"price: cheap, too dear"\nstaff:\ncafé: crème\n'.encode(),
    ],
)
def test_a_file_as_an_editor_or_a_spreadsheet_saves_it(content):
    assert read_topics(content, "topics.txt") == WITH_WORDS


def test_a_file_with_its_words_first_is_refused():
    with pytest.raises(AbsaError, match="Put the topics' column first"):
        read_topics(b"Example words;Topic\ncheap;price\n", "topics.csv")


@given(topic_sets)
def test_topics_come_back_from_a_line_and_from_a_file(topics):
    assert parse_topics(as_line(topics)) == topics
    assert read_topics(as_file(topics).encode(), "topics.txt") == topics


@given(st.text('ab ,;:()\n\t"-\u200b', max_size=20))
def test_any_text_gives_usable_topics_or_a_message(text):
    try:
        topics = parse_topics(text)
    except AbsaError:
        return
    assert parse_topics(as_line(topics)) == topics


def test_python_takes_a_list_a_dict_or_a_file(tmp_path):
    (file := tmp_path / "Mine.TXT").write_text(as_file(WITH_WORDS), encoding="utf-8")
    assert topics_from(["cleanliness", "value for money", "staff"]) == NAMES
    assert topics_from({"price": ["cheap", "too dear"], "staff": [], "café": "crème"}) == WITH_WORDS
    assert topics_from(["price: cheap, too dear", "staff", "café (crème)"]) == WITH_WORDS
    assert topics_from(file) == topics_from(str(file)) == WITH_WORDS


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (" , ", "No topic is named"),
        ("other", "No topic is named"),
        ("price (cheap, staff", "brackets"),
        ("price: cheap, staff: rude", "where one topic ends"),
        (": cheap", "no topic before"),
        ("price, ???", "needs a letter"),
        ("missing.txt", "no file of topics"),
        (",".join(f"t{number}" for number in range(101)), "more than 100 topics"),
        ("x" * 101, "longer than"),
        ("x," * 60_000, "too large"),
        (7, "a list of names"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_named(given, cause):
    with pytest.raises(AbsaError, match=cause):
        topics_from(given)
