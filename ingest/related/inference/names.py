"""What the names of tables and columns say, in any case, number and style."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from graphlabel.ingest.related.inference import vocabulary

Words = tuple[str, ...]

_WORD_BREAK = re.compile(
    r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)"
)


def words_of(name: str) -> Words:
    """`SupportRepID` as support, rep and id. Numbers are left out, as in `user1_id`."""
    return tuple(w.casefold() for w in _WORD_BREAK.split(name) if w and not w.isdigit())


@lru_cache(maxsize=1 << 14)
def root(word: str) -> str:
    """What a noun shares with its plural and its usual short form. It need not be a word."""
    word = vocabulary.SHORT_FOR.get(word) or vocabulary.SHORT_FOR.get(word.removesuffix("s"), word)
    bare = re.sub(r"(?<=..)(sis|s*es?|s+)$", "", word)
    return re.sub(r"i$", "y", bare)


@lru_cache(maxsize=1 << 16)
def _spellings(words: Words) -> frozenset[str]:
    return frozenset({"".join(map(root, words)), root("".join(words))} - {""})


def mean_the_same(first: Words, second: Words) -> bool:
    """`invoice_lines` and `invoiceline` do."""
    return bool(_spellings(first) & _spellings(second))


def ends_with(words: Words, ending: Words) -> bool:
    if any(mean_the_same(words[start:], ending) for start in range(len(words))):
        return True
    # Postgres folds `ShipAddress` to one word. A short ending would fit by chance.
    glued = root("".join(ending))
    return len(words) == 1 and len(glued) > 4 and root(words[0]).endswith(glued)


def is_one_of(words: Words, known: Iterable[str]) -> bool:
    return any(mean_the_same(words, (each,)) for each in known)


def ends_in_one_of(words: Words, known: Iterable[str]) -> bool:
    return any(ends_with(words, (each,)) for each in known)


@dataclass(frozen=True)
class ColumnName:
    words: Words
    stem: Words
    """Without the word that marks a key."""
    is_id: bool
    """As `user_id` is."""
    is_code: bool
    """As `order_no` is."""

    @property
    def is_marked(self) -> bool:
        return self.is_id or self.is_code


def column_names_of(names: Sequence[str]) -> dict[str, ColumnName]:
    """A short prefix that all of a table's columns have, as in `o_custkey`, is left out."""
    split = [words_of(name) for name in names]
    firsts = {words[0] if len(words) > 1 else "" for words in split}
    has_prefix = len(names) > 2 and len(firsts) == 1 and 0 < len(firsts.pop()) < 3
    split = _without_sides([words[has_prefix:] for words in split])
    return {name: _read(words) for name, words in zip(names, split, strict=True)}


def _without_sides(names: list[Words]) -> list[Words]:
    """`user_a` beside `user_b` is a user, and so is `user_from_id` beside `user_to_id`."""

    def bare(words: Words) -> Words:
        return words[:1] + tuple(word for word in words[1:] if word not in vocabulary.SIDES)

    spellings = Counter(bare(words) for words in set(names) if bare(words) != words)
    return [bare(words) if spellings[bare(words)] == 2 else words for words in names]


def _read(words: Words) -> ColumnName:
    glued = re.fullmatch(r"(.{3,}?)(uuid|id|key|code|number|no)", words[0]) if words else None
    if glued and len(words) == 1 and words[0] not in vocabulary.NOT_KEYS:
        words = glued.groups()
    stem, is_id = words, False
    if len(stem) > 1 and stem[0] in ("id", "fk"):
        stem, is_id = stem[1:], True
    if stem and stem[-1] in vocabulary.ID_WORDS:
        stem, is_id = stem[:-1], True
    is_code = not is_id and bool(stem) and stem[-1] in vocabulary.CODE_WORDS
    return ColumnName(words, stem[:-1] if is_code else stem, is_id, is_code)


def table_nouns(names: Sequence[str]) -> dict[str, Words]:
    """What each table lists: `shop.tbl_orders` and `olist_orders_dataset` list orders."""
    nouns = {name: _own_words(name) for name in names}
    for name, words in nouns.items():
        while len(words) > 1 and words[0] in vocabulary.TABLE_PREFIXES:
            words = words[1:]
        while len(words) > 1 and words[-1] in vocabulary.TABLE_SUFFIXES | vocabulary.VERSIONS:
            words = words[:-1]
        nouns[name] = words
    firsts = Counter(words[0] for words in nouns.values() if len(words) > 1)
    shared = {
        first
        for first, times in firsts.items()
        if times >= max(2, min(3, len(names)))
        if not any(mean_the_same((first,), words) for words in nouns.values())
    }
    return {name: w[1:] if len(w) > 1 and w[0] in shared else w for name, w in nouns.items()}


def _own_words(table: str) -> Words:
    """A dot may follow a schema, as in `shop.orders`, or precede a version, as in `orders.v2`."""
    parts = [part for part in map(words_of, table.split(".")) if set(part) - vocabulary.VERSIONS]
    return parts[-1] if parts else words_of(table)
