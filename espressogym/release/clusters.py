"""Groups cases that are the same task with other data, in time that grows about linearly."""

import hashlib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from espressogym.release.signatures import Signature

_THRESHOLD = 0.85
_LEAST_CHECKS = 0.45
# Four words and their three pairs.
_FULL_REQUEST = 7
# A case is compared with the founders that share most of its rarest words.
_RARE_WORDS = 10
_FOUNDERS_PER_WORD = 40
_CANDIDATES = 8

Likeness = Callable[[Signature, Signature], float]


@dataclass(frozen=True)
class Method:
    # Clusters are comparable, and can be carried on, only under the same name.
    name: str
    # How alike two requests are, from 0 to 1. It is given all signatures first.
    prepare: Callable[[Sequence[Signature]], Likeness]


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if one or other else 1.0


WORDS = Method(
    "masked goal words with action and assertion signatures, version 1",
    lambda _: lambda one, other: overlap(one.asks, other.asks),
)


def similarity(one: Signature, other: Signature, requests: Likeness) -> float:
    # One test often checks more than its twin, so the smaller set is the measure.
    fewer = min(len(one.checks), len(other.checks))
    checks = len(one.checks & other.checks) / fewer if fewer else 1.0
    request = requests(one, other)
    # "Go back" needs its assertions to tell tasks apart. A full request speaks for itself,
    # however differently two tests are written.
    if request > 0.99 and len(one.asks) >= _FULL_REQUEST:
        checks = max(checks, 0.8)
    if one.contradicts(other) or checks < _LEAST_CHECKS:
        return 0.0
    return 0.7 * request + 0.2 * checks + 0.1 * overlap(one.actions, other.actions)


def cluster(
    signatures: Mapping[str, Signature], method: Method, earlier: Mapping[str, str]
) -> dict[str, str]:
    """The cluster of each key. A key that had one `earlier` keeps it.

    A case joins the most similar founder or becomes one, so no chain of small steps can
    merge unlike tasks, and a new case never merges two old clusters.
    """
    counts = Counter(signatures.values())
    founders = _Founders(list(counts), method)
    clusters: dict[Signature, str] = {}
    for key in sorted(signatures.keys() & earlier.keys()):
        clusters.setdefault(signatures[key], earlier[key])
    # Common and plain variants make the best founders.
    ordered = sorted(counts, key=lambda s: (-counts[s], len(s.asks) + len(s.checks), s.text()))
    for signature in {clusters[s]: s for s in reversed(ordered) if s in clusters}.values():
        founders.add(signature)
    names = set(clusters.values())
    for signature in ordered:
        if signature in clusters:
            continue
        if nearest := founders.nearest(signature):
            clusters[signature] = clusters[nearest]
        else:
            # By the request if possible, so that the name does not depend on which variant founds.
            plain = _name(signature.request)
            clusters[signature] = _name(signature.text()) if plain in names else plain
            names.add(clusters[signature])
            founders.add(signature)
    return {key: earlier.get(key) or clusters[each] for key, each in signatures.items()}


class _Founders:
    def __init__(self, everyone: Sequence[Signature], method: Method) -> None:
        self._requests = method.prepare(everyone)
        self._frequency = Counter(chain.from_iterable(map(_vocabulary, everyone)))
        self._all: list[Signature] = []
        self._by_word: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_FOUNDERS_PER_WORD))

    def add(self, signature: Signature) -> None:
        for word in _vocabulary(signature):
            self._by_word[word].append(len(self._all))
        self._all.append(signature)

    def nearest(self, signature: Signature) -> Signature | None:
        known = [word for word in _vocabulary(signature) if word in self._by_word]
        rare = sorted(known, key=lambda word: (self._frequency[word], word))[:_RARE_WORDS]
        votes = Counter(chain.from_iterable(self._by_word[word] for word in rare))
        scores = {
            index: similarity(signature, self._all[index], self._requests)
            for index, _ in votes.most_common(_CANDIDATES)
        }
        best = max(scores, key=scores.__getitem__, default=None)
        return self._all[best] if best is not None and scores[best] >= _THRESHOLD else None


def _name(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _vocabulary(signature: Signature) -> set[str]:
    return {f"={signature.request}", *signature.asks, *signature.actions, *signature.checks}
