"""A report's findings and cautions, as plain text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from importlib.metadata import version

from absalab.analysis.shares import FALSE_ALARMS, THIN
from absalab.data.receipt import counted
from absalab.report.breakdown import Breakdown, Change
from absalab.report.content import Report
from absalab.report.dates import in_words
from absalab.report.grouping import Grouping, Kind
from absalab.report.mentions import ASPECT, COMPLAINTS, PRAISE, TOPIC, Subject
from absalab.report.periods import is_open_ended
from absalab.report.quotations import Disagreements
from absalab.runs.run import Run

SIDE_NAMES = {COMPLAINTS: "Complaints", PRAISE: "Praise"}
METHOD = (
    "A change or a difference is named only if it stands out among all the topics, aspects and groups that "
    f"were compared. In a column that has none, chance fakes one in at most {FALSE_ALARMS:.0%} of reports. "
    "So a small one may be real and go unnamed."
)
SUGGESTED = "No topics were named, so these were suggested from the reviews."
_LEAST_REPEATED = 60  # characters; many people write the same short review


def percent(share: float, beside: float | None = None) -> str:
    """With a decimal only if it would otherwise read as nothing, or as the share `beside` it."""
    is_too_rough = 0 < share < 0.0095 or (beside not in (None, share) and f"{share:.0%}" == f"{beside:.0%}")
    return f"{share:.1%}" if is_too_rough else f"{share:.0%}"


def named(subject: Subject) -> str:
    """An aspect is a word of the reviews, and so stands in quotation marks."""
    return f"“{subject.name}”" if subject.kind == ASPECT else subject.name


def measure_name(subject: Subject, side: str) -> str:
    return f"{'Complaints about' if side == COMPLAINTS else 'Praise of'} {named(subject)}"


def findings(report: Report) -> list[str]:
    """The few sentences at the top."""
    subjects = report.topics or report.aspects
    sentences = [_commonest(report, subjects, COMPLAINTS), _commonest(report, subjects, PRAISE)]
    for breakdown in report.breakdowns:
        sentences.append(" ".join(differences(breakdown, 2 if breakdown.grouping.kind is Kind.DATE else 1)))
    if report.disagreements and report.disagreements.total:
        sentences.append(disagreement(report.disagreements))
    return sentences


def differences(breakdown: Breakdown, most: int) -> list[str]:
    """The largest that chance does not explain, or else that there is none."""
    grouping, clear = breakdown.grouping, breakdown.clear_changes
    over_time = grouping.kind is Kind.DATE
    if not breakdown.changes:
        return [f"There is too little to compare by {grouping.period or grouping.column}."]
    if not clear:
        moved = "changed over time" if over_time else f"differs by {grouping.column}"
        return [f"Nothing {moved} by more than chance would explain."]
    sentences = [change_sentence(grouping, change) for change in clear[:most]]
    changed = {change.subject for change in clear if change.side == COMPLAINTS}
    topics = [subject for subject, side in breakdown.counts if subject.kind == TOPIC and side == COMPLAINTS]
    steady = [topic.name for topic in topics if topic not in changed]
    if over_time and steady:
        which = _listed(steady) if len(steady) <= 3 else f"{len(steady)} of the {len(topics)} topics"
        sentences.append(f"Complaints about {which} show no clear change.")
    return sentences


def change_sentence(grouping: Grouping, change: Change) -> str:
    difference, labels = change.difference, grouping.labels
    groups = difference.groups
    inside = percent(difference.share, difference.other_share)
    outside = percent(difference.other_share, difference.share)
    what, first = measure_name(change.subject, change.side), labels[groups.start]
    if grouping.kind is Kind.DATE and _is_lasting(grouping, change):
        verb = "rose" if difference.gap > 0 else "fell"
        return f"{what} {verb} from {outside} of reviews before {first} to {inside} since."
    verb = "are" if change.side == COMPLAINTS else "is"
    often = "more common" if difference.gap > 0 else "less common"
    if grouping.kind is Kind.DATE:
        verb = "were" if change.side == COMPLAINTS else "was"
        when = first if is_open_ended(first) else f"in {grouping.name_of(groups.start)}"
        return f"{what} {verb} {often} {when}: {inside} of reviews, against {outside} at other times."
    if grouping.kind is Kind.NAME:
        where = f"where {grouping.column} is {first}"
        return f"{what} {verb} {often} {where}: {inside} of reviews, against {outside} of the rest."
    lower = _and_lower(labels[groups.start - 1], groups.start > 1)
    where = "rated" if grouping.kind is Kind.RATING else f"with {grouping.column}"
    verb = "appear" if change.side == COMPLAINTS else "appears"
    return f"{what} {verb} in {outside} of the reviews {where} {lower}, against {inside} of the rest."


def trend(grouping: Grouping, change: Change | None) -> str:
    """A few words for the head of a chart over time."""
    if change is None:
        return "no clear change"
    difference = change.difference
    arrow = "▲" if difference.gap > 0 else "▼"
    inside = percent(difference.share, difference.other_share)
    outside = percent(difference.other_share, difference.share)
    if _is_lasting(grouping, change):
        return f"{arrow} from {outside} to {inside}"
    return f"{arrow} {inside}, {grouping.labels[difference.groups.start]}"


def legend(breakdown: Breakdown) -> str:
    has_thin = any(0 < size < THIN for size in breakdown.grouping.sizes)
    thin = f" A hollow bar is a thin group, of fewer than {THIN} reviews." if has_thin else ""
    return f"Shares of each group's reviews, with 95% intervals.{thin}"


def disagreement(found: Disagreements) -> str:
    if not found.total:
        return "In no review do the rating and the text disagree."
    kinds = {"rated high but complaining": found.rated_high, "rated low but praising": found.rated_low}
    parts = ", and ".join(f"{len(reviews):,} {kind}" for kind, reviews in kinds.items() if reviews)
    sentence = f"In {counted(found.total, 'reviews')} the rating and the text seem to disagree: {parts}."
    if found.total > max(found.agreeing, THIN):
        sentence += f" That is more than agree, so in {found.rating.column} a low number may be the best."
    return sentence


def trust(report: Report) -> Iterator[str]:
    """Which models made it, and what the reader should allow for."""
    making = report.making
    yield from making.cautions
    yield f"The reviews were read by the model {_described(making.run)}. {_scores(making.run)}".strip()
    if making.extractor:
        yield f"It judged the aspects that the model {_described(making.extractor)} had found."
    if making.topics:
        marks = counted(making.marks, "matches" if making.marks > 1 else "match")
        taught = f"It learnt from {marks} marked as right or wrong. " if making.marks else ""
        yield (
            f"The model “{making.matcher}” matched what they say to the topics, by meaning. "
            f"{taught}{_checks(report)}"
        )
    yield (
        "An interval allows for chance in who wrote a review, but not for the models' mistakes. "
        "Where those weigh alike on all groups, a difference between groups is surer than a count."
    )
    if report.breakdowns:
        yield METHOD


def on_counting(report: Report) -> Iterator[str]:
    sheet = report.sheet
    yield "A review counts once for each thing that it criticises or praises, and may do both."
    if sheet.empty_rows:
        yield f"Left out: {counted(sheet.empty_rows, 'rows')} with no text to read."
    copies = Counter(text for text in map(sheet.text, range(len(sheet))) if len(text) >= _LEAST_REPEATED)
    if repeats := copies.total() - len(copies):
        yield f"Word-for-word copies of an earlier review are counted too; the file has {repeats:,}."


def colophon() -> str:
    return f"Made on {in_words(date.today())} with ABSA Lab {version('absalab')}."


def what_columns_would_add(kinds: Sequence[Kind]) -> str:
    """Given the kinds of column that the file has."""
    gains = {
        Kind.DATE: "A column of dates would show what is getting better or worse.",
        Kind.RATING: "A column of ratings would show what costs stars, and where stars and text disagree.",
    }
    return " ".join(gain for kind, gain in gains.items() if kind not in kinds)


def _commonest(report: Report, subjects: Sequence[Subject], side: str) -> str:
    counts = Counter({subject: report.count(subject, side) for subject in subjects})
    top = (+counts).most_common(3)
    verb = "criticised" if side == COMPLAINTS else "praised"
    if not top:
        return f"No {TOPIC if report.topics else ASPECT} is {verb}."
    (first, count), *others = top
    total = len(report.sheet)
    sentence = f"Most {verb} is {named(first)}, in {counted(count, 'reviews')} ({percent(count / total)})"
    rest = [f"{named(subject)} ({percent(count / total)})" for subject, count in others]
    return f"{sentence}, then {_listed(rest)}." if rest else f"{sentence}."


def _is_lasting(grouping: Grouping, change: Change) -> bool:
    groups = change.difference.groups
    return groups.stop == len(grouping.labels) and not is_open_ended(grouping.labels[groups.start])


def _and_lower(label: str, has_lower: bool) -> str:
    return f"{label.rpartition(' to ')[2]} or lower" if has_lower else label


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _described(run: Run) -> str:
    encoder = run.info.encoder.rpartition("/")[2]
    return f"“{run.name}” (built on {encoder})" if encoder else f"“{run.name}”"


def _scores(run: Run) -> str:
    tests = [scores for data, scores in run.info.metrics.items() if data != "dev" and "recall" in scores]
    if not (tests and run.abilities.finds_terms and run.abilities.judges_terms):
        return ""

    def spread(metric: str) -> str:
        values = sorted(scores[metric] for scores in tests)
        return " to ".join(dict.fromkeys(map(percent, (values[0], values[-1]))))

    return (
        f"On {counted(len(tests), 'sets')} of test reviews it found {spread('recall')} of the labelled "
        f"aspects, to the letter and with the right polarity, and {spread('precision')} of its answers were "
        "right. On these reviews it may do better or worse."
    )


def _checks(report: Report) -> str:
    if report.making.checks:
        return "A person has checked a random sample for some of the counts, as reported with them."
    return "Nobody has checked these counts: they miss some reviews, and include some wrongly."
