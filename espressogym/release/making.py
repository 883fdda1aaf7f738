"""From bundles to a release."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from espressogym.release.clusters import WORDS, Method, cluster
from espressogym.release.difficulty import MIN_ROLLOUTS, read_pass_rates
from espressogym.release.embeddings import EMBEDDINGS
from espressogym.release.inputs import find_bundles
from espressogym.release.shards import assign_shards
from espressogym.release.splits import assign_splits, named_by
from espressogym.release.survey import Survey
from espressogym.release.writing import write_release
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.release import CaseTable, Catalog, Recipe, SplitBy
from espressogym.store.blobs import BlobStore
from espressogym.store.indexes import read_head
from espressogym.store.layout import BLOBS, HEAD, MANIFEST, PAGE
from espressogym.store.pulling import Puller
from espressogym.store.remote import Remote

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReleaseOptions:
    name: str | None = None
    shards: int | None = None
    embeddings: bool = False
    # These three default to the earlier release's.
    split_by: SplitBy | None = None
    eval_share: float | None = None
    hold_out: Sequence[str] = ()
    # Files of rollouts, for difficulty by pass rate.
    results: Sequence[Path] = ()
    # The release whose clusters and splits to carry on. By default, the one being replaced.
    after: str | None = None


def make_release(
    paths: Sequence[Path], out: Path, store: BlobStore, options: ReleaseOptions
) -> Catalog:
    _refuse_foreign(out)
    earlier = _earlier(options.after, out, store)
    method = EMBEDDINGS if options.embeddings else WORDS
    recipe = _recipe(options, method, earlier)
    rates = read_pass_rates(options.results)
    survey = Survey(find_bundles(paths), rates)
    if options.results and rates.keys().isdisjoint(survey.signatures):
        raise EspressoGymError(
            f"No case of this release has {MIN_ROLLOUTS} or more rollouts in the results. "
            f"Run more, and name cases by key, such as {min(survey.signatures)}."
        )
    table = arrange(survey, method, recipe, _clusters_of(earlier, method), options.shards)
    for pattern in options.hold_out:
        if not named_by(pattern, table.cases):
            raise EspressoGymError(
                f"--hold-out {pattern!r} matches no key, id or app. "
                f"A key looks like {table.cases[0].key}."
            )
    projects = sorted({bundle.project for bundle in table.bundles})
    default = projects[0] if len(projects) == 1 else "Android environments"
    name = options.name or (earlier.name if earlier else default)
    log.info("Writing %d cases", len(table.cases))
    return write_release(out, name, recipe, table, survey.bundles)


def _recipe(options: ReleaseOptions, method: Method, earlier: Catalog | None) -> Recipe:
    base = earlier.recipe if earlier else Recipe(clustering=method.name)
    return Recipe(
        clustering=method.name,
        split_by=options.split_by or base.split_by,
        eval_share=base.eval_share if options.eval_share is None else options.eval_share,
        hold_out=tuple(options.hold_out) or base.hold_out,
    )


def arrange(
    survey: Survey, method: Method, recipe: Recipe, earlier: Mapping[str, str], shards: int | None
) -> CaseTable:
    """Gives each case its cluster, split and shard."""
    table, clusters = survey.table(), cluster(survey.signatures, method, earlier)
    rows = [row.model_copy(update={"cluster": clusters[row.key]}) for row in table.cases]
    cases = tuple(assign_splits(rows, recipe))
    return assign_shards(table.model_copy(update={"cases": cases}), shards)


def _earlier(after: str | None, out: Path, store: BlobStore) -> Catalog | None:
    if not (after or (out / HEAD).exists()):
        return None
    try:
        remote = Remote(after or str(out))
        return Puller(remote, read_head(remote).catalog, store, None).catalog
    except EspressoGymError as error:
        if after:
            raise
        raise EspressoGymError(
            f"Cannot carry on the earlier release: {str(error).partition('. ')[0]}. "
            f"Give --after a sound copy, or delete {out / HEAD} to draw the splits anew."
        ) from None


def _clusters_of(earlier: Catalog | None, method: Method) -> dict[str, str]:
    if earlier and earlier.recipe.clustering != method.name:
        log.warning("The earlier release was clustered another way, so cases may change split.")
        return {}
    return {row.key: row.cluster for row in earlier.table.cases} if earlier else {}


def _refuse_foreign(out: Path) -> None:
    """Someone's own index.html is not ours to replace, and a bundle never changes."""
    is_ours = (out / HEAD).exists() or (out / BLOBS).is_dir()
    has_page = (out / PAGE).exists()
    if out.is_file() or (out / MANIFEST).exists() or (has_page and not is_ours):
        raise EspressoGymError(f"{out} holds something other than a release. Give a new folder.")
