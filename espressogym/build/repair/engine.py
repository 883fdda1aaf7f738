"""Applies the first rule that fits a failure and has something left to change."""

import logging
from collections.abc import Callable

from espressogym.build.repair import adjustments, edits
from espressogym.build.repair.site import Site
from espressogym.build.result import Repair
from espressogym.build.rules import load_rules

_ACTIONS: tuple[Callable[[Site, list[str]], list[str]], ...] = (
    adjustments.add_platform,
    adjustments.add_build_tools,
    adjustments.hide_methods,
    adjustments.add_jdk,
    adjustments.newer_jdk,
    adjustments.older_jdk,
    adjustments.leave_wrapper,
    adjustments.next_gradle,
    adjustments.avoid_host,
    adjustments.substitute_versions,
    adjustments.include_modules,
    adjustments.exclude_tests,
    adjustments.set_property,
    adjustments.switch_on,
    edits.remove_irrelevant_plugins,
    edits.remove_lost_plugins,
    edits.remove_leftovers,
    edits.create_properties,
    edits.delete_files,
)
ACTIONS = {action.__name__: action for action in _ACTIONS}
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
