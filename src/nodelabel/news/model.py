"""The pretrained model that tells which words of a text are people's names."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import InputError
from nodelabel.core.threads import thread_map
from nodelabel.io.paths import user_path

DEFAULT_MODEL = "dslim/distilbert-NER"
ENGLISH_MODELS = (DEFAULT_MODEL, "dslim/bert-base-NER", "dslim/bert-large-NER")
TOKENS_PER_BATCH = 256  # larger batches leave the processor's cache and are no faster
_NEEDS = "config.json, model.safetensors, and tokenizer.json or vocab.txt"


@dataclass(frozen=True, eq=False)
class Tagged:
    """A text's tokens: where each starts, and its chances of being in a name and of beginning one."""

    starts: Ints
    chances: Floats

    def at(self, offsets: Sequence[int]) -> Floats:
        """The chances of the words that start at these offsets: those of their first tokens."""
        return self.chances[np.searchsorted(self.starts, offsets, side="right") - 1]


class NameModel:
    """A BERT or DistilBERT token classifier with a PER class, named as on the Hugging Face hub or by its folder.

    Nothing is downloaded or loaded until there is a text to read.
    """

    def __init__(self, name: str = DEFAULT_MODEL) -> None:
        self.name = str(folder.resolve()) if (folder := user_path(name)).is_dir() else name
        self.tokens_read = 0

    def tag(self, texts: Sequence[str]) -> list[Tagged]:
        """Read short texts, such as sentences. Tokens past the model's limit count as no name."""
        if not texts:
            return []
        session, tokenizer, classes, limit = self._loaded
        encodings = [tokenizer.encode(text) for text in texts]
        by_length = defaultdict(list)
        for number, encoding in enumerate(encodings):
            by_length[min(len(encoding), limit)].append(number)
        batches = [
            (length, numbers[first : first + size])
            for length, numbers in by_length.items()
            for size in [max(1, TOKENS_PER_BATCH // length)]
            for first in range(0, len(numbers), size)
        ]

        def run(batch: tuple[int, list[int]]) -> Floats:
            length, numbers = batch
            tokens = np.array([encodings[number].ids[:length] for number in numbers], np.int64)
            return session.run(None, {"tokens": tokens, "positions": np.arange(length, dtype=np.int64)})[0] @ classes

        tagged = {}
        for (length, numbers), results in zip(batches, thread_map(run, batches), strict=True):
            self.tokens_read += length * len(numbers)
            for number, result in zip(numbers, results, strict=True):
                starts = np.array([start for start, _ in encodings[number].offsets[:-1]])
                chances = np.zeros((len(starts), 2), np.float32)
                chances[1 : length - 1] = result[1:-1]
                tagged[number] = Tagged(starts, chances)
        return [tagged[number] for number in range(len(texts))]

    @cached_property
    def _loaded(self) -> tuple[Any, Any, Floats, int]:
        import onnxruntime
        from safetensors.numpy import load_file

        from nodelabel.news.bert import LAYOUTS, build_graph, unusual_settings

        try:
            config = json.loads(self._file("config.json").read_bytes())
            if config.get("model_type") not in LAYOUTS:
                raise InputError(f"{self.name} is not a BERT or DistilBERT model. Name one that is with `model`.")
            classes = self._person_classes(config.get("id2label", {}))
            self._refuse(unusual_settings(config))
            graph, unused = build_graph(config, load_file(self._file("model.safetensors")))
            self._refuse([f"the weights {name}" for name in unused])
            tokenizer = self._tokenizer()
        except InputError:
            raise
        except Exception as error:  # these libraries raise plain Exceptions
            raise InputError(f"The model {self.name} cannot be read ({error!r}). It needs whole {_NEEDS}.") from None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # whole batches are shared out instead
        options.log_severity_level = 3
        session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        return session, tokenizer, classes, config["max_position_embeddings"]

    def _refuse(self, oddities: list[str]) -> None:
        if oddities:
            raise InputError(
                f"The model {self.name} has {', '.join(oddities[:3])}, which nodelabel would run wrongly. "
                "Name a plain BERT or DistilBERT token classifier with `model`."
            )

    def _person_classes(self, labels: dict[str, str]) -> Floats:
        """The matrix that takes class probabilities to the chances of being in a name and of beginning one."""
        classes = np.zeros((len(labels), 2), np.float32)
        for number, label in labels.items():
            parts = set(re.split("[-_]", label.upper()))
            if parts & {"PER", "PERS", "PERSON"}:
                classes[int(number)] = 1, bool(parts & {"B", "S", "U"})  # S and U mark a name of one token
        if not classes.any():
            raise InputError(f"The model {self.name} has no PER class. Name a named-entity model with `model`.")
        return classes

    def _tokenizer(self) -> Any:
        from tokenizers import BertWordPieceTokenizer, Tokenizer

        if path := self._find("tokenizer.json"):
            tokenizer = Tokenizer.from_file(str(path))
        else:
            path = self._find("tokenizer_config.json")
            settings = json.loads(path.read_bytes()) if path else {}
            kind = settings.get("tokenizer_class") or "BertTokenizer"
            self._refuse([] if re.fullmatch("(Distil)?BertTokenizer(Fast)?", kind) else [f"the tokenizer {kind}"])
            tokenizer = BertWordPieceTokenizer(
                str(self._file("vocab.txt")),
                lowercase=settings.get("do_lower_case", True),
                strip_accents=settings.get("strip_accents"),
                handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
            )
        tokenizer.no_padding()
        tokenizer.no_truncation()
        marks = tokenizer.encode("a").special_tokens_mask
        self._refuse([] if marks[0] == marks[-1] == 1 and sum(marks) == 2 else ["a tokenizer without [CLS] and [SEP]"])
        return tokenizer

    def _file(self, name: str) -> Path:
        if path := self._find(name):
            return path
        raise InputError(
            f"The name model {self.name} is missing: its {name} is not on this machine and could not be downloaded. "
            f"Check the name and the connection to huggingface.co, or give `model` a folder with {_NEEDS}."
        )

    def _find(self, name: str) -> Path | None:
        """A file of the model. A copy in the hub's cache is used without asking the hub, so it never changes."""
        if Path(self.name).is_dir():
            return path if (path := Path(self.name, name)).is_file() else None
        from huggingface_hub import hf_hub_download

        for offline in (True, False):
            try:
                return Path(hf_hub_download(self.name, name, local_files_only=offline))
            except Exception:  # the hub's errors have no common base
                continue
        return None
