"""Repairs that edit build files. Each commits its edit and returns what it changed."""

import re
from collections import defaultdict
from pathlib import Path

from espressogym.build.projects import build_files, read_build_file
from espressogym.build.repair.scripts import catalog_accessors, remove_lines, remove_statements
from espressogym.build.repair.site import Site
from espressogym.build.rules import load_rules

_SHAPES_THE_APP = re.compile(r"^(?:android|dependencies|\w+projects)\s*\{|\bext(?:ra)?\b", re.M)
_TEMPLATE_WORDS = ("example", "sample", "template", "dist", "default", "defaults")


def remove_irrelevant_plugins(site: Site, complaints: list[str]) -> list[str]:
    """Takes out each lint, publishing or reporting plugin that a complaint names."""
    return [
        f"{name} removed"
        for name, mention in load_rules().irrelevant_plugins.items()
        if any(map(mention.search, complaints)) and _remove_plugin(site, name, mention)
    ]


def remove_lost_plugins(site: Site, names: list[str]) -> list[str]:
    """Takes out plugins, by id or group:name, that no repository has in any version."""
    return [
        f"{name} removed, as no repository serves it"
        for name in names
        if not load_rules().essential_plugins.search(name)
        and _remove_plugin(site, name, _mention_of(name))
    ]


def remove_leftovers(site: Site, places: list[str]) -> list[str]:
    """Takes out the statements, each at a path:line, that spoke to a plugin that is gone."""
    if not any(made.rule == "plugin" for made in site.recipe.repairs):
        return []
    lines: dict[Path, set[int]] = defaultdict(set)
    for name, _, line in (place.rpartition(":") for place in places):
        lines[Path(name)].add(int(line))
    details = []
    for path in sorted(lines.keys() & set(build_files(site.root))):
        text = read_build_file(path)
        name = str(path.relative_to(site.root))
        if path.name.startswith(("build.", "settings.")) or _SHAPES_THE_APP.search(text):
            cut = remove_lines(text, lines[path], keep=load_rules().essential_statements)
            detail = f"statement at {name}:{','.join(map(str, sorted(lines[path])))} removed"
        else:
            # An applied script of tasks alone would otherwise cost a run for each of its lines.
            cut, detail = "", f"{name} emptied"
        if cut != text:
            site.tree.change({path: cut}, "Remove what configured a removed plugin")
            details.append(detail)
    return details


def _mention_of(plugin: str) -> re.Pattern[str]:
    # A catalog may give group and name apart.
    return re.compile("(?::|'.*')".join(map(re.escape, plugin.split(":"))) + r"(?![\w.-])")


def _remove_plugin(site: Site, name: str, mention: re.Pattern[str]) -> bool:
    texts = {path: read_build_file(path) for path in build_files(site.root)}
    catalogs = [text for path, text in texts.items() if path.suffix == ".toml"]
    accessors = [found for text in catalogs for found in catalog_accessors(text, mention)]
    any_mention = re.compile("|".join([mention.pattern, *accessors]))
    edited = {
        path: cut
        for path, text in texts.items()
        if path.suffix not in (".toml", ".properties")
        and (cut := remove_statements(text, any_mention)) != text
    }
    site.tree.change(edited, f"Remove the {name} plugin")
    return bool(edited)


def create_properties(site: Site, paths: list[str]) -> list[str]:
    """Supplies a properties file that is kept out of git: from its template, or else empty."""
    details = []
    for path in (site.root / name for name in paths):
        if path.exists() or not (site.tree.holds(path) and path.parent.is_dir()):
            continue
        relative = path.resolve().relative_to(site.tree.top)
        if "src" in relative.parts:
            continue
        names = [f"{path.name}.{word}" for word in _TEMPLATE_WORDS]
        names += [f"{path.stem}{mark}{w}{path.suffix}" for w in _TEMPLATE_WORDS for mark in "._-"]
        templates = [p for p in map(path.with_name, names) if p.is_file() and site.tree.holds(p)]
        text = read_build_file(templates[0]) if templates else ""
        site.tree.change({path.resolve(): text}, f"Add a placeholder {path.name}")
        details.append(
            f"{relative} " + (f"from {templates[0].name}" if templates else "left empty")
        )
    return details


def delete_files(site: Site, names: list[str]) -> list[str]:
    present = [name for name in names if (site.root / name).is_file()]
    site.tree.change({site.root / name: None for name in present}, f"Remove {', '.join(present)}")
    return [f"{name} removed" for name in present]
