"""Tiny pretrained models of each kind, with random weights, built offline."""

from pathlib import Path

import numpy as np
import pytest

SYLLABLES = "가나다라눈비물왕여자남한국서울일본도쿄학교에간내린오는날밥을먹질문글:."
MOST_TOKENS = 16
SIZE = 16


def needs(name: str):
    return pytest.importorskip(name, reason='needs the extra: pip install ".[pretrained]"')


def syllable_tokenizer(marks: bool):
    """A token for each character. With `marks`, a text begins and ends as for BERT."""
    tokenizers = needs("tokenizers")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *SYLLABLES]
    model = tokenizers.models.WordLevel({one: at for at, one in enumerate(tokens)}, "[UNK]")
    tokenizer = tokenizers.Tokenizer(model)
    split = tokenizers.pre_tokenizers.Split(tokenizers.Regex(r"\S"), "removed", invert=True)
    tokenizer.pre_tokenizer = split
    if marks:
        tokenizer.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return tokenizer


def transformer(folder: Path, kind: str = "bert", seed: int = 0) -> Path:
    transformers = needs("transformers")
    needs("torch").manual_seed(seed)
    sizes = {"hidden_size": SIZE, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes |= {"vocab_size": len(SYLLABLES) + 4, "max_position_embeddings": MOST_TOKENS}
    special = {"pad_token": "[PAD]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
    if kind == "gpt2":  # As the real one, it has no padding token.
        special, sizes = {"padding_side": "left"}, sizes | {"bos_token_id": 2, "eos_token_id": 3}
    config = transformers.AutoConfig.for_model(
        kind, intermediate_size=SIZE, initializer_range=0.3, **sizes
    )
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=syllable_tokenizer(kind != "gpt2"), unk_token="[UNK]", **special
    ).save_pretrained(folder)
    return folder


def sentence_model(folder: Path, bert: Path) -> Path:
    """With prompts, the first token's state, and unit length."""
    library = needs("sentence_transformers")
    modules = needs("sentence_transformers.sentence_transformer.modules")
    parts = [modules.Transformer(str(bert)), modules.Pooling(SIZE, "cls"), modules.Normalize()]
    model = library.SentenceTransformer(
        modules=parts, prompts={"query": "질문: ", "passage": "글: "}, device="cpu"
    )
    model.save(str(folder), create_model_card=False)
    return folder


def static_model(folder: Path) -> Path:
    vectors = np.random.default_rng(0).standard_normal((len(SYLLABLES) + 4, SIZE), np.float32)
    model = needs("model2vec").StaticModel(
        vectors, syllable_tokenizer(marks=False), max_length=MOST_TOKENS
    )
    model.save_pretrained(folder)
    return folder
