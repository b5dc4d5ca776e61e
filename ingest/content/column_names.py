"""The names that tools give to columns, in order of preference."""

import re
from collections.abc import Iterable
from functools import lru_cache

SOURCE = (
    *("source", "from", "src", "startid", "start", "sourceid", "fromid", "srcid", "sourcenode"),
    *("fromnode", "startnode", "sourcenodeid", "fromnodeid", "startnodeid", "srcnid"),
    *("node1", "id1", "vertex1", "u"),
)
TARGET = (
    *("target", "to", "dst", "endid", "end", "targetid", "toid", "dstid", "targetnode"),
    *("tonode", "endnode", "targetnodeid", "tonodeid", "endnodeid", "dstnid"),
    *("dest", "destination", "node2", "id2", "vertex2", "v"),
)
WEIGHT = ("weight",)
ID = ("nodeid", "id", "node", "vertexid", "vertex")
LABEL = ("label", "class", "labels", "classlabel")
TAGS = ("tags", "tag")
"""Labels only if the options ask for tags."""
SPLIT: tuple[str, ...] = ("split",)
SPLIT_WORDS = ("train|training", "val|valid|validation|dev", "test|testing")
"""A pattern for each split."""
TRIPLE_ENDS = (("subject", "object"), ("head", "tail"), ("headentity", "tailentity"))
"""A triple's ends. Alone, each is as likely the name of something else."""
TEXT = (
    *("text", "message", "body", "content", "description", "comment", "review", "sentence"),
    *("utterance", "question", "query", "tweet", "abstract", "summary", "feedback"),
)
GIVEN_SPLIT = ("givensplit",)
RESULT = ("rank", "score", "confidence", "probabilities", "givenlabel", "givenlabels")
ROW_INDEX = ("", "unnamed0", "index", "indexlevel0", "rownames", "rowid", "row")

_USUAL = frozenset(SOURCE + TARGET + WEIGHT + ID + LABEL + SPLIT)
_NEO4J_ROLE = re.compile(r":(ID|START_ID|END_ID|LABEL)(\(.*\))?(\{.*\})?$", re.IGNORECASE)
_TYPE_SUFFIX = re.compile(
    r":(string|int|long|short|byte|float|double|bool|boolean|date|datetime)(\(\w+\))?(\[\])?$",
    re.IGNORECASE,
)


@lru_cache(maxsize=1 << 15)
def plain(name: str) -> str:
    """`Node ID` as nodeid, `~from` as from, `personId:ID(Person)` as id, `age:int` as age."""
    role = _NEO4J_ROLE.search(name[-200:])
    bare = role[1] if role else _TYPE_SUFFIX.sub("", name)
    return re.sub(r"[\W_]+", "", bare.casefold())


def find(names: Iterable[str], usual: tuple[str, ...]) -> list[str]:
    """Those of `names` that are one of `usual`. A graph database's own mark comes first."""
    found = [name for name in names if plain(name) in usual]
    return sorted(found, key=lambda name: (not is_reserved(name), usual.index(plain(name))))


def find_masks(names: Iterable[str]) -> dict[str, int]:
    """Columns such as `train_mask`, `valid_masks` and `test_mask_0`, each with its split."""
    return {
        name: split
        for name in names
        if "mask" in plain(name)
        for split, words in enumerate(SPLIT_WORDS)
        if re.fullmatch(rf"(({words})masks?|mask({words}))\d*", plain(name))
    }


def find_flags(names: Iterable[str]) -> dict[str, int]:
    """The same for `train` and `is_test`. Their names alone do not make them masks."""
    return {
        name: split
        for name in names
        if len(name) < 30
        for split, words in enumerate(SPLIT_WORDS)
        if re.fullmatch(rf"(is|in)?({words})(set)?", plain(name))
    }


def find_triple_ends(names: Iterable[str]) -> list[str]:
    """Both ends, or nothing."""
    by_word = {plain(name): name for name in names if len(name) < 200}
    pairs = (pair for pair in TRIPLE_ENDS if by_word.keys() >= set(pair))
    return [by_word[word] for word in next(pairs, ())]


def is_reserved(name: str) -> bool:
    """Whether Neo4j or Neptune named this column."""
    return name.startswith("~") or name == "_labels" or bool(_NEO4J_ROLE.search(name[-200:]))


def count_usual(cells: Iterable[str]) -> int:
    """How many cells read as a column's name, leaving out those that could well be ids."""
    words = {plain(cell) for cell in cells if len(cell) < 200}
    return sum(word.isalpha() and len(word) > 1 for word in words & _USUAL)


def starts_with_id(row: list[str]) -> bool:
    """Whether the first cell is a name that can hardly be a node's id itself."""
    return bool(find(row[:1], ("id", "nodeid")))


def is_row_index(name: str) -> bool:
    return plain(name) in ROW_INDEX or name.startswith("Unnamed: ")


def is_named_as_text(name: str) -> bool:
    """`Text`, `ticket_body` and `reviewText` are, by their last word."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", _TYPE_SUFFIX.sub("", name))
    return bool(words) and words[-1].lower() in TEXT


def looks_like_id(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _TYPE_SUFFIX.sub("", name)).casefold()
    return plain(name) in ID or bool(re.search(r"(^|[\W_])(id|uuid|guid|key)$|^id[\W_]", words))
