"""Compares requests by meaning, for goals that a model or a person worded."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from espressogym.release.clusters import Likeness, Method, overlap
from espressogym.release.signatures import VALUE, Signature
from espressogym.spec.errors import EspressoGymError, needing_extra
from espressogym.spec.settings import load_settings

if TYPE_CHECKING:
    from fastembed import TextEmbedding

_MODEL = "Xenova/all-MiniLM-L6-v2"
# Unlike requests to one app often reach this cosine, so only what lies above it counts.
_UNRELATED = 0.4


def _prepare(signatures: Sequence[Signature]) -> Likeness:
    requests = sorted({signature.request for signature in signatures})
    vectors = dict(zip(requests, _model().embed(requests, batch_size=32), strict=True))

    def likeness(one: Signature, other: Signature) -> float:
        words = overlap(one.asks, other.asks)
        # Embeddings take "Week" for "Month", and overlook a step more or less.
        if _landmarks(one) != _landmarks(other):
            return words
        cosine = float(vectors[one.request] @ vectors[other.request])
        return max(words, (cosine - _UNRELATED) / (1 - _UNRELATED))

    return likeness


def _landmarks(signature: Signature) -> list[str]:
    return sorted(re.findall(rf'"[^"]*"|\b{VALUE}\b', signature.request))


@cache
def _model() -> "TextEmbedding":
    with needing_extra("embeddings", "--embeddings"):
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType
    TextEmbedding.add_custom_model(
        _MODEL, PoolingType.MEAN, normalization=True, sources=ModelSource(hf=_MODEL), dim=384
    )
    try:
        return TextEmbedding(_MODEL, cache_dir=str(load_settings().cache_dir / "models"))
    except ValueError as error:
        raise EspressoGymError(f"{error} Check the network, or leave --embeddings out.") from None


EMBEDDINGS = Method(
    f"{_MODEL} embeddings of masked goals with action and assertion signatures, version 1", _prepare
)
