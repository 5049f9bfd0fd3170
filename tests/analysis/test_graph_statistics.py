from dataclasses import replace
from io import BytesIO
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiny
from absalab.analysis import graph_pointing as pointing
from absalab.analysis import graph_statistics as statistics
from absalab.analysis.graphml import to_graphml
from absalab.analysis.graphs import count_edges, dependency_edges, edited, hops, strongest
from absalab.data.example import Opinion
from absalab.views.base import WordWeights
from absalab.views.graphs import DependencyGraph, EdgeEdit, Graphs, LatentGraph

# A chain 0-1-2-3 for a tree. The latent graph's strongest pairs are 0-3, 0-1 and 1-3.
LATENT = np.array([[0, 0.3, 0, 0.7], [0, 0.8, 0, 0.2], [0.1, 0, 0.9, 0], [0, 0, 0, 1]])


def case(markup="[Soup] was very cold", latent=LATENT):
    example, words = tiny.with_structure(tiny.marked(markup)), range(4)
    tree = dependency_edges(example.heads, words)
    graphs = Graphs(
        range(1),
        DependencyGraph("", words, tree / tree.sum(1, keepdims=True)),
        LatentGraph("", words, latent, np.full((2, 4), 0.5), 0.2),
        None,
        WordWeights("", words, np.array([0.1, 0, 0.2, 0.7])),
        np.ones(3) / 3,
    )
    aspect = replace(example.aspects[0], opinions=(Opinion(words=example.words[3]),))
    return statistics.AspectGraphs(example, aspect, graphs)


def test_dependency_edges_are_undirected_with_loops_and_stay_inside_the_words():
    np.testing.assert_array_equal(
        dependency_edges((1, 1, 1, 4, 2), range(2, 5)), [[1, 0, 1], [0, 1, 1], [1, 1, 1]]
    )


def test_edits_go_both_ways_and_leave_other_rows_alone():
    changed = edited(LATENT, [EdgeEdit(True, 0, 2, True), EdgeEdit(True, 0, 3, False)])
    np.testing.assert_allclose(changed, [[0, 0.3, 0.7, 0], LATENT[1], [0.5, 0, 0.5, 0], LATENT[3]])
    np.testing.assert_array_equal(edited(np.eye(2)[::-1], [EdgeEdit(True, 0, 1, False)]), np.zeros((2, 2)))


@given(st.integers(0, 999), st.integers(1, 12), st.integers(0, 20))
def test_thinning_and_paths_agree_with_networkx(seed, words, edges):
    random = np.random.default_rng(seed)
    weights = random.random((words, words))
    kept = strongest(weights, edges, random)
    ranked = sorted(combinations(range(words), 2), key=lambda pair: -max(weights[pair], weights[pair[::-1]]))
    assert set(ranked[:edges]) == set(nx.from_numpy_array(kept).edges)
    assert count_edges(kept) == min(edges, words * (words - 1) // 2)
    start = range(min(2, words))
    lengths = nx.multi_source_dijkstra_path_length(nx.from_numpy_array(kept), set(start))
    assert hops(kept, start).tolist() == [lengths.get(word, np.inf) for word in range(words)]


def test_ties_favour_no_pair():
    random = np.random.default_rng(0)
    kept = np.mean([strongest(np.ones((4, 4)), 3, random) for _ in range(400)], 0)
    np.testing.assert_allclose(kept[np.triu_indices(4, 1)], 0.5, atol=0.08)


def test_sparsity_and_overlap():
    row = statistics.shapes([case()]).iloc[0]
    expected = {
        "zeros": 8 / 12,
        "tree_zeros": 0.5,
        "tree_spread": 10 / 16,
        "overlap": 1 / 3,
        "aspect_spread": 1 / (4 * (0.3**2 + 0.7**2)),
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected)
    assert statistics.shapes([case()] * 200).chance_overlap.mean() == pytest.approx(0.5, abs=0.05)


def test_attention_by_distance():
    row = statistics.attention_by_distance([case()]).iloc[0]
    assert row.tolist() == pytest.approx([0.1, 0, 0.2, 0.7, *[0] * 7, 2.5])
    assert statistics.attention_by_distance([case()], even=True)["mean"][0] == 1.5


def test_paths_to_opinions():
    paths = statistics.opinion_paths([case(), case(latent=np.eye(4))]).set_index(["case", "graph"]).length
    assert (paths[0, statistics.LATENT], paths[0, statistics.TREE]) == (1, 3)
    assert paths[1, statistics.LATENT] == paths[1, statistics.RANDOM] == np.inf  # as empty as each other
    elsewhere = statistics.opinion_paths([case()] * 20).query("graph == @statistics.ELSEWHERE")
    assert set(elsewhere.length) == {1, np.inf}  # to "was" and to "very"


def test_aspects_are_compared_within_a_sentence_only():
    cases = [case(), case(latent=np.eye(4)), case("[Tea] was very cold")]
    assert statistics.aspect_changes(cases) == pytest.approx([1])
    assert statistics.moved_weight(case().graphs, case(latent=np.full((4, 4), 0.25)).graphs) == pytest.approx(
        0.5
    )


def test_the_strongest_edge_passes_over_the_aspect_and_punctuation():
    itself_first = np.array([[0.5, 0.2, 0.3, 0], *np.eye(4)[1:]])
    cases = [case(), case(latent=itself_first), case("[Soup] was cold!"), case(latent=np.eye(4))]
    assert [pointing.strongest_word(one) for one in cases] == [3, 2, 1, None]
    hits = pointing.hits(cases)
    assert hits[pointing.STRONGEST].to_dict() == {0: True, 1: False, 3: False}  # "!" is no opinion word
    assert hits["Nearest content word"].all()
    assert pointing.cutting(cases[0].graphs, 3) == (EdgeEdit(True, 0, 3, False),)


def test_graphml_reads_back_with_the_users_words():
    example, _, graphs = case("[crème] <&🔥")
    network = nx.read_graphml(BytesIO(to_graphml(example, graphs)))
    assert [word for _, word in network.nodes("label")] == ["crème", "<", "&", "🔥"]
    assert [is_aspect for _, is_aspect in network.nodes("aspect")] == [True, False, False, False]
    np.testing.assert_allclose(nx.to_numpy_array(network, weight="latent"), LATENT)
    np.testing.assert_allclose(nx.to_numpy_array(network, weight="dependency"), graphs.dependency.weights)
