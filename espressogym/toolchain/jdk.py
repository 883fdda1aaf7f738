"""JDKs."""

from pathlib import Path

from espressogym.spec.settings import Settings
from espressogym.toolchain.conda import ensure_package

# The embedded device needs this one, so whatever can run on it does: one download serves all.
DEFAULT_JDK = 21


def ensure_jdk(major: int, settings: Settings) -> Path:
    """JAVA_HOME of that JDK. It links to libraries elsewhere in the tools folder."""
    prefix = ensure_package(f"jdk-{major}", f"openjdk {major}.*", settings, title=f"JDK {major}")
    nested = prefix / "lib" / "jvm"
    return nested if nested.is_dir() else prefix
