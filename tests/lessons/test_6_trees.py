from absalab.analysis.trees import flips, words_of
from absalab.runs.store import open_run
from absalab.studies.declaration import studies
from absalab.tasks.nodes import polarity_masses
from absalab.tasks.sentence import SIDES
from absalab.views.trees import PHRASE_LENGTHS
from absalab_ui.trees.teaching import soft_labels
from statements import Checked

lesson = Checked(
    "6-trees",
    background=[
        "The meaning of a sentence is built",
        "Read the tree from the bottom up",
        "does more than change the sign",
        "Labels on phrases are costly",
        "The teacher knows films",
    ],
)
TEACHER, STUDENT, UNTAUGHT = "tree-lstm", "tree-bert", "bert-target"


def positive_shares(text):
    """The table on screen: a row a phrase, the whole text first, and a column a run."""
    shown = lesson.shown(text)
    places, shares = soft_labels([shown.run(name) for name in (TEACHER, STUDENT, UNTAUGHT)], shown.example)
    return shares.set_axis(places.phrase)


def test_nothing_is_said_unchecked():
    assert lesson.unchecked() == []


@lesson.answers(
    "What does “not” make of them", "“Not good” is negative, but “not terrible” is only mildly positive"
)
@lesson.holds(
    "a probability for each of five grades",
    "Both trees flip where was not joins",
    "is firmly negative, while the tallest bar",
)
def test_negation_is_not_symmetric():
    for adjective, tallest in [("good", "negative"), ("terrible", "neutral")]:
        shown = lesson.shown(f"not {adjective}")
        view = shown.view()
        (flip,) = flips(view)
        assert [words_of(view, shown.example, node) for node in flip[1:]] == [adjective, "was not"]
        assert len(view.labels) == 5
        assert view.labels[view.probabilities[flip.node].argmax()] == tallest
        negative, _, positive = polarity_masses(view.probabilities[-1])
        assert negative > 0.85 if adjective == "good" else negative < positive < 0.7


@lesson.holds(
    "it learnt from film reviews in which",
    "the longer phrases of restaurant reviews",
    "The student has two classes",
    "the same BERT with no teacher",
    "tree-bert has {{",
)
def test_who_learnt_from_what():
    teacher, student, untaught = (open_run(name).info for name in (TEACHER, STUDENT, UNTAUGHT))
    assert (teacher.data, teacher.tasks[0].name) == (["sst"], "nodes")
    assert (student.settings["teacher"], student.tasks[0].labels) == (TEACHER, list(SIDES))
    assert student.settings["threshold"] > 1
    assert student.data == untaught.data == ["yu-jiang/restaurant"]
    assert (untaught.encoder, untaught.parent, untaught.recipe) == (student.encoder, None, "bert-target")


@lesson.answers("What will the student be taught", "That it is about half positive and half negative")
@lesson.holds(
    "All three are sure", "the student has learnt to be as unsure", "it confidently picks one of the two"
)
def test_the_student_learns_its_teachers_doubt():
    shares = positive_shares("fish of the day")
    phrase = shares.loc["the fish of the day"]
    assert shares.iloc[0].min() > 0.9
    assert abs(phrase[[TEACHER, STUDENT]] - 0.5).max() < 0.1
    assert abs(phrase[UNTAUGHT] - 0.5) > 0.35


@lesson.answers("What will its student make of", "Negative, as its teacher does")
@lesson.holds("inherits its teacher's mistake", "On the cold pizza it is the other way round")
def test_the_student_inherits_mistakes_and_knowledge():
    for text in ("cheap and fast", "pizza was cold"):
        whole = positive_shares(text).iloc[0]
        assert whole[[TEACHER, STUDENT]].max() < 0.4
        assert whole[UNTAUGHT] > 0.6


@lesson.holds("the same number of passes over the labelled sentences")
def test_the_race_is_fair():
    student, untaught = open_run(STUDENT), open_run(UNTAUGHT)
    assert student.table(PHRASE_LENGTHS).sentences.sum() == untaught.info.sentences["train"]
    assert list(student.table("epochs").epoch) == list(untaught.table("epochs").epoch)
    assert student.info.settings["steps"] is untaught.info.settings["steps"] is None  # whole passes


@lesson.holds("every sentence of three domains, and three seeds")
def test_the_verdicts_are_cross_validated():
    for study in (studies()["students-folds"], studies()["threshold"]):
        assert (len(study.data), study.seeds) == (3, 3)
        assert study.folds > 1


@lesson.holds("only a few hundred sentences")
def test_the_test_set_is_small():
    """Its size is read from the score, since the corpus may not be on this machine."""
    accuracies = [
        open_run(name).info.metrics["yu-jiang/restaurant"]["accuracy"] for name in (STUDENT, UNTAUGHT)
    ]
    assert any(
        all(abs(share * size - round(share * size)) < 1e-6 for share in accuracies) for size in range(1, 501)
    )
