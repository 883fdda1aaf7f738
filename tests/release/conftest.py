import pytest

from espressogym.release.making import ReleaseOptions, make_release
from tests.store import synthetic
from tests.store.conftest import host, store  # noqa: F401


@pytest.fixture
def bundle(tmp_path, store):  # noqa: F811
    def make(project, cases=3, **options):
        return synthetic.bundle(tmp_path / "bundles", store, project, cases, **options)

    return make


@pytest.fixture
def release(tmp_path, store):  # noqa: F811
    """Releases all bundles made so far into tmp_path/release, and gives the catalog."""

    def make(out="release", **options):
        return make_release(
            [tmp_path / "bundles"], tmp_path / out, store, ReleaseOptions(**options)
        )

    return make
