"""Encoding many texts as parts of a job."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from graphlabel.core.arrays import Floats
from graphlabel.core.parts import PartResult, Parts, Sharing
from graphlabel.core.text.encoder import TextEncoder


@dataclass(frozen=True)
class ShardedEncoder(TextEncoder):
    sharing: Sharing

    def encode_distinct(self, texts: Sequence[str], progress: Callable[[float], None]) -> Floats:
        # The model batches within stretches of this size, so cutting there changes no bit.
        from graphlabel.core.engine.sentence_model import TEXTS_SORTED_TOGETHER as SIZE

        encode = super().encode_distinct
        if len(texts) <= SIZE:
            return encode(texts, progress)
        stretches = (texts[start : start + SIZE] for start in range(0, len(texts), SIZE))
        shards = {_name_of(shard): shard for shard in stretches}

        def compute(names: Sequence[str], report: Callable[[float], None]) -> list[PartResult]:
            return [{"vectors": encode(shards[name], report)} for name in names]

        costs = {name: sum(map(len, shard)) for name, shard in shards.items()}
        parts = Parts(self.sharing, costs, compute, lambda _, done: progress(done))
        results = parts.gather(is_last_step=False)
        return np.concatenate([results[name]["vectors"] for name in shards])


def _name_of(shard: Sequence[str]) -> str:
    return f"text/{hashlib.sha256(json.dumps(list(shard)).encode()).hexdigest()[:32]}"
