"""What a repair rule can do. Each action says what it changed, for provenance."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from espressogym.build.projects import build_files, read_build_file
from espressogym.build.recipe import Recipe
from espressogym.build.repair.scripts import catalog_accessors, remove_statements
from espressogym.build.rules import load_rules
from espressogym.build.runner import ProjectRunner
from espressogym.build.versions import nearest_version
from espressogym.build.workcopy import WorkingCopy
from espressogym.toolchain.aapt2 import AAPT2_MODULE
from espressogym.toolchain.standin import FRAMEWORKS

_PACKAGED_JDKS = (11, 17, 21, 22, 23, 24, 25)
_TEMPLATE_WORDS = ("example", "sample", "template", "dist", "default", "defaults")


@dataclass(frozen=True)
class Site:
    root: Path
    copy: WorkingCopy
    recipe: Recipe
    runner: ProjectRunner


def add_platform(site: Site, levels: list[str]) -> list[str]:
    wanted = {int(level) for level in levels}.intersection(FRAMEWORKS)
    site.recipe.api_levels = sorted(wanted.union(site.recipe.api_levels))
    return []


def add_build_tools(site: Site, versions: list[str]) -> list[str]:
    site.recipe.build_tools = sorted({*site.recipe.build_tools, *versions})
    return []


def add_jdk(site: Site, majors: list[str]) -> list[str]:
    wanted = {int(major) for major in majors}.intersection((8, *_PACKAGED_JDKS))
    site.recipe.other_jdks = sorted(wanted.union(site.recipe.other_jdks))
    return []


def newer_jdk(site: Site, majors: list[str]) -> list[str]:
    least = max(int(major) for major in majors)
    fitting = [major for major in _PACKAGED_JDKS if major >= least > site.recipe.jdk]
    return _change_jdk(site.recipe, fitting[:1])


def older_jdk(site: Site, _: list[str]) -> list[str]:
    oldest = 17 if int(site.recipe.gradle.partition(".")[0]) >= 8 else 11
    fitting = [major for major in (21, 17, 11) if oldest <= major < site.recipe.jdk]
    return _change_jdk(site.recipe, fitting[:1])


def _change_jdk(recipe: Recipe, majors: list[int]) -> list[str]:
    details = [f"JDK {major} in place of {recipe.jdk}" for major in majors]
    # A change that was made before has been undone since: two rules would take turns for ever.
    if not details or details[0] in (made.detail for made in recipe.repairs):
        return []
    recipe.jdk = majors[0]
    return details


def leave_wrapper(site: Site, _: list[str]) -> list[str]:
    recipe, before = site.recipe, site.recipe.gradle
    if recipe.use_wrapper and recipe.use_packaged_gradle(int(before.partition(".")[0])):
        return [f"Gradle {recipe.gradle} in place of {before}"]
    return []


def next_gradle(site: Site, _: list[str]) -> list[str]:
    recipe, before = site.recipe, site.recipe.gradle
    major = int(before.partition(".")[0])
    # Only once, and only when the project did not get the version that it asks for.
    substituted = [made for made in recipe.repairs if made.rule == "gradle"]
    if len(substituted) != 1 or not recipe.use_packaged_gradle(major + 1):
        return []
    recipe.jdk = max(recipe.jdk, 17)
    return [f"Gradle {recipe.gradle} in place of {before}"]


def avoid_host(site: Site, urls: list[str]) -> list[str]:
    hosts = sorted({urlsplit(url).netloc for url in urls}.difference(site.recipe.dead_hosts))
    site.recipe.dead_hosts += hosts
    return [f"{host} does not answer" for host in hosts]


def substitute_versions(site: Site, missing: list[str]) -> list[str]:
    recipe = site.recipe
    fresh = [coordinate for coordinate in missing if coordinate not in recipe.substitutions]
    modules = {coordinate.rpartition(":")[0] for coordinate in fresh}
    published = site.runner.published_versions(recipe, modules) if modules else {}
    details = []
    for coordinate in fresh:
        module, _, wanted = coordinate.rpartition(":")
        # A listed version can be missing too. Whatever was sent to it moves on with it.
        refused = {*recipe.substitutions, *missing}
        usable = [v for v in published.get(module, []) if f"{module}:{v}" not in refused]
        if not (version := nearest_version(wanted, usable)):
            continue
        earlier = [old for old, new in recipe.substitutions.items() if new == coordinate]
        recipe.substitutions |= dict.fromkeys([coordinate, *earlier], f"{module}:{version}")
        if module == AAPT2_MODULE:
            recipe.aapt2 = version
        details.append(f"{module} {version} in place of {wanted}")
    return details


def set_property(site: Site, assignments: list[str]) -> list[str]:
    wanted = dict(assignment.split("=", 1) for assignment in assignments)
    fresh = {name: value for name, value in wanted.items() if name not in site.recipe.properties}
    site.recipe.properties |= fresh
    return [f"{name}={value}" for name, value in fresh.items()]


def switch_on(site: Site, names: list[str]) -> list[str]:
    fresh = [name for name in names if name not in site.recipe.switches]
    site.recipe.switches += fresh
    return [load_rules().adjustments[name] for name in fresh]


def remove_plugins(site: Site, complaints: list[str]) -> list[str]:
    """Takes out each lint, publishing or reporting plugin that a complaint names."""
    details = []
    for name, pattern in load_rules().irrelevant_plugins.items():
        if not any(map(pattern.search, complaints)):
            continue
        texts = {path: read_build_file(path) for path in build_files(site.root)}
        catalogs = [text for path, text in texts.items() if path.suffix == ".toml"]
        accessors = [found for text in catalogs for found in catalog_accessors(text, pattern)]
        mention = re.compile("|".join([pattern.pattern, *accessors]))
        edited = {
            path: cut
            for path, text in texts.items()
            if path.suffix not in (".toml", ".properties")
            and (cut := remove_statements(text, mention)) != text
        }
        if edited:
            site.copy.change(edited, f"Remove the {name} plugin")
            details.append(f"{name} removed")
    return details


def create_properties(site: Site, paths: list[str]) -> list[str]:
    """Supplies a properties file that is kept out of git: from its template, or else empty."""
    details = []
    for path in (site.root / name for name in paths):
        if path.exists() or not (site.copy.holds(path) and path.parent.is_dir()):
            continue
        relative = path.resolve().relative_to(site.copy.top)
        if "src" in relative.parts:
            continue
        names = [f"{path.name}.{word}" for word in _TEMPLATE_WORDS]
        names += [f"{path.stem}{mark}{w}{path.suffix}" for w in _TEMPLATE_WORDS for mark in "._-"]
        templates = [p for p in map(path.with_name, names) if p.is_file() and site.copy.holds(p)]
        text = read_build_file(templates[0]) if templates else ""
        site.copy.change({path.resolve(): text}, f"Add a placeholder {path.name}")
        details.append(
            f"{relative} " + (f"from {templates[0].name}" if templates else "left empty")
        )
    return details


def delete_files(site: Site, names: list[str]) -> list[str]:
    present = [name for name in names if (site.root / name).is_file()]
    site.copy.change({site.root / name: None for name in present}, f"Remove {', '.join(present)}")
    return [f"{name} removed" for name in present]


ACTIONS: dict[str, Callable[[Site, list[str]], list[str]]] = {
    action.__name__: action
    for action in (
        *(add_platform, add_build_tools, add_jdk, newer_jdk, older_jdk),
        *(leave_wrapper, next_gradle, avoid_host, substitute_versions),
        *(set_property, switch_on, remove_plugins, create_properties, delete_files),
    )
}
