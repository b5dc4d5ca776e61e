"""The stage of a job that encodes its text, or goes on without an encoder and says so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from graphlabel.core.arrays import Floats
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.errors import Notice
from graphlabel.core.parts import Sharing
from graphlabel.core.results.result import Progress, Result, TextEncoding
from graphlabel.core.text.choice import encoded_tables
from graphlabel.core.text.encoder import EncoderUnavailableError, TextEncoder
from graphlabel.core.text.related import tables_with_vectors
from graphlabel.core.text.shards import ShardedEncoder
from graphlabel.core.text.vectors import VectorCache, with_vectors

_STAGE = "encoding"
_SHARE_OF_JOB = 0.5


@dataclass(frozen=True)
class EncodedDataset:
    dataset: Dataset
    progress: Progress
    """For the rest of the job, which counts from 0 to 1 again."""
    sharing: Sharing | None
    """For the rest of the job, whose parts depend on the encoder too."""
    encode_text: Callable[[Sequence[str]], Floats] | None = None
    encoding: TextEncoding | None = None
    warnings: tuple[Notice, ...] = ()

    def record_in(self, result: Result) -> Result:
        model = result.model
        if model and self.encoding:
            encoder = {"name": self.encoding.model, "revision": self.encoding.revision}
            model = replace(model, config={**model.config, "text_encoder": encoder})
        warnings = (*self.warnings, *result.warnings)
        return replace(result, model=model, text_encoder=self.encoding, warnings=warnings)


def encode_dataset(
    dataset: Dataset,
    name: str | None,
    device: str,
    threads: int,
    cache: VectorCache | None,
    progress: Progress,
    sharing: Sharing | None,
) -> EncodedDataset:
    if name is None:
        return EncodedDataset(dataset, progress, sharing)
    progress(_STAGE, 0)
    try:
        encoder = TextEncoder.load(name, device=device, threads=threads)
    except EncoderUnavailableError as error:
        detail = f"{error.detail} Word counts alone were used, which is usually less accurate."
        warning = Notice(code=error.code, detail=detail)
        return EncodedDataset(dataset, progress, sharing, warnings=(warning,))
    sharing = sharing and replace(sharing, scope=f"{sharing.scope}/{encoder.revision}")
    of_columns = ShardedEncoder(**vars(encoder), sharing=sharing) if sharing else encoder
    dataset, encoded_cells = _with_all_vectors(
        dataset, of_columns, cache, lambda done: progress(_STAGE, _SHARE_OF_JOB * done)
    )
    start = _SHARE_OF_JOB if encoded_cells else 0
    return EncodedDataset(
        dataset,
        lambda stage, done: progress(stage, start + (1 - start) * done),
        sharing,
        encoder.encode,
        TextEncoding(model=name, revision=encoder.revision, encoded_cells=encoded_cells),
    )


def _with_all_vectors(
    dataset: Dataset,
    encoder: TextEncoder,
    cache: VectorCache | None,
    progress: Callable[[float], None],
) -> tuple[Dataset, int]:
    related, chosen = dataset.related, encoded_tables(dataset.shape()) if dataset.related else {}
    own = dataset.nodes * sum(len(view.texts) for view in dataset.views.values())
    share = own / max(1, own + sum(chosen.values()))
    views, cells = with_vectors(dataset.views, encoder, cache, lambda done: progress(share * done))
    if related:
        tables, more = tables_with_vectors(
            related.tables,
            chosen,
            encoder,
            cache,
            lambda done: progress(share + (1 - share) * done),
        )
        related, cells = replace(related, tables=tables), cells + more
    return replace(dataset, views=views, related=related), cells
