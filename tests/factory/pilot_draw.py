"""Draws the pilot: `python pilot_draw.py CHECKOUT... > catalog/pilot.tsv`.

The checkouts are those of the shipped catalog, at its commits. Nothing is built or labelled, so
the draw cannot depend on an outcome.
"""

import hashlib
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from espressogym.build.projects import find_gradle_roots
from espressogym.catalog.repositories import read_catalog
from espressogym.source.project import SourceProject
from espressogym.spec.shipped import shipped
from espressogym.toolchain.git import git

SEED = 1
PROJECTS, PER_REPOSITORY, CANDIDATES_EACH = 10, 2, 5
OLDEST_GRADLE, NEWEST_GRADLE = (7, 0), (9, 3)


def shuffled(rows):
    """By hash, since Python does not promise that `random` stays the same."""
    return sorted(rows, key=lambda row: hashlib.sha256(f"{SEED} {' '.join(row)}".encode()).digest())


def is_in_range(root):
    wrapper = root / "gradle/wrapper/gradle-wrapper.properties"
    found = wrapper.is_file() and re.search(r"gradle-(\d+)\.(\d+)", wrapper.read_text())
    return bool(found) and OLDEST_GRADLE <= (int(found[1]), int(found[2])) <= NEWEST_GRADLE


def eligible_projects(checkout):
    roots = find_gradle_roots(checkout)
    strict = defaultdict(list)
    for test in SourceProject(checkout).tests() if any(map(is_in_range, roots)) else ():
        above = [root for root in roots if (checkout / test.ref.path).is_relative_to(root)]
        if test.strict and above and is_in_range(above[-1]):
            root = above[-1].relative_to(checkout).as_posix()
            strict[root].append((test.ref.path, test.ref.class_name, test.ref.method))
    return {root: tests for root, tests in strict.items() if len(tests) >= CANDIDATES_EACH}


def draw(projects):
    taken = Counter()
    for name, commit, root in shuffled(projects):
        if taken[name] < PER_REPOSITORY and taken.total() < PROJECTS:
            taken[name] += 1
            for test in shuffled(projects[name, commit, root])[:CANDIDATES_EACH]:
                yield name, commit, root, *test


def main(checkouts):
    at_commit = {git(Path(folder), "rev-parse", "HEAD"): Path(folder) for folder in checkouts}
    projects = {
        (repository.name, repository.commit, root): tests
        for repository in read_catalog(shipped("catalog/repositories.tsv"))
        for root, tests in eligible_projects(at_commit[repository.commit]).items()
    }
    for (name, _, root), tests in projects.items():
        print(f"Eligible: {name} {root} ({len(tests)})", file=sys.stderr)
    for row in [("name", "commit", "root", "path", "class", "method"), *draw(projects)]:
        print(*row, sep="\t")


if __name__ == "__main__":
    main(sys.argv[1:])
