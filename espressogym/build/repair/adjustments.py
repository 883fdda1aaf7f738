"""Repairs that change how Gradle is run. Each returns what it changed, for provenance."""

from urllib.parse import urlsplit

from espressogym.build.recipe import Recipe
from espressogym.build.repair.site import Site
from espressogym.build.rules import load_rules
from espressogym.build.versions import nearest_version
from espressogym.toolchain.aapt2 import AAPT2_MODULE
from espressogym.toolchain.standin import FRAMEWORKS

_PACKAGED_JDKS = (11, 17, 21, 22, 23, 24, 25)


def add_platform(site: Site, levels: list[str]) -> list[str]:
    wanted = {int(level) for level in levels}.intersection(FRAMEWORKS)
    site.recipe.api_levels = sorted(wanted.union(site.recipe.api_levels))
    return []


def add_build_tools(site: Site, versions: list[str]) -> list[str]:
    site.recipe.build_tools = sorted({*site.recipe.build_tools, *versions})
    return []


def hide_methods(site: Site, methods: list[str]) -> list[str]:
    new = [method for method in methods if method not in site.recipe.hidden_methods]
    site.recipe.hidden_methods += new
    return [f"{method} left out of the stand-in SDK" for method in new]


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


def include_modules(site: Site, folders: list[str]) -> list[str]:
    fresh = [folder for folder in folders if folder not in site.recipe.unlisted_modules]
    site.recipe.unlisted_modules += fresh
    return [f"{folder} included, which the settings leave out" for folder in fresh]


def exclude_tests(site: Site, files: list[str]) -> list[str]:
    fresh = [file for file in files if file not in site.recipe.broken_tests]
    site.recipe.broken_tests += fresh
    return [f"{file} left out, as it does not compile" for file in fresh]


def set_property(site: Site, assignments: list[str]) -> list[str]:
    wanted = dict(assignment.split("=", 1) for assignment in assignments)
    fresh = {name: value for name, value in wanted.items() if name not in site.recipe.properties}
    site.recipe.properties |= fresh
    return [f"{name}={value}" for name, value in fresh.items()]


def switch_on(site: Site, names: list[str]) -> list[str]:
    fresh = [name for name in names if name not in site.recipe.switches]
    site.recipe.switches += fresh
    return [load_rules().adjustments[name] for name in fresh]
