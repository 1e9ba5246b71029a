"""A pretrained model's files: in a folder of the user's, or from the Hugging Face Hub."""

import json
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property, partial, partialmethod
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from kovec.errors import KovecError
from kovec.keys import file_digest, make_key

_DESCRIPTIONS = ["*.json", "*.txt", "*.model", "*.codes"]
# In order of preference. transformers reads the second without running a pickle's code.
_WEIGHTS = ["*.safetensors", "*pytorch_model*.bin"]
_NOT_NEEDED = ["onnx/*", "openvino/*", "checkpoint-*", "eval/*", ".*"]


def library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise KovecError(
            f"pretrained models need {name}, which cannot be imported ({error}): "
            'pip install ".[pretrained]"'
        ) from error


@dataclass(frozen=True)
class ModelFiles:
    name: str
    # The Hub's commit, or a digest of the folder's files.
    revision: str
    folder: Path
    on_hub: bool = False

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        has_weights = any(file for pattern in _WEIGHTS for file in folder.glob(pattern))
        has_network = has_weights and (folder / "config.json").is_file()
        if not (has_network or (folder / "modules.json").is_file()):
            raise KovecError(
                f"{folder} is not a pretrained model's folder, which has a config.json and "
                "weights, or a modules.json"
            )
        digests = {name: file_digest(folder / name) for name in _needed_in(folder)}
        return cls(folder.resolve().name, make_key(digests), folder.resolve())

    @classmethod
    def from_hub(cls, name: str, revision: str | None = None) -> Self:
        bar = library("huggingface_hub.utils").tqdm
        # No bar for files that are there already.
        late_bar = type("LateBar", (bar,), {"__init__": partialmethod(bar.__init__, delay=2)})
        download = partial(library("huggingface_hub").snapshot_download, tqdm_class=late_bar)
        for weights in _WEIGHTS:
            wanted = {"allow_patterns": [*_DESCRIPTIONS, weights], "ignore_patterns": _NOT_NEEDED}
            try:
                folder = Path(download(name, revision=revision, **wanted))
            except Exception as error:  # Those of the Hub and of its HTTP client have no one base.
                raise KovecError(
                    f"hf:{name} is no folder, and the Hugging Face Hub did not give it. Check the "
                    f"name, the revision and the network. {summary(error)}"
                ) from error
            if any(folder.rglob(weights)):
                return cls(name, folder.name, folder, on_hub=True)
        raise KovecError(f"hf:{name} has no weights for PyTorch or in safetensors")

    @cached_property
    def names(self) -> list[str]:
        return _needed_in(self.folder)

    @property
    def weight_bytes(self) -> int:
        weights = (name for name in self.names if _matches(name, _WEIGHTS))
        return sum((self.folder / name).stat().st_size for name in weights)

    def described(self, name: str) -> Any:
        """The content of a JSON file, which is empty where there is no such file."""
        path = self.folder / name
        try:
            return json.loads(path.read_bytes()) if path.is_file() else {}
        except ValueError as error:
            raise KovecError(f"{path} is damaged: {error}") from error

    def refuse_code(self) -> None:
        """Without its code such a model may still load, as another network with wrong vectors."""
        configs = (name for name in self.names if name.endswith("config.json"))
        asking = [name for name in configs if "auto_map" in self.described(name)]
        kinds = (module["type"] for module in self.described("modules.json"))
        if not all(kind.startswith("sentence_transformers.") for kind in kinds):
            asking.append("modules.json")
        if asking:
            raise KovecError(
                f"{self.name} asks in its {asking[0]} to run code of its own, which kovec never "
                "does. If you trust it, load it yourself and give it to kovec in Python"
            )


def summary(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split()):.300}"


def _needed_in(folder: Path) -> list[str]:
    """At the top and in the modules' folders, so not a study's output that lies beside them."""
    modules = ModelFiles(folder.name, "", folder).described("modules.json")
    own = {module["path"] for module in modules} - {"", "."}
    paths = [*folder.iterdir(), *(path for name in own for path in (folder / name).rglob("*"))]
    names = sorted(path.relative_to(folder).as_posix() for path in paths if path.is_file())
    return [name for name in names if _matches(name, [*_DESCRIPTIONS, *_WEIGHTS])]


def _matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)
