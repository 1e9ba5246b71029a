"""Pretrained models: sentence-transformers, model2vec, BERT-like encoders and GPT-like decoders."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kovec.encoders.base import UNKNOWN, Encoder, FoundWords, State, encoded
from kovec.encoders.cached import cached_rows
from kovec.encoders.pretrained.files import ModelFiles, summary
from kovec.encoders.pretrained.networks import Network, Role, open_network
from kovec.encoders.pretrained.settings import PretrainedSettings, split_settings
from kovec.encoders.saved import FOLDER_KEY
from kovec.errors import KovecError
from kovec.keys import make_key
from kovec.progress import notice
from kovec.text import normalise

# Raise it when a change gives other vectors from the same files.
_VERSION = 1
# Each of a network's rows ends with these counts of tokens.
_TOKENS, _UNKNOWN, _LOST = -3, -2, -1
_PROMPT_NAMES = {"text": [], "query": ["query"], "passage": ["document", "passage", "corpus"]}
_ORDINARY_KOREAN = "오늘 아침에 친구와 함께 학교에 가서 한국의 역사를 공부했다."


@dataclass(frozen=True, eq=False, repr=False)
class PretrainedEncoder(Encoder):
    """Its weights are loaded when a text is first missing from the cache."""

    settings_of_use = tuple(PretrainedSettings.model_fields)

    files: ModelFiles
    settings: PretrainedSettings = field(default_factory=PretrainedSettings)
    # The hashes of the texts that it has cut.
    _cut: set[int] = field(default_factory=set, init=False)

    @classmethod
    def named(cls, source: str, base: Path = Path()) -> Self:
        """hf:NAME, hf:NAME@REVISION or hf:FOLDER, with any settings after commas."""
        name, settings = split_settings(source)
        if not name:
            raise KovecError("give a model's name after hf:, as in hf:openai-community/gpt2")
        if (folder := base / Path(name).expanduser()).exists() or name[0] in "./~":
            return cls(ModelFiles.in_folder(folder), settings)
        name, _, revision = name.partition("@")
        return cls(ModelFiles.from_hub(name, revision or None), settings)

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self.settings.changed().items())
        return f"<kovec model: {self.pretrained[0]}{settings}>"

    @property
    def pretrained(self) -> list[str]:
        return [f"{self.files.name}@{self.files.revision}"]

    @property
    def size_bytes(self) -> int:
        return self.files.weight_bytes

    @property
    def key(self) -> str:
        return make_key("pretrained", _VERSION, self.files.revision, self.settings.changed())

    def used_as(self, settings: Mapping[str, Any]) -> Self:
        names = self.settings_of_use
        given = {name: settings[name] for name in names if settings.get(name) is not None}
        return replace(self, settings=self.settings.but(**given)) if given else self

    def embed(self, texts: list[str], role: Role = "text") -> NDArray[np.float32]:
        rows = self._rows(texts, role)
        if (cut := np.flatnonzero(rows[:, _LOST])).size and not self._cut:
            most = rows[cut[0], _TOKENS] - rows[cut[0], _LOST]
            notice(
                f"{self.files.name} reads only {most:,.0f} tokens of a text, so {len(cut):,} of "
                f"these {len(texts):,} texts were truncated"
            )
        self._cut.update(hash(texts[at]) for at in cut)
        return np.ascontiguousarray(rows[:, :_TOKENS])

    def encode_queries(self, texts: str | Iterable[str]) -> NDArray[np.float32]:
        return encoded(partial(self.embed, role="query"), texts)

    def encode_passages(self, texts: str | Iterable[str]) -> NDArray[np.float32]:
        return encoded(partial(self.embed, role="passage"), texts)

    def look_up(self, items: Sequence[Sequence[str]]) -> FoundWords:
        """All words without a known token would share one vector, so they get none."""
        found = super().look_up(items)
        counts = self._rows(["", *found.embedding.words], "text")[:, _TOKENS:]
        known = counts[:, _TOKENS] - counts[:, _UNKNOWN]
        # The first row has only the prompt's tokens.
        unknown = np.flatnonzero((known[1:] <= known[0]) & (counts[1:, _UNKNOWN] > 0))
        found.embedding.vectors[unknown] = 0
        rows = found.rows | {found.word(row): UNKNOWN for row in unknown.tolist()}
        return FoundWords(replace(found.embedding), rows, notes=self.notes_on(list(rows)))

    def notes_on(self, texts: Sequence[str]) -> list[str]:
        notes, different = [], set(texts)
        if cut := sum(hash(text) in self._cut for text in different):
            notes.append(
                f"truncated texts: {cut:,} of {len(different):,} were too long for the model, "
                "which read only a part of each"
            )
        empty, korean = self._rows(["", _ORDINARY_KOREAN], "text")[:, _TOKENS:]
        tokens, unknown, _ = korean - empty
        if tokens > len(_ORDINARY_KOREAN) or unknown > tokens / 2:
            notes.append("little Korean: the model's tokenizer lacks even common syllables")
        return notes

    def state(self) -> State:
        """It only points to the files, which saving copies."""
        config = {
            "name": self.files.name,
            "revision": self.files.revision,
            "on_hub": self.files.on_hub,
            "settings": self.settings.changed(),
            "files": {FOLDER_KEY: str(self.files.folder), "names": self.files.names},
        }
        # An encoder is known by its arrays, and this one stands for the weights.
        return State(config, {"key": np.frombuffer(self.key.encode(), np.uint8)})

    @classmethod
    def restore(cls, state: State) -> Self:
        config, folder = state.config, Path(state.config["files"][FOLDER_KEY])
        name, revision = config["name"], config["revision"]
        files = ModelFiles(name, revision, folder, config["on_hub"])
        is_whole = all((folder / one).is_file() for one in config["files"]["names"])
        if files.on_hub and not is_whole:
            files = ModelFiles.from_hub(name, revision)
        elif not files.on_hub and not (is_whole and files.in_folder(folder).revision == revision):
            raise KovecError(f"the files of {name} in {folder} have changed, or are gone")
        return cls(files, PretrainedSettings(**config["settings"]))

    def _rows(self, texts: list[str], role: Role) -> NDArray[np.float32]:
        def compute(block: list[str]) -> NDArray[np.float32]:
            return self._network.rows(block, self._prompt(role), role)

        clean, title = list(map(normalise, texts)), f"Encoding with {self.files.name}"
        return cached_rows(make_key(self.key, role), clean, compute, title)

    def _prompt(self, role: Role) -> str:
        """The one given, else the model's own for this role, else its default one."""
        given = self.settings
        own = self.files.described("config_sentence_transformers.json")
        prompts = own.get("prompts") or {}
        asked = {"query": given.query_prompt, "passage": given.passage_prompt}.get(role)
        named = [prompts.get(name) or None for name in _PROMPT_NAMES[role]]
        choices = [asked, *named, given.prompt, prompts.get(own.get("default_prompt_name")), ""]
        return next(choice for choice in choices if choice is not None)

    @cached_property
    def _network(self) -> Network:
        try:
            self.files.refuse_code()
            return open_network(self.files, self.settings)
        except KovecError:
            raise
        except Exception as error:  # The libraries raise anything at a damaged or foreign folder.
            raise KovecError(f"{self.files.name} cannot be loaded. {summary(error)}") from error
