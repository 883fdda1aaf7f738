"""Applies the first rule that fits a failure and has something left to change."""

import logging

from espressogym.build.repair.actions import ACTIONS, Site
from espressogym.build.result import Repair
from espressogym.build.rules import load_rules

_log = logging.getLogger(__name__)


def repair(output: str, site: Site) -> bool:
    """Whether anything changed, so that another attempt is worth its time."""
    for rule in load_rules().repair:
        arguments = [match.expand(rule.argument) for match in rule.when.finditer(output)]
        if not arguments:
            continue
        before = site.recipe.model_copy(deep=True)
        details = ACTIONS[rule.action](site, list(dict.fromkeys(arguments)))
        changed = bool(details) or site.recipe != before
        for made in (Repair(rule=rule.name, detail=detail) for detail in details):
            _log.info("Repairing the build (%s)", made)
            if made not in site.recipe.repairs:
                site.recipe.repairs.append(made)
        if changed:
            return True
    return False
