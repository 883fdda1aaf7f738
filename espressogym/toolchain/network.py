"""Tells a JVM the system's certificate authorities and proxies, which it would not look up."""

import hashlib
import ssl
import urllib.request
import warnings
from pathlib import Path
from urllib.parse import unquote, urlsplit

from espressogym.spec.settings import Settings
from espressogym.toolchain.provision import provision

# Guards nothing: the store holds public certificates, but the format demands a password.
_STORE_PASSWORD = "changeit"


def network_properties(settings: Settings, *, credentials: bool) -> dict[str, str]:
    """System properties. A proxy's user and password are included only with `credentials`."""
    return _trust_properties(settings) | _proxy_properties(credentials)


def _trust_properties(settings: Settings) -> dict[str, str]:
    authorities = sorted(ssl.create_default_context().get_ca_certs(binary_form=True))
    if not authorities:
        return {}
    digest = hashlib.sha256(b"".join(authorities)).hexdigest()[:16]
    folder = provision(
        f"trust/{digest}", settings, lambda partial: _write_store(authorities, partial / "ca.p12")
    )
    return {
        "javax.net.ssl.trustStore": str(folder / "ca.p12"),
        "javax.net.ssl.trustStoreType": "PKCS12",
        "javax.net.ssl.trustStorePassword": _STORE_PASSWORD,
    }


def _write_store(authorities: list[bytes], path: Path) -> None:
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, pkcs12

    # Some roots in every system's store predate the rules that the library warns about.
    with warnings.catch_warnings(action="ignore"):
        entries = [
            pkcs12.PKCS12Certificate(x509.load_der_x509_certificate(der), b"ca-%d" % index)
            for index, der in enumerate(authorities)
        ]
    encryption = BestAvailableEncryption(_STORE_PASSWORD.encode())
    path.write_bytes(pkcs12.serialize_java_truststore(entries, encryption))


def _proxy_properties(credentials: bool) -> dict[str, str]:
    proxies = urllib.request.getproxies()
    properties = {}
    for scheme in ("http", "https"):
        if not (address := proxies.get(scheme)):
            continue
        proxy = urlsplit(address if "://" in address else f"http://{address}")
        properties[f"{scheme}.proxyHost"] = proxy.hostname or ""
        properties[f"{scheme}.proxyPort"] = str(proxy.port or 80)
        if credentials and proxy.username:
            properties[f"{scheme}.proxyUser"] = unquote(proxy.username)
            properties[f"{scheme}.proxyPassword"] = unquote(proxy.password or "")
    direct = [
        host.strip().lstrip("*.") for host in proxies.get("no", "").split(",") if host.strip()
    ]
    if properties and direct:
        # One property serves both schemes, and an entry does not cover its subdomains.
        patterns = [f"{host}|*.{host}" if host else "*" for host in direct]
        properties["http.nonProxyHosts"] = "|".join(patterns)
    return properties
