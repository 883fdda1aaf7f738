"""How one project is built: a first guess from its build files, which repairs then amend."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel

from espressogym.build.projects import build_files, read_build_file
from espressogym.build.result import Repair
from espressogym.build.rules import load_rules
from espressogym.build.versions import version_key
from espressogym.spec.settings import Settings
from espressogym.toolchain.gradle import DEFAULT_GRADLE
from espressogym.toolchain.jdk import DEFAULT_JDK
from espressogym.toolchain.standin import FRAMEWORKS

WRAPPER_JAR = "gradle/wrapper/gradle-wrapper.jar"
_WRAPPER_PROPERTIES = "gradle/wrapper/gradle-wrapper.properties"
_DISTRIBUTION = re.compile(r"^\s*distributionUrl\s*[=:]\s*(\S*gradle-(\d+(?:\.\d+)+)\S*)", re.M)
_COMPILE_SDK = re.compile(r"(?i)compile[-_.]?sdk[\w-]*[\s=:(\"']+(?:android-|release\()?(\d\d)\b")
_BUILD_TOOLS = re.compile(r"(?i)build[-_.]?tools[\w-]*[\s=:(]+[\"']?(\d+\.\d+\.\d+)\b")
_AGP = re.compile(
    r"(?i)(?:com\.android\.tools\.build:gradle:"
    r"|com\.android\.(?:application|library)[\"')\s]+version[\s(]+[\"']"
    r"|\b(?:agp|android[-_.]?gradle|android[-_.]?plugin|gradle[-_.]?plugin)\w*\s*[=:]\s*[\"']?)"
    r"([7-9]\.\d+)"
)
_DAEMON_JDK = re.compile(r"^toolchainVersion=(\d+)", re.M)


class Recipe(BaseModel):
    gradle: str
    use_wrapper: bool
    jdk: int
    # Those that the project's toolchain blocks ask for.
    other_jdks: list[int] = []
    api_levels: list[int]
    build_tools: list[str]
    # Class.method of Android's hidden API, which the stand-in SDK must not show.
    hidden_methods: list[str] = []
    # Gradle properties.
    properties: dict[str, str] = {}
    # From a group:name:version that is not served to one that is.
    substitutions: dict[str, str] = {}
    dead_hosts: list[str] = []
    # Switches that the init scripts read.
    switches: list[str] = []
    # Folders of modules that the settings script leaves out.
    unlisted_modules: list[str] = []
    # Test classes that do not compile, from the Gradle root.
    broken_tests: list[str] = []
    aapt2: str | None = None
    repairs: list[Repair] = []

    def use_packaged_gradle(self, major: int) -> bool:
        """Moves from the wrapper to the packaged release of a major version, if there is one."""
        packaged = load_rules().gradle_by_major.get(major)
        if packaged:
            self.use_wrapper = False
            self.gradle = packaged
        return packaged is not None


def first_recipe(root: Path, settings: Settings) -> Recipe:
    """Guesses only spare rounds: what they miss, the build's first failure names."""
    texts = {path: read_build_file(path) for path in build_files(root)}
    everything = "\n".join(texts.values())
    distribution = _DISTRIBUTION.search(texts.get(root / _WRAPPER_PROPERTIES, ""))
    gradle = distribution[2] if distribution else DEFAULT_GRADLE
    daemon_jdk = _DAEMON_JDK.search(texts.get(root / "gradle/gradle-daemon-jvm.properties", ""))
    levels = {int(level) for level in _COMPILE_SDK.findall(everything)}
    recipe = Recipe(
        gradle=gradle,
        use_wrapper=False,
        jdk=int(daemon_jdk[1]) if daemon_jdk else _jdk_for(gradle),
        api_levels=sorted(levels.intersection(FRAMEWORKS)),
        build_tools=sorted({*_BUILD_TOOLS.findall(everything), *_default_tools(everything)}),
    )
    packaged = load_rules().gradle_by_major
    if distribution and gradle not in packaged.values():
        url = distribution[1].replace("\\", "")
        recipe.use_wrapper = (root / WRAPPER_JAR).is_file() and _may_download(url, settings)
        if not recipe.use_wrapper:
            major = int(gradle.partition(".")[0])
            recipe.use_packaged_gradle(min(max(major, min(packaged)), max(packaged)))
            detail = f"Gradle {recipe.gradle} in place of {gradle}"
            recipe.repairs.append(Repair(rule="gradle", detail=detail))
    return recipe


def _jdk_for(gradle: str) -> int:
    # Gradle runs on 21 from 8.5, but the AGP and Kotlin of that time do not.
    if version_key(gradle) >= version_key("8.7"):
        return DEFAULT_JDK
    return 17 if version_key(gradle) >= version_key("7.3") else 11


def _default_tools(scripts: str) -> set[str]:
    table = load_rules().build_tools_by_agp
    return {
        table[max((s for s in table if version_key(s) <= version_key(agp)), key=version_key)]
        for agp in _AGP.findall(scripts)
    }


def _may_download(url: str, settings: Settings) -> bool:
    """A mirror stands for a closed network: nothing is asked of any other host."""
    mirror = settings.maven_mirror
    return not mirror or urlsplit(url).netloc == urlsplit(mirror).netloc
