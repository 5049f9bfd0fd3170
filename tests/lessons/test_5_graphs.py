from absalab.analysis.graph_pointing import cutting, strongest_word
from absalab.analysis.graph_statistics import AspectGraphs
from absalab.analysis.graphs import is_negation
from absalab.data.example import POLARITIES
from absalab.inference.graphs import graphs_of
from absalab.runs.store import open_run
from absalab.views.graphs import EdgeEdit, Intervention
from statements import Checked

TAUGHT, UNTAUGHT, PAPERS = "routed-gcn-taught", "routed-gcn", "kuma-gcn"
lesson = Checked(
    "5-graphs",
    background=[
        "An opinion can stand far",
        "each word takes in information",
        "supplies such edges",
        "So let the model draw",
        "Below are two such models",
        "The sign beside a word",
        "can look convincing",
        "cannot catch an idiom",
        "measures both models",
        "need not be more accurate",
        "concern the paper's models only",
    ],
)


def graphs(shown, run, aspect, *edits):
    return graphs_of(shown.predictor(run), shown.example, shown.focus(aspect), [Intervention(edits)])[0]


def polarity(probabilities):
    return POLARITIES[probabilities.argmax()]


def strongest_and_answers(shown, run, aspect):
    """The word at the end of the strongest edge, and the answer before and after cutting that edge."""
    before = graphs(shown, run, aspect)
    word = strongest_word(AspectGraphs(shown.example, None, before))
    after = graphs(shown, run, aspect, *cutting(before, word))
    return shown.example.forms[word], polarity(before.probabilities), polarity(after.probabilities)


def test_nothing_is_said_unchecked():
    assert lesson.unchecked() == []


@lesson.holds("is the paper's", "also shown which words", "trained on polarities alone", "From one seed each")
@lesson.holds("at most a fifth", "uses a Transformer encoder")
def test_how_the_three_were_trained():
    taught, untaught, papers = (open_run(name).info for name in (TAUGHT, UNTAUGHT, PAPERS))
    assert (taught.recipe, untaught.recipe, papers.recipe) == ("routed-gcn", "routed-gcn", "kuma-gcn")
    assert taught.settings["teaching"] > 0 == untaught.settings["teaching"]
    assert papers.settings["sparsity"] > 0
    assert papers.settings["mix"] == 1 / 5
    assert [run.settings["backbone"] for run in (taught, untaught, papers)] == [
        "transformer",
        "bilstm",
        "bilstm",
    ]
    assert taught.data == untaught.data == papers.data


@lesson.answers("Whose answer changes", "Only ours")
@lesson.holds("waiter points at rude", "either answer turns neutral", "leaves the paper's answer as it was")
def test_a_cut_moves_our_answer_and_not_the_papers():
    shown = lesson.shown("The pasta")
    for aspect, opinion, right in [("pasta", "wonderful", "positive"), ("waiter", "rude", "negative")]:
        assert strongest_and_answers(shown, TAUGHT, aspect) == (opinion, right, "neutral")
        _, before, after = strongest_and_answers(shown, PAPERS, aspect)
        assert before == after


@lesson.answers("What does the model say of the food", "Negative")
@lesson.holds("without seeing its neighbours", "a second from good to not", "the food is now positive")
@lesson.holds("turns complaints into praise", "a short list of negations")
def test_an_edge_to_a_negation_turns_the_vote_round():
    for aspect, opinion, negation, alone, negated in [
        ("food", "good", "not", "positive", "negative"),
        ("service", "complaints", "no", "negative", "positive"),
    ]:
        shown = lesson.shown(f"{negation} {opinion}")
        word, negator = map(shown.example.forms.index, (opinion, negation))
        trained = graphs(shown, TAUGHT, aspect)
        cut = graphs(shown, TAUGHT, aspect, EdgeEdit(True, negator, word, False))
        assert is_negation(negation)
        assert min(trained.attention.weights[word], trained.latent.weights[word, negator]) > 0.5
        assert polarity(trained.votes.alone[word]) == polarity(cut.probabilities) == alone
        assert polarity(trained.votes.sent[word]) == polarity(trained.probabilities) == negated


@lesson.holds("still ends at its own opinion")
def test_the_untaught_graph_has_several_edges_and_still_finds_the_opinions():
    shown = lesson.shown("The wine")
    for aspect, opinion, right in [("wine", "excellent", "positive"), ("service", "dreadful", "negative")]:
        assert strongest_and_answers(shown, UNTAUGHT, aspect)[:2] == (opinion, right)
        assert (graphs(shown, UNTAUGHT, aspect).attention.weights > 0.02).sum() > 1
