import json
import shutil
from collections import Counter, defaultdict

import pytest

from espressogym.release.making import ReleaseOptions, make_release
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.release import SplitBy
from espressogym.store.bundles import write_bundle
from espressogym.store.case_sets import totals_of
from tests.store import synthetic


def values_by(catalog, key, value):
    found = defaultdict(set)
    for row in catalog.table.cases:
        found[getattr(row, key)].add(getattr(row, value))
    return found


def renames(tmp_path, store, project, extras, ending=""):
    """Variants of one task, which differ in what is typed and in what more they check."""
    built = synthetic.build(store, f"org.example.{project}")
    cases = [
        synthetic.case(
            built,
            f"rename{n}",
            goal=f'Open the oldest note, rename it to "Title {n}" and save it{ending}.',
            typed=(f"Title {n}",),
            action="rename(title); save()",
            check=f"shown(title, noteList, {extra})",
        )
        for n, extra in enumerate(extras)
    ]
    made = [synthetic.qualified(store, case) for case in cases]
    return write_bundle(tmp_path / "bundles", synthetic.provenance(project), made, store)


def test_the_statistics_state_shares_and_duplicates(bundle, tmp_path, store, cli, host):
    bundle("big", 6)
    renames(tmp_path, store, "small", ["", ""])
    finished = cli("release", tmp_path / "bundles", "--out", tmp_path / "release", "--json")
    numbers = json.loads(finished.stdout)
    assert (numbers["cases"], numbers["clusters"], numbers["duplicate_rate"]) == (8, 7, 0.125)
    assert numbers["inverse_hhi"] == pytest.approx(1 / (0.75**2 + 0.25**2))
    assert numbers["shares"][1] == {
        "project": "owner/small",
        "cases": 2,
        "clusters": 1,
        "share": 0.25,
    }
    assert list(numbers["funnel"].values()) == [200, 160, 120, 100, 80, 8, 8]
    assert "masked goal words" in numbers["clustering"]
    assert (tmp_path / "release/index.html").is_file()


def test_the_same_bundles_give_the_same_release_in_any_order(bundle, tmp_path, cli, host):
    folders = [bundle(name).folder for name in ("a", "b", "c")]
    for out, given in (("one", folders), ("two", folders[::-1] * 2), ("two", folders)):
        assert cli("release", *given, "--out", tmp_path / out).returncode == 0
        for name in ("release.json", "index.html"):
            assert (tmp_path / out / name).read_bytes() == (tmp_path / "one" / name).read_bytes()


def test_a_shared_library_is_kept_once(bundle, release, tmp_path):
    bundle("a"), bundle("b")
    release()
    assert len(list(tmp_path.glob("bundles/*/blobs/*.jar"))) == 6
    assert len(list(tmp_path.glob("release/blobs/*.jar"))) == 5


def test_a_damaged_bundle_leaves_the_earlier_release_as_it_was(bundle, release, tmp_path):
    bundle("a")
    release()
    before = (tmp_path / "release/release.json").read_bytes()
    next(bundle("b").folder.glob("blobs/*.apk")).write_bytes(b"")
    with pytest.raises(EspressoGymError, match="damaged"):
        release()
    assert (tmp_path / "release/release.json").read_bytes() == before


def test_two_mints_of_one_case_are_refused_unless_the_mint_says_which(bundle, tmp_path, store):
    bundle("a", 3)
    newer = bundle("a", 2)
    with pytest.raises(EspressoGymError, match="both hold owner/a/case0"):
        make_release([tmp_path / "bundles"], tmp_path / "release", store, ReleaseOptions())
    (tmp_path / "qualified.txt").write_text(f"bundles/{newer.name}/cases/case1/case.json\n")
    catalog = make_release([tmp_path], tmp_path / "release", store, ReleaseOptions())
    assert [row.key for row in catalog.table.cases] == ["owner/a/case1"]


def test_a_page_that_is_not_ours_is_not_replaced(bundle, release, tmp_path):
    bundle("a")
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text("mine")
    with pytest.raises(EspressoGymError, match="other than a release"):
        release("site")
    assert (tmp_path / "site/index.html").read_text() == "mine"


@pytest.mark.parametrize("unit", list(SplitBy))
def test_splits_share_no_unit_and_stay_as_cases_are_added(bundle, release, tmp_path, store, unit):
    for number in range(12):
        bundle(f"app{number}")
    renames(tmp_path, store, "notes", ["", ""])
    before = release("first", split_by=unit, eval_share=0.4)
    for number in range(12, 18):
        bundle(f"app{number}")
    renames(tmp_path, store, "fork", ["toolbar"] * 3)
    after = release("second", split_by=unit, eval_share=0.4)
    assert min(before.statistics.splits.values()) > 0
    assert {len(splits) for splits in values_by(after, unit, "split").values()} == {1}
    assert values_by(before, "key", "split").items() <= values_by(after, "key", "split").items()


def test_a_new_case_that_would_found_a_cluster_joins_the_earlier_one(release, tmp_path, store):
    renames(tmp_path, store, "notes", ["toolbar"], " now")
    (old,) = release(eval_share=0.5).table.cases
    renames(tmp_path, store, "fork", ["", ""])
    assert old.cluster not in values_by(release("fresh"), "cluster", "split")
    for later in (release(), release("elsewhere", after=str(tmp_path / "release"))):
        assert values_by(later, "cluster", "split") == {old.cluster: {old.split}}
        assert later.recipe.eval_share == 0.5


def test_holding_a_case_out_takes_its_cluster_along(bundle, release, tmp_path, store):
    bundle("a")
    renames(tmp_path, store, "notes", ["", ""])
    held = values_by(release(eval_share=0, hold_out=["rename0"]), "split", "id")["eval"]
    assert held == {"rename0", "rename1"}
    with pytest.raises(EspressoGymError, match="matches no key"):
        release(hold_out=["typo"])


def test_difficulty_is_measured_where_there_are_enough_rollouts(bundle, release, tmp_path):
    bundle("short", steps=1), bundle("middle", 1, steps=4), bundle("long", 1, steps=7)
    rollouts = {
        "owner/short/case0": [False] * 4,
        "owner/short/case1": [False, False, None, None],
        "owner/short/case2": [True, False] * 2,
    }
    lines = [json.dumps({"case": k, "success": s, "x": 1}) for k in rollouts for s in rollouts[k]]
    results = tmp_path / "results.jsonl"
    results.write_text("\r\n".join([*lines, "", ""]), encoding="utf-8-sig")
    catalog = release(results=[results])
    assert values_by(catalog, "difficulty", "key") == {
        "easy": {"owner/short/case1"},
        "medium": {"owner/short/case2", "owner/middle/case0"},
        "hard": {"owner/short/case0", "owner/long/case0"},
    }
    assert catalog.statistics.difficulty_measured == 2
    results.write_text(f'{lines[0]}\n{{"case": "x"}}\n')
    with pytest.raises(EspressoGymError, match=r"results\.jsonl:2 is no rollout: success"):
        release(results=[results])


def test_shards_balance_time_and_bytes_and_keep_apps_whole(bundle, release):
    for number in range(6):
        bundle(f"slow{number}", 2, seconds=10 + number)
        bundle(f"large{number}", 2, apk_bytes=400_000 + 20_000 * number)
    table = release(shards=3).table
    shards = [[row for row in table.cases if row.shard == index] for index in range(3)]
    for loads in (
        [sum(row.seconds for row in rows) for rows in shards],
        [totals_of(table, rows).bytes for rows in shards],
    ):
        assert max(loads) < 1.2 * min(loads)
    assert all(
        len({row.shard for row in table.cases if row.app == r.app}) == 1 for r in table.cases
    )


def test_only_an_app_that_overfills_a_shard_is_cut(bundle, release, tmp_path):
    bundle("huge", 18), bundle("a", 3), bundle("b", 3)
    catalog = release(shards=4)
    assert {app: len(at) for app, at in values_by(catalog, "app", "shard").items()} == {
        "org.example.huge": 3,
        "org.example.a": 1,
        "org.example.b": 1,
    }
    assert max(Counter(row.shard for row in catalog.table.cases).values()) <= 9
    shutil.rmtree(tmp_path / "bundles")
    bundle("tiny", 2)
    assert release("few", shards=50).statistics.shards == 2
