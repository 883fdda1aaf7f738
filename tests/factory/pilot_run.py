"""Mints the pilot's tests and prints a line for each: `python pilot_run.py OUT CHECKOUT...`.

Projects whose repository is not among the checkouts are left out.
"""

import csv
import logging
import sys
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from espressogym.factory.mint import mint
from espressogym.factory.minter import MintOptions
from espressogym.spec.settings import load_settings
from espressogym.spec.shipped import shipped
from espressogym.toolchain.git import git


def main(out, *checkouts):
    at_commit = {git(Path(folder), "rev-parse", "HEAD"): Path(folder) for folder in checkouts}
    draw = csv.DictReader(shipped("catalog/pilot.tsv").read_text().splitlines(), delimiter="\t")
    for (name, commit, root), rows in groupby(draw, itemgetter("name", "commit", "root")):
        if commit in at_commit:
            options = MintOptions(only=[f"{row['class']}#{row['method']}" for row in rows])
            source = str(at_commit[commit] / root)
            for case in mint(source, Path(out).resolve(), load_settings(), options).outcomes:
                verdict = case.code or ("proven" if case.proven else case.status)
                print(name, root, case.class_name, case.method, verdict, sep="\t", flush=True)


if __name__ == "__main__":
    logging.basicConfig()
    logging.getLogger("espressogym").setLevel(logging.INFO)
    main(*sys.argv[1:])
