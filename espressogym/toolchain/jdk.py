"""JDKs."""

from pathlib import Path

from espressogym.spec.settings import Settings
from espressogym.toolchain.conda import ensure_package
from espressogym.toolchain.provision import tools_folder

# The embedded device needs this one, so whatever can run on it does: one download serves all.
DEFAULT_JDK = 21


def ensure_jdk(major: int, settings: Settings) -> Path:
    """JAVA_HOME of that JDK. It links to libraries elsewhere in the tools folder."""
    prefix = ensure_package(_name(major), f"openjdk {major}.*", settings, title=f"JDK {major}")
    nested = prefix / "lib" / "jvm"
    return nested if nested.is_dir() else prefix


def has_jdk(major: int, settings: Settings) -> bool:
    return (tools_folder(settings) / _name(major)).is_dir()


def _name(major: int) -> str:
    return f"jdk-{major}"
