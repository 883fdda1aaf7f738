import os

import pytest

from espressogym.toolchain.network import network_properties


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def test_a_proxy_becomes_system_properties(settings, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://ada:p%40ss@proxy.invalid:3128")
    monkeypatch.setenv("NO_PROXY", "localhost, .corp.invalid")

    properties = network_properties(settings, credentials=True)

    assert properties["https.proxyHost"] == "proxy.invalid"
    assert properties["https.proxyPort"] == "3128"
    assert properties["https.proxyPassword"] == "p@ss"
    assert properties["http.nonProxyHosts"] == "localhost|*.localhost|corp.invalid|*.corp.invalid"


def test_foreign_builds_do_not_learn_the_proxys_password(settings, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://ada:made-up@proxy.invalid:3128")
    assert "made-up" not in str(network_properties(settings, credentials=False))
