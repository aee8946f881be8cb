from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, cosine
from scipy.special import log_softmax, softmax

import nodelabel as nl
from nodelabel import simulate
from nodelabel.methods.auto import collective, holdout, lookalikes, network_views, ties
from nodelabel.methods.auto.combiner import Combiner
from nodelabel.methods.auto.evidence import Belief, Evidence, Kind
from nodelabel.methods.auto.forest import Forest, Tree
from nodelabel.methods.auto.gaussian import GaussianFeatures
from nodelabel.methods.auto.network_evidence import network_evidence
from nodelabel.methods.auto.pool import Pool
from nodelabel.methods.auto.priors import prior_of, priors_over
from nodelabel.methods.auto.profile import profile
from nodelabel.methods.auto.ridge import Ridge
from nodelabel.methods.auto.view import View, unit_rows


def accuracy(result, truth):
    expected = truth.per_node(result.dataset.network.size)[result.nodes]
    return np.mean(result.probabilities.argmax(axis=1) == expected)


def with_codes(labels, codes):
    return nl.Labels(labels.nodes, np.asarray(codes, np.int64), labels.classes[: max(codes) + 1])


def random_network(size, rng):
    """Node ids are row numbers. It also gives each node's row."""
    network = nl.load(np.column_stack([np.arange(3 * size) % size, rng.integers(size, size=3 * size)])).network
    return network, np.array(network.ids.to_pylist(), int)


def weight_of_noise(beliefs, labels):
    """The pool's mean weight for all evidence but the first, which alone says anything."""
    rng, weights = np.random.default_rng(0), []
    for _ in range(10):
        evidence = rng.standard_normal((len(beliefs), labels, 4))
        truth = (evidence[0] + rng.gumbel(size=(labels, 4))).argmax(axis=1)
        weights.append(Pool.fit(list(evidence), priors_over(beliefs, labels), truth, np.ones(labels, bool)).weights[1:])
    return np.mean(weights)


@pytest.mark.parametrize("homophily", [0.6, 0.02])
def test_it_matches_the_best_single_method_whether_like_or_unlike_nodes_link(homophily):
    made = simulate.network(1500, 7500, homophily=homophily, seed=1)
    methods = ("auto", "vote", "harmonic", "poisson", "link")
    auto, *others = (accuracy(nl.predict(made.network, made.truth[:300], method=name), made.truth) for name in methods)
    assert auto >= max(others)


def test_it_finds_roles_and_names_them():
    made = simulate.network(1000, 5000, classes=2, homophily=0.5, seed=2)
    degrees = made.network.adjacency.degrees[made.truth.nodes]
    truth = with_codes(made.truth, degrees > np.median(degrees))
    result = nl.predict(made.network, truth[:100])
    assert accuracy(result, truth) > 0.95
    assert next(iter(result.summary["evidence"])) == "own profile"
    busy = result.to_pandas().query("label == 'B' and confidence > 0.9")
    assert busy.reason.str.contains("many contacts|central|dense core").mean() > 0.8


def test_one_label_for_each_class_is_enough():
    made = simulate.network(1200, 9000, classes=24, homophily=0.85, seed=3)
    result = nl.predict(made.network, made.truth[np.unique(made.truth.codes, return_index=True)[1]])
    assert accuracy(result, made.truth) > 0.85
    assert result.estimated_accuracy is None


def test_unlabelled_nodes_amplify_faint_communities(monkeypatch):
    monkeypatch.setattr(network_views, "MOST_WORK_FOR_COMMUNITIES", 0)  # as on a large network
    made = simulate.network(10_000, 100_000, classes=5, homophily=0.5, seed=3)
    assert accuracy(nl.predict(made.network, made.truth[:100]), made.truth) > 0.68


def chain_of_classes(noise):
    """Each of four classes links to the next, except for a share of edges that go anywhere."""
    rng, codes = np.random.default_rng(0), np.arange(1200) % 4
    source = rng.integers(1200, size=6000)
    wanted = np.where(rng.random(6000) < noise, rng.integers(4, size=6000), (codes[source] + 1) % 4)
    target = 4 * rng.integers(300, size=6000) + wanted
    network = nl.Network.from_edges(list(map(str, range(1200))), source, target, directed=True)
    return network, nl.Labels(np.arange(1200), codes, tuple("abcd"))


def test_weak_attributes_and_a_faint_pattern_of_links_strengthen_each_other():
    network, truth = chain_of_classes(0.68)
    attributes = 1.3 * np.eye(4)[truth.codes] + np.random.default_rng(1).standard_normal((1200, 4))
    assert accuracy(nl.predict(network, truth[:60], attributes=attributes), truth) > 0.7


def test_from_few_labels_it_learns_a_chain_of_classes_that_link_one_way():
    network, truth = chain_of_classes(0.5)
    result = nl.predict(network, truth[:100])
    assert accuracy(result, truth) > 0.8
    assert next(iter(result.summary["evidence"])) == "likely classes of contacts"


def test_weights_tell_classes_apart_where_the_contacts_are_the_same():
    rng, codes = np.random.default_rng(0), np.arange(120) % 2
    source, target = np.divmod(np.arange(120 * 20), 20)
    weights = rng.lognormal(0.5 * ((codes[source] + target) % 2))
    network = nl.Network.from_edges(list(map(str, range(140))), source, 120 + target, weights)
    dataset, tied = nl.Dataset(network), ties.Ties.of(network)
    joint = network_views.network_views(dataset, tied, profile(dataset, tied))[-1].values[:120]
    assert np.mean((Ridge.fit(joint, codes[:, None] - 0.5, [1.0]).left_out[:, 0] > 0) == codes) > 0.75


def test_labels_in_other_components_are_never_the_reason():
    stars = [(f"{star}", f"{star}-{leaf}") for star in range(90) for leaf in range(3)]
    known = {node: "abc"[int(hub) % 3] for hub, leaf in stars[:120] for node in (hub, leaf)}
    result = nl.predict(stars, known)
    assert result.to_pandas().reason.str.startswith("no path leads to a labelled node").all()
    assert not result.to_pandas().reason.str.contains("lean|shares|classes that").any()
    assert result.explain("50").summary["log_odds"].get("labels nearby", 0) == 0


def test_labels_reach_along_a_path_however_long():
    path = [(step, step + 1) for step in range(400)]
    found = nl.predict(path, {0: "A", 10: "A", 390: "B", 400: "B"}).to_pandas()
    place = found.node.astype(int)
    assert (found.label[place < 180] == "A").all()
    assert (found.label[place > 220] == "B").all()


def test_with_two_labels_a_node_follows_its_labelled_neighbour():
    path = [("ann", "bob"), ("bob", "cat"), ("cat", "dan"), ("dan", "eve")]
    assert nl.predict(path, {"ann": "A", "dan": "B"}).to_dict() == {"bob": "A", "cat": "B", "eve": "B"}


@pytest.mark.parametrize(("classes", "labels"), [(2, 40), (5, 200)])
def test_on_noise_the_estimate_is_not_flattered(classes, labels):
    made = simulate.network(500, 2000, classes, seed=4)
    dataset, excess = nl.Dataset(made.network), []
    for seed in range(20):
        noise = with_codes(made.truth, np.random.default_rng(seed).integers(classes, size=500))
        result = nl.predict(dataset, noise[:labels])
        excess.append(result.estimated_accuracy - result.baseline_accuracy)
    assert np.mean(excess) < 0.01
    assert max(excess) < 0.2


def test_no_evidence_about_a_node_depends_on_its_own_label():
    made = simulate.network(200, 1000, classes=2, directed=True, weighted=True, seed=5)
    known, fold, rows = made.truth, np.arange(200) % 2, []  # unlabelled nodes would move the common scale
    dataset, tied = nl.Dataset(made.network), ties.Ties.of(made.network)
    linear = [
        replace(view, penalties=(1.0,)) for view in network_views.network_views(dataset, tied, profile(dataset, tied))
    ]
    for flipped in (0, 1):
        labels = with_codes(known, known.codes ^ (flipped * (np.arange(200) == 0)))
        plan = holdout.Holdout(labels, np.where(fold == 0, 0, holdout.NEVER), 200)
        evidence = network_evidence(tied, linear, plan)
        rows.append(np.array([piece.hidden[0] for piece in evidence.values()]))
    np.testing.assert_allclose(*rows, atol=1e-6)


def test_batches_of_folds_give_the_same_answers(monkeypatch):
    made = simulate.network(300, 1500, seed=6)
    whole = nl.predict(made.network, made.truth[:100]).probabilities
    monkeypatch.setattr(holdout, "CELLS_PER_BATCH", 2000)
    np.testing.assert_allclose(nl.predict(made.network, made.truth[:100]).probabilities, whole, atol=0.02)


def test_attributes_join_the_evidence_and_a_copy_of_the_label_is_pointed_out():
    made, rng = simulate.network(600, 1800, homophily=0.34, seed=7), np.random.default_rng(0)
    people = made.labels.to_pandas()
    age = (people.label == "A") * 3 + rng.standard_normal(600)
    city = np.where((people.label == "B") == (rng.random(600) < 0.93), "Rome", "Oslo")
    attributes = pd.DataFrame({"node": people.node, "age": age.mask(rng.random(600) < 0.05), "city": city})
    result = nl.predict(made.table, made.known(0.4), attributes=attributes)
    assert result.estimated_accuracy > 0.8 > 0.5 > nl.predict(made.table, made.known(0.4)).estimated_accuracy
    assert "repeats the label" not in repr(result)
    leaky = nl.predict(made.table, made.known(0.4), attributes=attributes.assign(team=people.label.str.lower()))
    assert "'team' repeats the label" in repr(leaky)


def test_a_useless_network_does_not_blur_attributes_that_matter_only_together():
    network, rng = simulate.network(900, 2700, seed=7).network, np.random.default_rng(0)
    places = rng.uniform(0, 3, (900, 2))
    attributes = pd.DataFrame({"node": network.ids.to_pylist(), "x": places[:, 0], "y": places[:, 1]})
    chequered = nl.Labels(np.arange(900), places.astype(int).sum(axis=1) % 2, ("a", "b"))
    assert accuracy(nl.predict(network, chequered[:300], attributes=attributes), chequered) > 0.9


def test_one_telling_word_among_hundreds_is_found_and_named():
    rng = np.random.default_rng(0)
    network, row = random_network(900, rng)
    words = rng.random((900, 600)) < np.linspace(0.3, 0.1, 600)
    truth = nl.Labels(np.arange(900), words[row, 500].astype(int), ("plain", "marked"))
    result = nl.predict(network, truth[:300], attributes=words)
    assert accuracy(result, truth) > 0.99
    named = result.to_pandas().reason.str.extract(r"\((.*)\)")[0].value_counts(normalize=True)
    assert named["has attribute 500"] + named["does not have attribute 500"] > 0.98


def test_a_word_that_is_used_over_and_over_does_not_drown_the_rest():
    rng, topic = np.random.default_rng(0), np.arange(600) % 3
    counts = rng.poisson(np.where(np.arange(300) % 3 == topic[:, None], 0.15, 0.03))
    counts[np.arange(600), rng.integers(300, size=600)] = 60
    network, row = random_network(600, rng)
    truth = nl.Labels(np.arange(600), topic[row], ("a", "b", "c"))
    assert accuracy(nl.predict(network, truth[:30], attributes=counts), truth) > 0.72


def test_a_few_labels_suffice_to_discount_a_useless_network():
    beliefs = {"attributes": Belief(Kind.ATTRIBUTES, 0.6), "attributes nearby": Belief(Kind.ATTRIBUTES_NEARBY, 0.5)}
    beliefs |= {"long walks": Belief(Kind.NEARBY, 0.5, may_be_negative=False)}
    assert weight_of_noise(beliefs, 30) < 0.07


def test_a_few_labels_suffice_to_discount_useless_attributes():
    beliefs = {"long walks": Belief(Kind.NEARBY, 0.5)}
    beliefs |= {str(piece): Belief(Kind.ATTRIBUTES, 0.3, may_be_negative=False) for piece in range(6)}
    assert weight_of_noise(beliefs, 40) < 0.06


def test_confidence_is_corrected_where_clear_cases_are_overstated_and_doubtful_ones_understated():
    dataset, rng = nl.Dataset(simulate.network(5000, 10_000, seed=1).network), np.random.default_rng(0)
    stated = (rng.standard_normal((5000, 12)) * rng.uniform(0.5, 5, (5000, 1))).astype(np.float32)
    real = stated * (1.7 - softmax(stated, axis=1).max(axis=1, keepdims=True))
    truth = nl.Labels(np.arange(5000), (real + rng.gumbel(size=real.shape)).argmax(axis=1), tuple("abcdefghijkl"))
    plan, rest = holdout.Holdout.plan(dataset.network, truth[:4000], rng), np.arange(4000, 5000)
    evidence = {"vote": Evidence(Belief(Kind.CONTACTS, 1.0), stated[plan.hidden.nodes], stated.__getitem__)}
    combiner = Combiner.fit(evidence, profile(dataset, ties.Ties.of(dataset.network)), None, plan, rng)
    found = sum(combiner.terms(rest).values())
    assert np.abs(softmax(found, axis=1).max(axis=1) - softmax(real[rest], axis=1).max(axis=1)).mean() < 0.02


def test_it_says_when_the_labelled_nodes_are_unlike_the_rest():
    made = simulate.network(1000, 4000, seed=8)
    hubs = np.argsort(-made.network.adjacency.degrees[made.truth.nodes])[:150]
    assert "may not carry over" in repr(nl.predict(made.network, made.truth[hubs]))
    assert "may not carry over" not in repr(nl.predict(made.network, made.truth[:150]))


class TestAnswers:
    made = simulate.network(800, 4000, homophily=0.65, seed=9)

    @pytest.fixture
    def result(self):
        return nl.predict(self.made.network, self.made.truth[:300])

    def test_counts_in_reasons_are_true_and_the_evidence_adds_up(self, result):
        counted = result.to_pandas().query("reason.str.match('[0-9]+ of')")
        assert len(counted) > 100
        for row in counted.head(20).itertuples():
            detail = result.explain(row.node).summary
            contacts = detail["labelled_contacts"]
            assert row.reason.startswith(f"{contacts[row.label]} of {sum(contacts.values())} labelled contacts")
            runner_up, best = sorted(detail["probabilities"].values())[-2:]
            assert sum(detail["log_odds"].values()) == pytest.approx(np.log(best / runner_up), abs=1e-3)

    def test_doubtful_nodes_can_be_left_unanswered(self, result):
        strict = nl.predict(self.made.network, self.made.truth[:300], min_confidence=0.9)
        table = strict.to_pandas()
        assert ((table.label == "") == (table.confidence < 0.9)).all()
        assert table.query("label == ''").reason.str.startswith("too doubtful").all()
        assert strict.summary["accuracy_when_answered"] > result.estimated_accuracy

    @pytest.mark.parametrize("method", ["auto", "harmonic"])
    def test_an_audit_finds_flipped_labels(self, method):
        truth = self.made.truth
        flipped = with_codes(truth, (truth.codes + (np.arange(800) < 40)) % 3)
        audit = nl.predict(self.made.network, flipped, method=method).audit().table
        assert len(audit) == 800
        assert np.isin(truth.nodes[:40], self.made.network.index_of(audit["node"][:80])).mean() > 0.8

    def test_suggestions_are_distinct_unlabelled_and_doubtful(self, result):
        confidence = result.to_pandas().set_index("node").confidence
        suggested = result.suggest(20).to_pandas()
        assert suggested.node.nunique() == 20
        assert suggested.score.is_monotonic_decreasing
        assert confidence[suggested.node].mean() < confidence.mean() - 0.2
        assert len(result.suggest(10_000)) == 500


@settings(max_examples=25)
@given(st.integers(2, 25), st.integers(0, 50), st.integers(2, 6), st.booleans(), st.integers(0, 999))
def test_any_small_network_gets_proper_probabilities(size, edges, classes, directed, seed):
    rng = np.random.default_rng(seed)
    ends, weights = rng.integers(size, size=(2, edges)), rng.lognormal(0, 5, edges)
    network = nl.Network.from_edges(list(map(str, range(size))), *ends, weights, directed=directed)
    nodes = rng.permutation(size)[: rng.integers(2, size + 1)]
    result = nl.predict(network, nl.Labels(nodes, rng.integers(classes, size=len(nodes)), tuple("abcdef"[:classes])))
    np.testing.assert_allclose(result.probabilities.sum(axis=1), 1)
    assert result.table["reason"].null_count == 0


def test_shared_contacts_is_kernel_ridge_regression(monkeypatch):
    monkeypatch.setattr(ties, "RIDGE_STEPS", 40)
    made = simulate.network(60, 200, directed=True, weighted=True)
    network, known = made.network, made.truth[:25]
    seen = holdout.Seen.of([known], 60)
    rows = network.outgoing.to_scipy().toarray()
    kernel = rows @ rows.T / (rows**2).sum(axis=1).mean()
    dual = np.linalg.solve(kernel[np.ix_(known.nodes, known.nodes)] + np.eye(25), seen.centred[known.nodes])
    found = ties.shared_contacts(network.outgoing, network.incoming, seen, cosine=False)
    np.testing.assert_allclose(found, kernel[:, known.nodes] @ dual, atol=1e-3)


def test_lookalike_walks_sum_the_powers_of_the_step():
    values = unit_rows(np.random.default_rng(0).standard_normal((50, 4)))
    known = nl.Labels(np.arange(9), np.arange(9) % 3, ("a", "b", "c"))
    seen, alike = holdout.Seen.of([known, known[:5]], 50), lookalikes.Lookalikes.of(values)
    near = np.zeros((50, 50))
    np.put_along_axis(near, alike.nearest, 1, axis=1)
    step = near / near.sum(axis=0) @ near.T / lookalikes.NEAREST
    expected = sum(lookalikes.FADE**n * np.linalg.matrix_power(step, n + 1) for n in range(60)) @ seen.one_hot
    np.testing.assert_allclose(alike.walks(seen), expected, atol=1e-3)


def test_compatibility_learns_which_unlike_classes_link():
    rng, codes = np.random.default_rng(0), np.arange(300) % 3
    source = rng.integers(300, size=1500)
    target = 3 * rng.integers(100, size=1500) + np.array([1, 0, 2])[codes[source]]
    tied = ties.Ties.of(nl.Network.from_edges(list(map(str, range(300))), source, target))
    seen = holdout.Seen.of([nl.Labels(np.arange(200), codes[:200], ("a", "b", "c"))], 300)
    fits = collective.compatibility(tied, seen, tied.both @ seen.one_hot)
    assert np.mean(fits[200:].argmax(axis=1) == codes[200:]) > 0.97


@pytest.mark.parametrize("shape", [(30, 5), (8, 20)])
def test_left_out_predictions_equal_refits(shape):
    rng = np.random.default_rng(0)
    features, targets = rng.standard_normal(shape), rng.standard_normal((shape[0], 2))
    for row, found in enumerate(Ridge.fit(features, targets, [2.0]).left_out):
        others, their_targets = np.delete(features, row, 0), np.delete(targets, row, 0)
        refit = np.linalg.solve(others.T @ others + 2 * np.eye(shape[1]), others.T @ their_targets)
        np.testing.assert_allclose(found, features[row] @ refit, atol=1e-5)


def test_a_view_gives_each_fold_the_regression_and_skill_of_its_own_labels():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((60, 5), np.float32)
    known = nl.Labels(np.arange(40), (values[:40, :3] + rng.standard_normal((40, 3))).argmax(axis=1), tuple("abc"))
    seen, view = holdout.Seen.of([known[:30], known[8:], known], 60), View("", values, (2.0,))
    found, skills = view.regressed_with_skill(seen)
    np.testing.assert_allclose(view.regressed(seen), found, atol=1e-5)
    for fold, visible in enumerate(seen.labels):
        targets = np.eye(3)[visible.codes] - visible.counts / len(visible)
        alone = Ridge.fit(values[visible.nodes], targets, [2.0])
        np.testing.assert_allclose(seen.by_fold(found)[:, fold], values @ alone.coefficients, atol=1e-5)
        assert skills[fold, 0] == pytest.approx(1 - cosine(alone.left_out.ravel(), targets.ravel()), abs=1e-5)


def test_gaussian_features_multiply_to_the_centred_kernel():
    values = np.random.default_rng(0).standard_normal((30, 4), np.float32)
    features, centring = GaussianFeatures.of(values, 30, 0.7, np.random.default_rng(0))(values), np.eye(30) - 1 / 30
    kernel = np.exp(-0.7 * cdist(values, values, "sqeuclidean"))
    np.testing.assert_allclose(features @ features.T, centring @ kernel @ centring, atol=1e-4)


@pytest.mark.parametrize("unseen_rows", [0, 40])
def test_the_pool_finds_the_same_mode_as_a_general_optimiser(unseen_rows):
    rng = np.random.default_rng(0)
    evidence = rng.standard_normal((3, 200, 4))
    truth = (np.tensordot([2, -1, -1], evidence, 1) + rng.gumbel(size=(200, 4))).argmax(axis=1)
    prior = prior_of([Belief(Kind.MIX, 0.5), Belief(Kind.MIX, 0), Belief(Kind.MIX, 0.2, may_be_negative=False)], 0.5)

    unseen = np.arange(200) < unseen_rows
    scored = np.where(unseen[:, None] * np.eye(4)[truth], evidence.mean(axis=2, keepdims=True), evidence)

    def loss(weights):
        fit = log_softmax(np.tensordot(weights, scored, 1), axis=1)[np.arange(200), truth].sum()
        return (weights - prior.mean) @ np.linalg.solve(prior.covariance, weights - prior.mean) / 2 - fit

    expected = minimize(loss, prior.mean, bounds=[(None, None), (None, None), (0, None)]).x
    np.testing.assert_allclose(Pool.fit(list(evidence), [prior], truth, ~unseen, unseen).weights, expected, atol=0.01)


@given(st.integers(1, 80), st.integers(0, 99))
def test_each_leaf_holds_the_class_shares_of_the_rows_that_reach_it(size, seed):
    rng = np.random.default_rng(seed)
    values, codes = rng.integers(5, size=(size, 3)).astype(np.float32), rng.integers(3, size=size)
    tree, leaves = Tree.grow(np.ascontiguousarray(values.T), codes, 3, np.arange(size), 2, seed), []
    for row in values:
        node = 0
        while tree.child[node]:
            node = tree.child[node] + (row[tree.feature[node]] > tree.threshold[node])
        leaves.append(node)
    found = np.zeros((size, 3), np.float32)
    tree.add_shares(values, np.arange(size), found)
    np.testing.assert_allclose(
        found, [np.eye(3)[codes[np.equal(leaves, leaf)]].mean(axis=0) for leaf in leaves], atol=1e-6
    )


def test_a_forest_learns_an_interaction_and_is_honest_out_of_bag():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((1600, 4))
    codes = ((values[:, 0] * values[:, 1] > 0) ^ (rng.random(1600) < 0.1)).astype(int)
    forest = Forest.fit(values[:800], codes[:800], 2, 64, rng)
    fresh = np.mean(forest.shares(values[800:]).argmax(axis=1) == codes[800:])
    assert fresh > 0.82
    assert np.mean(forest.left_out.argmax(axis=1) == codes[:800]) == pytest.approx(fresh, abs=0.05)
