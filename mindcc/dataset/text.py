"""Vocabularies, and transforms of text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mindcc._absent import refuse_absent
from mindcc._checkpoint.files import PathLike, as_path
from mindcc._tensor import settings as check
from mindcc._tensor.dtype import DTypeLike, numpy_type
from mindcc.dataset.chunks import reading
from mindcc.dataset.dataset import Dataset
from mindcc.dataset.transforms import OfOneRow, TypeCast
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError, DataError

__all__ = ["AddToken", "Lookup", "PythonTokenizer", "ToNumber", "Truncate", "Vocab", "WhitespaceTokenizer"]
refuse_absent(__name__)


class Vocab:
    """A number for each token. `special_tokens` get the first numbers or, without `special_first`, the last."""

    def __init__(self, word_dict: Mapping[str, int]) -> None:
        self._mc_ids = {token: check.whole(f"The id of {token!r}", id, 0) for token, id in word_dict.items()}
        self.__tokens = {id: token for token, id in word_dict.items()}

    @classmethod
    def from_dict(cls, word_dict: Mapping[str, int]) -> Vocab:
        """With these numbers."""
        return cls(word_dict)

    @classmethod
    def from_list(
        cls, word_list: Sequence[str], special_tokens: Sequence[str] | None = None, special_first: bool = True
    ) -> Vocab:
        """Numbers the tokens in their order."""
        tokens = [*(special_tokens or ()), *word_list] if special_first else [*word_list, *(special_tokens or ())]
        if twice := [token for token, count in Counter(tokens).items() if count > 1]:
            raise ArgumentError(f"The vocabulary has {twice[0]!r} twice. Leave one out.")
        return cls({token: id for id, token in enumerate(tokens)})

    @classmethod
    def from_file(
        cls,
        file_path: PathLike,
        delimiter: str = "",
        vocab_size: int | None = None,
        special_tokens: Sequence[str] | None = None,
        special_first: bool = True,
    ) -> Vocab:
        """A token from each line of a file in UTF-8: all of it, or what precedes `delimiter`."""
        with reading(path := as_path(file_path)), path.open(encoding="utf-8-sig") as file:
            lines = [line.removesuffix("\n") for line in file]
        while lines and not lines[-1]:
            lines.pop()
        tokens = [line.partition(delimiter)[0] if delimiter else line for line in lines]
        return cls.from_list(tokens[: None if vocab_size == -1 else vocab_size], special_tokens, special_first)

    @classmethod
    def from_dataset(
        cls,
        dataset: Dataset,
        columns: str | Sequence[str] | None = None,
        freq_range: tuple[int | None, int | None] | None = None,
        top_k: int | None = None,
        special_tokens: Sequence[str] | None = None,
        special_first: bool = True,
    ) -> Vocab:
        """The `top_k` most frequent tokens whose counts lie within `freq_range`. Ties go by the alphabet."""
        rows = dataset.create_tuple_iterator(check.as_list(columns), 1, output_numpy=True)
        counts = Counter(token for row in rows for column in row for token in column.ravel().tolist())
        least, most = freq_range or (None, None)
        kept = [x for x, n in counts.items() if (least or 0) <= n <= (most or n) and x not in (special_tokens or ())]
        return cls.from_list(sorted(kept, key=lambda x: (-counts[x], x))[:top_k], special_tokens, special_first)

    def vocab(self) -> dict[str, int]:
        """Each token's number."""
        return dict(self._mc_ids)

    def tokens_to_ids(self, tokens: str | Sequence[str] | Array) -> Any:
        """A number, or a list for several tokens. An unknown one gives -1."""
        ids = [self._mc_ids.get(token, -1) for token in np.ravel(tokens).tolist()]
        return ids[0] if len(ids) == 1 else ids

    def ids_to_tokens(self, ids: int | Sequence[int] | Array) -> Any:
        """A token, or a list for several numbers. An unknown one gives an empty string."""
        tokens = [self.__tokens.get(id, "") for id in np.ravel(ids).tolist()]
        return tokens[0] if len(tokens) == 1 else tokens


class Lookup(OfOneRow):
    """Replaces tokens by their numbers. One that `vocab` lacks counts as `unknown_token`."""

    def __init__(self, vocab: Vocab, unknown_token: str | None = None, data_type: DTypeLike = np.int32) -> None:
        self.vocab, self.unknown_token = check.instance("vocab", vocab, Vocab), unknown_token
        self.data_type = numpy_type(data_type)
        if unknown_token is not None and unknown_token not in vocab._mc_ids:
            raise ArgumentError(f"The vocabulary lacks the unknown_token {unknown_token!r}. Add it to special_tokens.")

    def _mc_change(self, row: Any, rng: np.random.Generator) -> Array:
        ids, tokens = self.vocab._mc_ids, np.ravel(row).tolist()
        if self.unknown_token is None and (unknown := [token for token in tokens if token not in ids]):
            raise DataError(f"The vocabulary lacks {unknown[0]!r}. Give Lookup an unknown_token.")
        other = ids.get(self.unknown_token or "")
        return np.array([ids.get(token, other) for token in tokens], self.data_type).reshape(np.shape(row))


class PythonTokenizer(OfOneRow):
    """Cuts a text into the tokens that `tokenizer` returns for it."""

    _mc_is_ours = False

    def __init__(self, tokenizer: Callable[[str], Sequence[str]]) -> None:
        self.tokenizer = check.function("tokenizer", tokenizer)

    def _mc_change(self, row: Any, rng: np.random.Generator) -> Array:
        return np.array(self.tokenizer(np.asarray(row).item()), str)


class WhitespaceTokenizer(PythonTokenizer):
    """Cuts a text at its spaces, tabs and line ends."""

    _mc_is_ours = True

    def __init__(self) -> None:
        super().__init__(lambda text: text.split() or [""])


class Truncate(OfOneRow):
    """Keeps the first `max_seq_len` of the last axis."""

    def __init__(self, max_seq_len: int) -> None:
        self.max_seq_len = check.whole("max_seq_len", max_seq_len)

    def _mc_change(self, row: Any, rng: np.random.Generator) -> Array:
        return np.array(np.asarray(row)[..., : self.max_seq_len])


class AddToken(OfOneRow):
    """Puts `token` before the tokens of the last axis or, without `begin`, after them."""

    def __init__(self, token: str, begin: bool = True) -> None:
        self.token, self.begin = token, check.flag("begin", begin)

    def _mc_change(self, row: Any, rng: np.random.Generator) -> Array:
        parts = [np.full((*np.shape(row)[:-1], 1), self.token), np.asarray(row)]
        return np.concatenate(parts if self.begin else parts[::-1], -1)


class ToNumber(TypeCast):
    """Reads each text as a number of `data_type`."""
