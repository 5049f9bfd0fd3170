"""Thirty students work through lessons for five minutes, on one `absalab app --classroom`.

A student speaks Streamlit's own protocol, as a browser does. Each page that they are sent must equal the
one that a lone student got for the same clicks. All begin at once, on LESSON if one is named.
Usage: python benchmarks/classroom.py [LESSON]
"""

import asyncio
import random
import resource
import sys
from collections.abc import AsyncIterator
from itertools import cycle, product
from time import monotonic
from typing import NamedTuple

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Element_pb2 import Element
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from absalab_ui.learn.lessons import lesson_files
from browser import dashboard
from timing import megabytes

STUDENTS, SECONDS, MOST_MEGABYTES = 30, 300, 4000
SECONDS_TO_READ = (5, 25)
NOT_COMPARED = ("empty", "download_button")  # a spinner's place, and a random address
SENTENCES = (
    "The curry was not hot enough, though the bread was excellent.",
    "I love the screen, but the fan never stops.",
)


class Visit(NamedTuple):
    lesson: str
    sentence: str  # typed into each of the lesson's boxes


class Page(NamedTuple):
    seconds: float
    elements: list[Element]


async def send(socket: ClientConnection, request: BackMsg) -> Page:
    start, elements = monotonic(), {}
    await socket.send(request.SerializeToString())
    while not (reply := ForwardMsg.FromString(await socket.recv(decode=False))).HasField("script_finished"):
        if reply.delta.HasField("new_element"):
            elements[tuple(reply.metadata.delta_path)] = reply.delta.new_element
    shown = [
        element for _, element in sorted(elements.items()) if element.WhichOneof("type") not in NOT_COMPARED
    ]
    for element in shown:
        assert not element.HasField("exception"), element
        assert element.alert.format != element.alert.ERROR, element
    return Page(monotonic() - start, shown)


async def pages(site: str, visit: Visit) -> AsyncIterator[Page]:
    """Opens the lesson, then answers each question and types in each box, from the top down."""
    request = BackMsg()
    request.rerun_script.page_name, request.rerun_script.query_string = "learn", f"lesson={visit.lesson}"
    given = request.rerun_script.widget_states.widgets
    address = f"{site.replace('http', 'ws')}/_stcore/stream"
    async with connect(address, max_size=None, proxy=None, ping_interval=None, open_timeout=None) as socket:
        while True:
            yield (page := await send(socket, request))
            done = {"", *(widget.id for widget in given)}
            if not (left := [e for e in page.elements if (e.radio.id or e.text_area.id) not in done]):
                return
            radio, box = left[0].radio, left[0].text_area
            given.add(id=radio.id or box.id, string_value=radio.options[0] if radio.id else visit.sentence)


async def study(site: str, first: Visit, alone: dict[Visit, list[Page]], luck: random.Random) -> list[float]:
    """The seconds that each page took. After one lesson a student takes another."""
    end, visit = monotonic() + SECONDS, first
    seconds: list[float] = []
    while True:
        expected = iter(alone[visit])
        async for page in pages(site, visit):
            assert page.elements == next(expected).elements, f"{visit} differs from the lone student's"
            seconds.append(page.seconds)
            await asyncio.sleep(luck.uniform(*SECONDS_TO_READ))
            if monotonic() > end:
                return seconds
        visit = luck.choice(list(alone))


def report(who: str, seconds: list[float]) -> None:
    waits = "median {:.2f} s, 95th percentile {:.2f} s, longest {:.1f} s"
    print(
        f"{who:12}{len(seconds):5} pages,", waits.format(*np.percentile(seconds, [50, 95, 100])), flush=True
    )


async def load(site: str, opening: list[str]) -> None:
    visits = [Visit(lesson, sentence) for sentence, lesson in product(SENTENCES, lesson_files())]
    alone = {visit: [page async for page in pages(site, visit)] for visit in visits}
    report("Alone", [page.seconds for pages in alone.values() for page in pages])
    firsts = cycle(visit for visit in visits if not opening or visit.lesson in opening)
    students = [study(site, next(firsts), alone, random.Random(seed)) for seed in range(STUDENTS)]
    report(f"{STUDENTS} at once", [wait for waits in await asyncio.gather(*students) for wait in waits])


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= lesson_files().keys():
        sys.exit(f"The lessons are: {', '.join(lesson_files())}")
    with dashboard("--classroom") as site:
        asyncio.run(load(site, sys.argv[1:]))
    peak = megabytes(resource.getrusage(resource.RUSAGE_CHILDREN))
    print(f"No error, and every page as for the lone student. The server's peak was {peak:.0f} MB.")
    sys.exit(peak > MOST_MEGABYTES)
