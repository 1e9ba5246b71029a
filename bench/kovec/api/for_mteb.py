"""A model in the form that MTEB, the benchmark of text embeddings, evaluates."""

from collections.abc import Iterable, Mapping
from typing import Any

from kovec.errors import KovecError
from kovec.keys import make_key
from kovec.store.encoders import encoder_digest, state_of
from kovec.study.opening import Source, load


def for_mteb(model: Source, name: str = "model") -> Any:
    """Whatever `load` takes, for `mteb.evaluate`. MTEB files its results under kovec/NAME."""
    try:
        from mteb.models.abs_encoder import AbsEncoder
        from mteb.models.model_meta import ModelMeta, ScoringFunction
    except ImportError as error:
        raise KovecError(f'this needs MTEB ({error}): pip install "mteb>=2"') from error
    encoder = load(model)
    state = state_of(encoder)
    # MTEB reuses the results of a name and revision, so another model must have another revision.
    revision = make_key(encoder_digest(encoder), state and state.config)
    cosine = ScoringFunction.COSINE
    by_prompt = {"query": encoder.encode_queries, "document": encoder.encode_passages}

    class KovecModel(AbsEncoder):
        mteb_model_meta = ModelMeta.create_empty(
            {"name": f"kovec/{name}", "revision": revision, "similarity_fn_name": cosine}
        )

        def encode(self, inputs: Iterable[Mapping[str, list[str]]], **about: Any) -> Any:
            encode = by_prompt.get(about.get("prompt_type") or "", encoder.encode)
            return encode([text for batch in inputs for text in batch["text"]])

    return KovecModel()
