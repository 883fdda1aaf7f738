"""How large and how varied a release is. No project is capped, so its share is stated."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from espressogym.spec.manifest import Funnel, Provenance
from espressogym.spec.release import CaseRow, CaseTable, Difficulty, Share, Split, Statistics
from espressogym.store.case_sets import totals_of


def statistics_of(table: CaseTable, origins: Sequence[Provenance], clustering: str) -> Statistics:
    """`origins` go with the table's bundles."""
    rows = table.cases
    totals, shares = totals_of(table, rows), _shares(rows)
    difficulties, splits = Counter(r.difficulty for r in rows), Counter(r.split for r in rows)
    proven = sum(row.proven for row in rows)
    return Statistics(
        cases=len(rows),
        proven=proven,
        projects=len(shares),
        apps=totals.apps,
        clusters=totals.clusters,
        clustering=clustering,
        duplicate_rate=round(1 - totals.clusters / len(rows), 4),
        inverse_hhi=round(len(rows) ** 2 / sum(share.cases**2 for share in shares), 2),
        largest_share=shares[0].share,
        shares=shares,
        difficulty={level: difficulties[level] for level in Difficulty},
        difficulty_measured=sum(row.pass_rate is not None for row in rows),
        splits={split: splits[split] for split in Split},
        funnel={**_funnel(table, origins), "qualified": len(rows), "proven": proven},
        shards=rows[-1].shard + 1,
        bytes=totals.bytes,
    )


def describe_statistics(numbers: Statistics) -> str:
    def counts(by_name: dict[Difficulty, int] | dict[Split, int] | dict[str, int]) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in by_name.items())

    facts = {
        "Cases": f"{numbers.cases:,}, of which {numbers.proven:,} are proven solvable",
        "Apps": f"{numbers.apps:,} (projects: {numbers.projects:,})",
        "Clusters": f"{numbers.clusters:,}, by {numbers.clustering}",
        "Duplicates": f"{numbers.duplicate_rate:.1%}",
        "Inverse HHI": f"{numbers.inverse_hhi:g}",
        "Shares": ", ".join(f"{each.project} {each.share:.0%}" for each in numbers.shares[:5]),
        "Difficulty": f"{counts(numbers.difficulty)} ({numbers.difficulty_measured:,} measured)",
        "Splits": counts(numbers.splits),
        "Shards": f"{numbers.shards:,}, {numbers.bytes / 1e6:,.1f} MB in all",
    }
    return "\n".join(f"{name:12} {value}" for name, value in facts.items())


def _shares(rows: Sequence[CaseRow]) -> tuple[Share, ...]:
    clusters = defaultdict(list)
    for row in rows:
        clusters[row.project].append(row.cluster)
    shares = (
        Share(project=name, cases=len(c), clusters=len(set(c)), share=round(len(c) / len(rows), 4))
        for name, c in clusters.items()
    )
    return tuple(sorted(shares, key=lambda share: (-share.cases, share.project)))


def _funnel(table: CaseTable, origins: Sequence[Provenance]) -> dict[str, int]:
    """A project that was minted in parts counts once. No stage is below the one after it."""
    released = Counter(row.bundle for row in table.cases)
    by_root = defaultdict(list)
    for index, (listed, origin) in enumerate(zip(table.bundles, origins, strict=True)):
        by_root[listed.project, origin.origin.folder, origin.gradle_root].append(index)
    stages = dict.fromkeys(Funnel.model_fields, 0)
    for parts in by_root.values():
        count = sum(released[index] for index in parts)
        for stage in reversed(stages):
            count = max(count, *(getattr(origins[index].funnel, stage) for index in parts))
            stages[stage] += count
    return stages
