"""An 8-bit ONNX graph of a BERT or DistilBERT token classifier, built from its published weights."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

Array = NDArray[Any]
_RUNTIME = "com.microsoft"  # the domain of onnxruntime's own fused operators
_LEFT_OVER = re.compile(r"\.pooler\.|^cls\.|^vocab_|_ids$")  # from pretraining; a token classifier ignores them
_WEIGHT_RANGE = 63  # seven bits: full-range products overflow on processors without VNNI


@dataclass(frozen=True)
class Layout:
    """What one family of models calls its settings and tensors."""

    layers: str
    heads: str
    activation: str
    layer: str
    parts: tuple[str, ...]


LAYOUTS = {
    "bert": Layout(
        "num_hidden_layers",
        "num_attention_heads",
        "hidden_act",
        "bert.encoder.layer",
        (
            *("attention.self.query", "attention.self.key", "attention.self.value"),
            *("attention.output.dense", "attention.output.LayerNorm"),
            *("intermediate.dense", "output.dense", "output.LayerNorm"),
        ),
    ),
    "distilbert": Layout(
        "n_layers",
        "n_heads",
        "activation",
        "distilbert.transformer.layer",
        (
            *("attention.q_lin", "attention.k_lin", "attention.v_lin"),
            *("attention.out_lin", "sa_layer_norm"),
            *("ffn.lin1", "ffn.lin2", "output_layer_norm"),
        ),
    ),
}


def unusual_settings(config: Mapping[str, Any]) -> list[str]:
    """The settings that ask for another computation than the one that `build_graph` makes."""
    plain = {LAYOUTS[config["model_type"]].activation: "gelu", "position_embedding_type": "absolute"}
    absent = "is_decoder", "add_cross_attention", "pruned_heads", "auto_map", "quantization_config"
    unusual = [name for name, value in plain.items() if config.get(name, value) != value]
    unusual += [name for name in absent if config.get(name)]
    if not all(name.endswith("BertForTokenClassification") for name in config.get("architectures") or ()):
        unusual.append("architectures")
    return [f"{name} = {str(config[name])[:60]}" for name in unusual]


def build_graph(config: Mapping[str, Any], weights: Mapping[str, Array]) -> tuple[bytes, list[str]]:
    """A model from `tokens` (texts of one length, so without padding) and `positions` to class probabilities.

    Also the names of any weights that it has no place for, such as those of a CRF layer.
    """
    family = config["model_type"]
    layout = LAYOUTS[family]
    graph = _Graph(weights, config.get("layer_norm_eps", 1e-12))
    prefix = f"{family}.embeddings"
    places = graph.tensor(f"{prefix}.position_embeddings.weight")
    if f"{prefix}.token_type_embeddings.weight" in weights:
        places = places + graph.tensor(f"{prefix}.token_type_embeddings.weight")[0]
    words = graph.add("Gather", graph.tensor(f"{prefix}.word_embeddings.weight"), "tokens")
    state = graph.normalise(words, graph.add("Gather", places, "positions"), f"{prefix}.LayerNorm")
    for number in range(config[layout.layers]):
        *projections, mix, mix_norm, widen, narrow, out_norm = (
            f"{layout.layer}.{number}.{part}" for part in layout.parts
        )
        heads = graph.linear(state, *projections)
        attended = graph.add("MultiHeadAttention", *heads, domain=_RUNTIME, num_heads=config[layout.heads])
        state = graph.normalise(state, graph.linear(attended, mix)[0], mix_norm)
        wide = graph.add("Gelu", *graph.linear(state, widen), domain=_RUNTIME)
        state = graph.normalise(state, graph.linear(wide, narrow)[0], out_norm)
    logits = graph.add("MatMul", state, graph.tensor("classifier.weight").T)
    output = graph.add("Softmax", graph.add("Add", logits, graph.tensor("classifier.bias")))
    return graph.finish(output), sorted(name for name in weights.keys() - graph.used if not _LEFT_OVER.search(name))


class _Graph:
    def __init__(self, weights: Mapping[str, Array], epsilon: float) -> None:
        self.weights, self.epsilon = weights, epsilon
        self.used: set[str] = set()
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def tensor(self, name: str) -> Array:
        self.used.add(name)
        return self.weights[name].astype(np.float32, copy=False)

    def add(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Array) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def normalise(self, left: str, right: str, name: str) -> str:
        scale, shift = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return self.add("LayerNormalization", self.add("Add", left, right), scale, shift, epsilon=self.epsilon)

    def linear(self, state: str, *names: str) -> list[str]:
        """Dense layers on one input. Each token has its own scale, so no text's result depends on its batch."""
        largest = self.add("ReduceMax", self.add("Abs", state), axes=[-1])
        scale = self.add("Max", largest, np.array(1e-20, np.float32))
        step, zero = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        small = self.add("QuantizeLinear", self.add("Div", state, scale), step, zero)
        outputs = []
        for name in names:
            weight = self.tensor(f"{name}.weight")
            steps = np.maximum(np.abs(weight).max(axis=1), 1e-20) / _WEIGHT_RANGE
            rounded = np.rint(weight / steps[:, None]).astype(np.int8).T
            product = self.add("MatMulIntegerToFloat", small, rounded, step, steps, zero, domain=_RUNTIME)
            outputs.append(self.add("Add", self.add("Mul", product, scale), self.tensor(f"{name}.bias")))
        return outputs

    def finish(self, output: str) -> bytes:
        inputs = [
            helper.make_tensor_value_info("tokens", TensorProto.INT64, ["texts", "length"]),
            helper.make_tensor_value_info("positions", TensorProto.INT64, ["length"]),
        ]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self.nodes, "names", inputs, outputs, self.constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString()
