import pytest

from espressogym.spec.settings import load_settings
from espressogym.store.blobs import BlobStore


@pytest.fixture
def store(tmp_path):
    """The cache of the machine that mints."""
    return BlobStore(load_settings(cache_dir=tmp_path / "mint-cache"))


@pytest.fixture
def host(tmp_path, monkeypatch):
    """The settings of another machine, whose cache is empty. Commands use it too."""
    monkeypatch.setenv("ESPRESSOGYM_CACHE_DIR", str(tmp_path / "host-cache"))
    return load_settings()
