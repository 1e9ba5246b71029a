"""The three kinds of pretrained network, each run by its own library."""

import sys
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from kovec.encoders.pretrained.files import ModelFiles, library
from kovec.encoders.pretrained.settings import PretrainedSettings
from kovec.errors import KovecError

Role = Literal["text", "query", "passage"]

_TOKENS_IN_A_BATCH = 8192


class Network(ABC):
    # Of the `tokenizers` library, or of transformers.
    tokenizer: Any
    most_tokens: int

    @abstractmethod
    def vectors(self, texts: list[str], prompt: str, role: Role) -> NDArray[np.float32]:
        """Of texts that all have the same number of tokens, once they are cut."""

    def rows(self, texts: list[str], prompt: str, role: Role) -> NDArray[np.float32]:
        """Each text's vector, then how many tokens it has, has unknown, and has lost."""
        counts = np.array(self._counts([prompt + text for text in texts]))
        # A batch holds texts of one length, so there is no padding that could change a vector.
        by_length = defaultdict(list)
        for number, length in enumerate(np.minimum(counts[:, 2], self.most_tokens).tolist()):
            by_length[length].append(number)
        by_length.pop(0, None)
        batches = [
            numbers[start : start + step]
            for length, numbers in by_length.items()
            for step in [max(_TOKENS_IN_A_BATCH // length, 1)]
            for start in range(0, len(numbers), step)
        ]
        made = [self.vectors([texts[at] for at in batch], prompt, role) for batch in batches]
        size = (made[0] if made else self.vectors(["가"], prompt, role)).shape[1]
        vectors = np.zeros((len(texts), size), np.float32)
        for batch, rows in zip(batches, made, strict=True):
            vectors[batch] = rows
        counts[:, 2] = np.maximum(counts[:, 2] - self.most_tokens, 0)
        return np.hstack([vectors, counts], dtype=np.float32)

    def _counts(self, texts: list[str]) -> list[tuple[int, int, int]]:
        """Each text's own tokens, the unknown ones among them, and all with the special ones."""
        tokenizer = self.tokenizer
        if callable(tokenizer):
            ids = tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
            unknown, special = tokenizer.unk_token_id, tokenizer.num_special_tokens_to_add()
        else:
            ids = [one.ids for one in tokenizer.encode_batch(texts, add_special_tokens=False)]
            unknown, special = tokenizer.token_to_id(getattr(tokenizer.model, "unk_token", "")), 0
        return [(len(one), one.count(unknown), len(one) + special) for one in ids]


class Transformer(Network):
    """A BERT-like encoder or a GPT-like decoder, with the states of one layer pooled."""

    def __init__(self, files: ModelFiles, settings: PretrainedSettings) -> None:
        self.torch, transformers = library("torch"), library("transformers")
        modules = files.described("modules.json")
        if modules and not modules[0]["type"].endswith("Transformer"):
            raise KovecError(f"layer and pooling are for transformers, and {files.name} is none")
        inner = modules[0]["path"] or "." if modules else "."
        folder, own = files.folder / inner, files.described(f"{inner}/sentence_bert_config.json")
        with _quiet():
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_LOCAL)
            model, loading = transformers.AutoModel.from_pretrained(
                folder, dtype=settings.precision, output_loading_info=True, **_LOCAL
            )
        unused = ("pooler.", "decoder.")
        if missing := sorted(key for key in loading["missing_keys"] if not key.startswith(unused)):
            raise KovecError(f"{files.name} lacks {len(missing)} weights, such as {missing[0]}")
        _check_tokenizer(self.tokenizer, files)
        self.model = (model.get_encoder() if model.config.is_encoder_decoder else model).eval()
        self.model.to(_device())
        self.most_tokens = min(
            own.get("max_seq_length") or self.tokenizer.model_max_length, _positions(model)
        )
        self.layer = -1 if settings.layer is None else settings.layer
        self.pooling = settings.pooling or _own_pooling(files)
        if not -(layers := model.config.num_hidden_layers) - 1 <= self.layer <= layers:
            raise KovecError(
                f"layer: {files.name} has the layers 0 (its embeddings) to {layers}, and no layer "
                f"{self.layer}"
            )
        if self.pooling == "cls" and not self.tokenizer.cls_token:
            raise KovecError(f"pooling: {files.name} has no cls token; choose mean, last or max")

    def vectors(self, texts: list[str], prompt: str, role: Role) -> NDArray[np.float32]:
        cut = {"truncation": True, "max_length": self.most_tokens}
        ids = self.tokenizer([prompt + text for text in texts], **cut)["input_ids"]
        with self.torch.inference_mode():
            given = self.torch.tensor(ids, device=self.model.device)
            output = self.model(
                given, attention_mask=self.torch.ones_like(given), output_hidden_states=True
            )
        states = output.hidden_states[self.layer].float()
        pooled = {
            "mean": states.mean(1),
            "max": states.amax(1),
            "cls": states[:, 0],
            "last": states[:, -1],
        }
        return pooled[self.pooling].cpu().numpy()


class SentenceModel(Network):
    """A model of sentence-transformers, with all its own modules."""

    def __init__(self, files: ModelFiles, settings: PretrainedSettings) -> None:
        kind = library("sentence_transformers").SentenceTransformer
        with _quiet():
            self.model = kind(
                str(files.folder),
                device=str(_device()),
                model_kwargs={"dtype": settings.precision},
                **_LOCAL,
            ).to(getattr(library("torch"), settings.precision))
        self.tokenizer = self.model.tokenizer
        self.most_tokens = int(min(self.model.max_seq_length or sys.maxsize, sys.maxsize))
        _check_tokenizer(self.tokenizer, files)

    def vectors(self, texts: list[str], prompt: str, role: Role) -> NDArray[np.float32]:
        model = self.model
        encode = {"text": model.encode, "query": model.encode_query}.get(
            role, model.encode_document
        )
        return encode(texts, prompt=prompt, batch_size=len(texts), show_progress_bar=False)


class Model2Vec(Network):
    """It needs no PyTorch."""

    def __init__(self, files: ModelFiles, settings: PretrainedSettings) -> None:
        if settings.layer is not None or settings.pooling not in (None, "mean"):
            raise KovecError(f"{files.name} is a static model: it has no layers, and takes a mean")
        self.model = library("model2vec").StaticModel.from_pretrained(files.folder)
        self.tokenizer = library("tokenizers").Tokenizer.from_str(self.model.tokenizer.to_str())
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.most_tokens = self.model.max_length or sys.maxsize

    def vectors(self, texts: list[str], prompt: str, role: Role) -> NDArray[np.float32]:
        return self.model.encode([prompt + text for text in texts])


_LOCAL = {"trust_remote_code": False, "local_files_only": True}


def open_network(files: ModelFiles, settings: PretrainedSettings) -> Network:
    if (weights := files.folder / "model.safetensors").is_file():
        with safe_open(weights, "numpy") as opened:
            if "embeddings" in opened.keys():  # noqa: SIM118  It is no dict.
                return Model2Vec(files, settings)
    as_published = settings.layer is None and not settings.pooling
    kind = SentenceModel if as_published and files.described("modules.json") else Transformer
    return kind(files, settings)


def _device() -> Any:
    from kovec.devices import best_device

    return best_device()


def _positions(model: Any) -> int:
    """RoBERTa's begin after the number of its padding token."""
    skipped = getattr(getattr(model, "embeddings", None), "padding_idx", None)
    positions = getattr(model.config, "max_position_embeddings", None) or -1
    return positions - (0 if skipped is None else skipped + 1) if positions > 0 else sys.maxsize


def _own_pooling(files: ModelFiles) -> str:
    """That of sentence-transformers' module, whose settings have had two spellings."""
    for module in files.described("modules.json"):
        if module["type"].endswith(".Pooling"):
            own = files.described(f"{module['path']}/config.json")
            modes = str([own.get("pooling_mode"), *(name for name in own if own[name] is True)])
            return next((mode for mode in ("cls", "last", "max") if mode in modes), "mean")
    return "mean"


def _check_tokenizer(tokenizer: Any, files: ModelFiles) -> None:
    # transformers makes up an empty tokenizer for a folder that has none.
    if callable(tokenizer) and len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise KovecError(f"{files.name} has no tokenizer's files: save its tokenizer there too")


@contextmanager
def _quiet() -> Iterator[None]:
    """Loading would list the weights of heads that are rightly left out, and draw a bar."""
    logging = library("transformers").logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
