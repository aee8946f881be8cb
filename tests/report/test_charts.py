"""Charts hold the right numbers, and both ways of drawing them agree."""

import io
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodelabel import simulate
from nodelabel.report import axes
from nodelabel.report.chart import Backdrop, Line, Points, Texts
from nodelabel.report.colours import MOST_COLOURS, channels, class_colours
from nodelabel.report.layout import _forces, layout
from nodelabel.report.sampling import SAMPLE_SIZE, sample_nodes
from nodelabel.report.svg import _png, svg
from tests.report.results import KINDS, MARKUP, result


def chart(kind, name):
    return next(own for own in result(kind).page().charts() if own.name == name)


def marks(kind, name, shape):
    return [mark for mark in chart(kind, name).marks if isinstance(mark, shape)]


def test_confusion_has_true_classes_in_rows():
    estimate, (figures,) = result("predict").assessed.estimate, marks("predict", "confusion", Texts)
    pairs = list(zip(estimate.hidden.codes, estimate.predicted, strict=True))
    drawn = {(row, column): int(text) for column, row, text in zip(figures.x, figures.y, figures.texts, strict=True)}
    assert drawn == {pair: pairs.count(pair) for pair in pairs}


def test_coverage_is_the_accuracy_of_the_surest():
    estimate, line = result("predict").assessed.estimate, marks("predict", "coverage", Line)[-1]
    right = estimate.right[np.argsort(-estimate.confidence)]
    assert np.allclose(line.y, [right[: round(share * len(right))].mean() for share in line.x])


def test_calibration_groups_average_to_the_whole():
    estimate, (points,) = result("predict").assessed.estimate, marks("predict", "calibration", Points)
    sizes = [int(tip.split()[0]) for tip in points.tips]
    assert np.average(points.x, weights=sizes) == pytest.approx(estimate.confidence.mean())
    assert np.average(points.y, weights=sizes) == pytest.approx(estimate.accuracy)


def test_ranking_charts_agree_with_the_summary():
    ranking, roc = result("rank"), marks("rank", "roc", Line)[-1]
    assert 2 * np.trapezoid(roc.y, roc.x) - 1 == pytest.approx(ranking.auc_prime)
    assert marks("rank", "alc", Line)[0].y[-1] == pytest.approx(ranking.auc_prime)
    assert marks("rank", "alc", Points)[0].y == pytest.approx([ranking.alc_prime_k])


def test_a_new_node_lies_on_the_shading_of_its_class():
    space, table = chart("project", "space"), result("project").table
    (backdrop,), (points,) = marks("project", "space", Backdrop), marks("project", "space", Points)
    new = [index for index, outline in enumerate(points.outlines) if outline != "#ffffff"]
    assert len(new) == np.count_nonzero(table["ties"]) > 0
    rows, columns, _ = backdrop.pixels.shape
    under = backdrop.pixels[
        ((1 - space.y.share(points.y)) * rows).astype(int), (space.x.share(points.x) * columns).astype(int)
    ]
    hues = np.array([255 - channels(key.colour) for key in space.legend[:3]])
    shading = ((255.0 - under) @ hues.T / np.linalg.norm(hues, axis=1)).argmax(axis=1)
    assert np.mean([space.legend[shading[index]].colour == points.colours[index] for index in new]) > 0.8


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.filterwarnings("error::UserWarning")
def test_each_chart_is_svg_and_a_figure(kind):
    pytest.importorskip("matplotlib")
    charts, figures = result(kind).page().charts(), result(kind).figures()
    assert list(figures) == [own.name for own in charts]
    for own in charts:
        circles = ElementTree.fromstring(svg(own)).findall(".//circle")
        (drawn,) = figures[own.name].axes
        assert len(circles) == sum(
            len(group.get_offsets()) for group in drawn.collections if type(group).__name__ == "PathCollection"
        )
        assert drawn.get_xlim() == pytest.approx((own.x.start, own.x.end))
        figures[own.name].savefig(io.BytesIO(), format="png", dpi=30)  # "$_^$" would fail, were it read as mathematics


def test_a_figure_keeps_names_as_text():
    pytest.importorskip("matplotlib")
    figure = result("compare-target").figures()["roc"]
    assert {text.get_text() for text in figure.legends[0].get_texts()} == {"vote", "harmonic", "chance"}
    assert MARKUP[:15] in result("predict").figures()["confusion"].axes[0].get_yticklabels()[0].get_text()


def test_png_is_read_back():
    image = pytest.importorskip("PIL.Image")
    pixels = np.random.default_rng(0).integers(0, 256, (5, 7, 3), np.uint8)
    assert (np.asarray(image.open(io.BytesIO(_png(pixels)))) == pixels).all()


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e6))
def test_an_axis_covers_its_values_with_a_few_distinct_ticks(low, span):
    axis = axes.linear("", low, low + span)
    assert -1e-6 <= axis.share(low) < axis.share(low + span) <= 1 + 1e-6
    assert 2 <= len({value for value, _ in axis.ticks}) <= 8


def test_classes_have_distinct_colours():
    assert len(set(class_colours(np.arange(MOST_COLOURS)))) == MOST_COLOURS


def test_forces_match_dense_sums():
    adjacency, rng = simulate.network(40, 120, weighted=True).network.adjacency, np.random.default_rng(0)
    places, forces = rng.standard_normal((2, 40)).astype(np.float32), np.zeros((5, 40), np.float32)
    _forces(0, 40, adjacency.indptr, adjacency.indices, adjacency.weights, *places, forces)
    apart = places[:, :, None] - places[:, None, :]
    closeness = 1 / (1 + (apart**2).sum(axis=0))
    pull = -(adjacency.to_scipy().toarray() * closeness * apart).sum(axis=2)
    expected = np.vstack([pull, (closeness**2 * apart).sum(axis=2), closeness.sum(axis=1)])
    assert np.allclose(forces, expected, atol=1e-4)


def test_the_layout_parts_communities_without_seeing_them():
    made = simulate.network(400, 2400, 4, homophily=0.9)
    places, codes = layout(made.network.adjacency, 780, 600, np.full(400, 4.0)), made.truth.per_node(400)
    distances = np.linalg.norm(places[:, None] - places, axis=2) + np.diag(np.full(400, np.inf))
    assert (codes[distances.argmin(axis=1)] == codes).mean() > 0.85
    assert np.quantile(distances.min(axis=1), 0.05) > 7
    assert ((places > 0) & (places < [780, 600])).all()


def test_a_sample_keeps_its_focus_and_its_edges():
    adjacency, focus = simulate.network(50_000, 150_000, shape="uniform").network.adjacency, np.arange(0, 50_000, 1000)
    nodes = sample_nodes(adjacency, focus)
    assert len(nodes) == SAMPLE_SIZE
    assert np.isin(focus, nodes).all()
    assert (adjacency.among(nodes).degrees > 0).mean() > 0.99
