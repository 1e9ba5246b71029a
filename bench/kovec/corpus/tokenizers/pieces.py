"""SentencePiece, trained on the corpus. It is an extra."""

import base64
import io
import re
from collections.abc import Sequence

from kovec.corpus.settings import CorpusSettings
from kovec.corpus.tokenizers.latin import LATIN
from kovec.corpus.tokenizers.standins import STAND_IN
from kovec.corpus.tokenizers.tokenizer import Tokenizer, extra_version
from kovec.errors import KovecError

_SPACE = "▁"
# A word begins after these too, though no space stands before it.
_OPENING = re.compile(r"""(?:[(\[<《〈「『‘“·…,/~]|(?<!\S)['"])(?=[^\W\d])""")
_LONGEST_LINE = 1000
# The model's last digits depend on the number of threads, so that does not follow the machine.
_THREADS = 4


class SentencePieceTokenizer(Tokenizer):
    """A piece that goes on with a word has a hyphen, as a particle has in `lemma`: 서울 -에서."""

    ignores = ("tokens",)
    learns_from = 10_000_000

    def __init__(self, settings: CorpusSettings) -> None:
        super().__init__(settings)
        self.identify(settings)
        if not settings.lexicon.model:
            raise KovecError(
                "tokenizer: sentencepiece is trained on a corpus, so it cannot go with vectors "
                "from elsewhere"
            )
        from sentencepiece import SentencePieceProcessor

        self._model = SentencePieceProcessor(model_proto=base64.b64decode(settings.lexicon.model))
        whole = f"[{LATIN}]+" if settings.keep_latin else STAND_IN.pattern
        self._whole = re.compile(f"({whole})")

    @classmethod
    def identify(cls, settings: CorpusSettings) -> dict[str, str]:
        return {"engine": f"sentencepiece {extra_version('sentencepiece', 'sentencepiece')}"}

    @classmethod
    def learn(cls, settings: CorpusSettings, paragraphs: Sequence[str]) -> str:
        from sentencepiece import SentencePieceTrainer

        lines = (
            _spaced(text[start : start + _LONGEST_LINE])
            for text in paragraphs
            for start in range(0, len(text), _LONGEST_LINE)
        )
        model = io.BytesIO()
        try:
            SentencePieceTrainer.train(
                sentence_iterator=lines,
                model_writer=model,
                vocab_size=settings.pieces,
                hard_vocab_limit=False,  # A small text gets as many as it has.
                normalization_rule_name="identity",  # Or ㅋ would become an initial jamo.
                add_dummy_prefix=False,
                remove_extra_whitespaces=False,
                max_sentence_length=8 * _LONGEST_LINE,
                num_threads=_THREADS,
                minloglevel=2,
            )
        except RuntimeError as error:
            if needed := re.search(r"smaller than required_chars\. \d+ vs (\d+)", str(error)):
                raise KovecError(
                    f"pieces: this text needs at least {int(needed[1]):,}, one for each character"
                ) from error
            raise KovecError(f"SentencePiece cannot learn from this text: {error}") from error
        return base64.b64encode(model.getvalue()).decode()

    def split(self, sentence: str) -> list[str]:
        tokens, begins = [], True
        for at, part in enumerate(self._whole.split(_spaced(sentence))):
            for piece in [_SPACE + part] if at % 2 else self._model.encode(part, out_type=str):
                if bare := piece.lstrip(_SPACE):
                    goes_on = not begins and bare == piece and bare[0].isalnum()
                    tokens.append(f"-{bare}" if goes_on else bare)
                begins = not bare
        return tokens


def _spaced(text: str) -> str:
    return " " + _OPENING.sub(r"\g<0> ", text)
