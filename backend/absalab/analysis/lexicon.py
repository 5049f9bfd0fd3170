"""English opinion words and their opposites. Model-written for this project, and small: it misses much."""

from typing import NamedTuple

# praise/complaint. A word's first pair gives its opposite. Two-edged words (cheap, cold) are left out.
_PAIRS = """
good/bad great/terrible wonderful/awful excellent/poor amazing/horrible fantastic/dreadful best/worst
better/worse nice/nasty lovely/unpleasant pleasant/unpleasant superb/mediocre outstanding/appalling
brilliant/lousy awesome/awful fabulous/dreadful perfect/flawed decent/subpar impressive/disappointing
exceptional/mediocre delightful/annoying enjoyable/boring happy/unhappy pleased/disappointed
satisfied/dissatisfied impressed/unimpressed beautiful/ugly gorgeous/hideous elegant/clumsy
delicious/disgusting tasty/bland flavorful/tasteless flavourful/tasteless yummy/gross fresh/stale
tender/tough juicy/dry crispy/soggy crisp/soggy generous/stingy delicious/inedible perfect/burnt
tender/overcooked tender/undercooked fresh/greasy
friendly/rude polite/rude courteous/rude welcoming/hostile attentive/inattentive helpful/unhelpful
friendly/unfriendly professional/unprofessional knowledgeable/clueless competent/incompetent
efficient/inefficient fast/slow quick/slow prompt/slow speedy/sluggish snappy/laggy responsive/unresponsive
clean/dirty spotless/filthy cozy/cramped cosy/cramped spacious/cramped comfortable/uncomfortable
comfy/uncomfortable quiet/noisy quiet/loud charming/dreary relaxing/stressful
affordable/expensive reasonable/unreasonable inexpensive/overpriced affordable/pricey
reliable/unreliable sturdy/flimsy solid/flimsy durable/fragile stable/buggy easy/difficult
intuitive/confusing convenient/inconvenient useful/useless powerful/weak bright/dim sharp/blurry
smooth/choppy lightweight/heavy sleek/bulky accurate/inaccurate flawless/faulty
love/hate loved/hated loves/hates enjoy/dislike enjoyed/disliked liked/disliked recommend/avoid
welcomed/ignored pampered/neglected beautifully/badly perfectly/poorly wonderfully/terribly
quickly/slowly politely/rudely delight/nightmare pleasure/pain triumph/disaster
"""


class OpinionWord(NamedTuple):
    sign: int  # 1 for praise, -1 for a complaint
    opposite: str


OPINIONS = {
    word: OpinionWord(sign, opposite)
    for praise, complaint in (pair.split("/") for pair in reversed(_PAIRS.split()))
    for word, sign, opposite in ((praise, 1, complaint), (complaint, -1, praise))
}

# Said of almost anything that gets reviewed: a term, then praise for it and a complaint.
EXTRA_ASPECTS = (
    ("service", "the service is excellent", "the service is terrible"),
    ("price", "the price is great", "the price is awful"),
    ("design", "the design is beautiful", "the design is ugly"),
)
