"""The corpora's categories as topics that a user might name. The names and example words are model-written.

A category is the first topic whose pattern it matches. `hotel#general` matches none, and is no topic.
"""

import re
from typing import NamedTuple

from absalab.data.example import Example
from absalab.topics.naming import Topic


class Wording(NamedTuple):
    names: tuple[str, ...]  # the first is the one that is scored
    words: tuple[str, ...]

    @classmethod
    def parse(cls, line: str) -> "Wording":
        """From `name | other name : word, word`."""
        names, _, words = line.partition(" : ")
        return cls(tuple(names.strip().split(" | ")), tuple(words.strip().split(", ")))

    def as_topic(self, words: int) -> Topic:
        return Topic(self.names[0], self.words[:words])


_PRICE = "price | cost | value for money : expensive, cheap, value"
TOPICS = {
    "memd/books": {
        "#plot": "plot | story | storyline : story, ending, twists",
        "#characters": "characters | cast : heroine, hero, villain",
        "#author": "author | writer : writer, novelist, her books",
        "book#quality": "writing | writing quality | style : well written, prose, editing",
        "#length": "length : short, long, pages",
        "#genre": "genre : romance, thriller, fantasy",
        "^service": "service | delivery : shipping, seller, arrived",
    },
    "memd/clothing": {
        "^service": "service | delivery : shipping, seller, return",
        "#size": "size | fit | sizing : fit, small, large",
        "#quality": "quality | material and comfort : material, comfortable, durable",
        "#looking": "looks | appearance | style : colour, cute, stylish",
        "#prices": _PRICE,
    },
    "acos/laptop": {
        "#price": _PRICE,
        "^keyboard": "keyboard | keys : keys, typing, backlit",
        "^battery": "battery | battery life : charge, lasts, hours",
        "^display": "display | screen : screen, resolution, bright",
        "^(software|os)#": "software | operating system : apps, windows, update",
        "^(support|warranty)": "support | customer service : warranty, help, repair",
        "^multimedia": "sound and camera | multimedia : speakers, webcam, audio",
        "^shipping": "shipping | delivery : arrived, package, late",
        "^ports|#connectivity": "connectivity | ports : usb, wifi, bluetooth",
        "^power_supply": "charger | power supply : cord, adapter, plug",
        "^(memory|hard_disc)": "storage | memory : ram, ssd, disk",
        "^cpu|#operation_performance": "performance | speed : fast, slow, runs",
        "#portability": "portability | weight : light, carry, travel",
        "#design_features": "design | design features : looks, thin, sleek",
        "#usability": "ease of use | usability : easy, setup, intuitive",
        "#quality": "quality | build quality : sturdy, broke, flimsy",
    },
    "m-absa/coursera/en": {
        "^faculty": "instructor | faculty | teacher : professor, teacher, explains",
        "^assignments": "assignments | homework : quizzes, exercises, projects",
        "^presentation": "presentation | lectures : videos, lectures, slides",
        "^material": "material | content : content, readings, resources",
        "^grades": "grades | marking : grading, score, peer review",
    },
    "semeval/2014/restaurant": {
        "food": "food : dish, delicious, menu",
        "service": "service : waiter, staff, rude",
        "price": _PRICE,
        "ambience": "ambience : atmosphere, decor, music",
    },
    "memd/hotel": {
        "#cleanliness": "cleanliness : clean, dirty, spotless",
        "#prices": _PRICE,
        "#comfort": "comfort : comfortable, quiet, cosy",
        "^service": "service : staff, friendly, helpful",
        "^location": "location : close, walk, central",
        "^food_drinks": "food and drinks : breakfast, restaurant, bar",
        "^rooms": "rooms : room, spacious, suite",
        "^room_amenities": "room amenities : bed, shower, tv",
        "^facilities": "facilities : pool, gym, parking",
        "#design_features": "design : decor, modern, stylish",
    },
}
TOPICS |= {
    f"m-absa/hotel/{language}": {
        pattern.replace("#", " "): wording for pattern, wording in TOPICS["memd/hotel"].items()
    }
    for language in ("en", "de", "es", "fr", "zh")
}


def wordings(corpus: str) -> list[Wording]:
    return [Wording.parse(line) for line in TOPICS[corpus].values()]


def topics_matching(corpus: str, category: str) -> list[str]:
    """The names of all that it matches, in order."""
    patterns = zip(TOPICS[corpus], wordings(corpus), strict=True)
    return [wording.names[0] for pattern, wording in patterns if re.search(pattern, category.lower())]


def gold_topics(corpus: str, example: Example) -> set[tuple[str, str | None]]:
    """Pairs of a topic and a polarity."""
    stated = [(opinion.category, opinion.polarity) for opinion in example.opinions if opinion.category]
    labels = stated or [(category.name, category.polarity) for category in example.categories]
    return {
        (topic, polarity) for category, polarity in labels for topic in topics_matching(corpus, category)[:1]
    }
