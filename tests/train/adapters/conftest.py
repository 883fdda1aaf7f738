import pytest


@pytest.fixture(scope="session")
def source(minted):
    return minted["bundles"][0]
