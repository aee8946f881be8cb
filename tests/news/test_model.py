import json

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax

from benchmarks.news_accuracy import documents, spans_by_shortcut
from nodelabel import InputError
from nodelabel.news.bert import LAYOUTS
from nodelabel.news.model import NameModel

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ann", "met", "bob"]
WIDTH, HEADS, POSITIONS = 32, 2, 12


def tiny_model(folder, family, **changes):
    """Write a one-layer model with random weights. Return the plain forward pass from tokens to probabilities."""
    rng, layout, weights = np.random.default_rng(0), LAYOUTS[family], {}

    def tensor(name, *shape):
        weights[name] = rng.normal(0, shape[-1] ** -0.5, shape).astype(np.float32)
        return weights[name]

    def dense(name, size=WIDTH):
        weight, bias = tensor(f"{name}.weight", size, WIDTH), tensor(f"{name}.bias", size)
        return lambda x: x @ weight.T + bias

    def norm(name):
        scale, shift = tensor(f"{name}.weight", WIDTH), tensor(f"{name}.bias", WIDTH)
        scale += 1
        return lambda x: (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True) * scale + shift

    words = tensor(f"{family}.embeddings.word_embeddings.weight", len(WORDS), WIDTH)
    places = tensor(f"{family}.embeddings.position_embeddings.weight", POSITIONS, WIDTH)
    kind = tensor("bert.embeddings.token_type_embeddings.weight", 2, WIDTH)[0] if family == "bert" else 0
    first_norm, classify = norm(f"{family}.embeddings.LayerNorm"), dense("classifier", 3)
    *projections, mix, mix_norm, widen, narrow, out_norm = (
        (norm if "norm" in part.lower() else dense)(f"{layout.layer}.0.{part}") for part in layout.parts
    )
    labels = {"0": "O", "1": "B-PER", "2": "I-PER"}
    config = {"model_type": family, layout.layers: 1, layout.heads: HEADS, "max_position_embeddings": POSITIONS}
    (folder / "config.json").write_text(json.dumps(config | {"id2label": labels} | changes))
    (folder / "vocab.txt").write_text("\n".join(WORDS))
    save_file(weights, folder / "model.safetensors")

    def forward(tokens):
        x = first_norm(words[tokens] + places[: len(tokens)] + kind)
        q, k, v = (project(x).reshape(len(x), HEADS, -1).swapaxes(0, 1) for project in projections)
        attended = softmax(q @ k.swapaxes(1, 2) / np.sqrt(WIDTH / HEADS), -1) @ v
        x = mix_norm(x + mix(attended.swapaxes(0, 1).reshape(x.shape)))
        wide = widen(x)
        return softmax(classify(out_norm(x + narrow(wide * (1 + erf(wide / np.sqrt(2))) / 2))), -1)

    return forward


@pytest.mark.parametrize("family", LAYOUTS)
def test_the_graph_equals_a_plain_forward_pass(tmp_path, family):
    expected = tiny_model(tmp_path, family)([2, 5, 6, 7, 3])[1:-1]
    short, long = NameModel(str(tmp_path)).tag(["Ann met Bob", "ann " * 30])
    np.testing.assert_allclose(short.at([0, 4, 8]), np.c_[1 - expected[:, 0], expected[:, 1]], atol=0.02)
    assert not long.at([100]).any()


def test_a_reading_does_not_depend_on_its_batch(model):
    texts = ["We met Ann Lee in Rome", "We saw the dog in Paris"]
    assert np.array_equal(model.tag(texts)[0].chances, model.tag(texts[:1])[0].chances)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model_type": "gpt2"}, "not a BERT"),
        ({"id2label": {"0": "O"}}, "no PER class"),
        ({"num_hidden_layers": 2}, "cannot be read"),
        ({"num_hidden_layers": 0}, "the weights bert.encoder.layer.0.*would run wrongly"),
        ({"position_embedding_type": "relative_key"}, "relative_key.*would run wrongly"),
        ({"hidden_act": "relu"}, "relu.*would run wrongly"),
        ({"is_decoder": True}, "is_decoder.*would run wrongly"),
        ({"architectures": ["BertCrf"]}, "BertCrf.*would run wrongly"),
    ],
)
def test_an_unfit_model_is_refused(tmp_path, changes, message):
    tiny_model(tmp_path, "bert", **changes)
    with pytest.raises(InputError, match=message):
        NameModel(str(tmp_path)).tag(["Ann"])


def test_a_missing_model_names_the_remedy(tmp_path, monkeypatch):
    def offline(*arguments, **options):
        raise OSError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    for name in (str(tmp_path), "some/model"):
        with pytest.raises(InputError, match=r"is missing.*`model` a folder"):
            NameModel(name).tag(["Ann"])


def test_names_in_an_eighth_of_wikigold(shared, model):
    gold = documents(shared / "news" / "ner_wikigold" / "gold.jsonl")[::8]
    truth = {(number, *span) for number, document in enumerate(gold) for span in document["spans"]}
    found = spans_by_shortcut([document["text"] for document in gold], model)
    assert 2 * len(truth & found) / (len(truth) + len(found)) > 0.8
