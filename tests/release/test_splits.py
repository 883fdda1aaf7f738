from espressogym.release.splits import assign_splits
from espressogym.spec.release import CaseRow, Recipe


def splits(clusters, **recipe):
    rows = [
        CaseRow.model_construct(key=f"app/{name}", id=name, app="app", cluster=cluster)
        for name, cluster in clusters.items()
    ]
    return [row.split for row in assign_splits(rows, Recipe(clustering="any", **recipe))]


def test_an_id_declares_the_split_of_its_cluster_whatever_the_hash_says():
    clusters = {"a.train": "one", "twin": "one", "b.eval": "two", "eval.retrain": "three"}
    assert splits(clusters, eval_share=0) == ["train", "train", "eval", "train"]
    assert splits(clusters, eval_share=1) == ["train", "train", "eval", "eval"]


def test_eval_wins_a_conflict_and_says_so(caplog):
    assert splits({"a.train": "one", "b.eval": "one"}) == ["eval", "eval"]
    assert "app/a.train" in caplog.text
    assert splits({"a.train": "one"}, hold_out=("a.*",)) == ["eval"]
    assert splits({"a.train": "one", "b.eval": "two"}, split_by="app") == ["eval", "eval"]
