"""Asks a model for a repair when no rule fits.

The model picks among the rules' own kinds of change and writes no build logic, which could
otherwise rewrite the app or its tests while they compile.
"""

import asyncio
import logging
import re
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from pydantic_ai import Agent, ModelRetry, RunUsage, UsageLimits
from pydantic_ai.exceptions import AgentRunError, UserError

from espressogym.build.projects import build_files, read_build_file
from espressogym.build.repair.scripts import remove_lines
from espressogym.build.repair.site import Site
from espressogym.build.result import Repair
from espressogym.build.rules import load_rules
from espressogym.spec.settings import Settings
from espressogym.spec.shipped import shipped
from espressogym.toolchain.models import connect_model

_MAX_REQUESTS = 8
_MAX_SHOWN_CHARACTERS = 30_000
_log = logging.getLogger(__name__)

Coordinate = Annotated[str, Field(pattern=r"^[\w.-]+:[\w.-]+:[\w.+-]+$")]


class Substitution(BaseModel):
    requested: Coordinate
    replacement: Coordinate


class Removal(BaseModel):
    path: str
    line: int = Field(description="Where the statement starts")


class Flag(BaseModel):
    name: str = Field(pattern=r"^(android|kotlin|kapt|ksp)\.[\w.]+$")
    value: bool


class Proposal(BaseModel):
    """Changes that should get the build past this failure. None at all means giving up."""

    substitutions: list[Substitution] = []
    removals: list[Removal] = []
    flags: list[Flag] = []
    jdk: Literal[11, 17, 21, 25] | None = None


class RepairModel:
    """Good for `settings.model_repairs` proposals, and for the cost limit between them."""

    def __init__(self, name: str, site: Site, settings: Settings) -> None:
        self._name = name
        self._site = site
        self._settings = settings
        self._proposals_left = settings.model_repairs
        self._usage = RunUsage()

    def repair(self, failure: str) -> bool:
        if not self._proposals_left:
            return False
        self._proposals_left -= 1
        try:
            details = self._apply(asyncio.run(self._propose(failure)))
        except (AgentRunError, UserError) as error:
            _log.warning("%s gave no repair: %s", self._name, error)
            return False
        for made in (Repair(rule="model", detail=f"{d} ({self._name})") for d in details):
            _log.info("Repairing the build (%s)", made)
            self._site.recipe.repairs.append(made)
        return bool(details)

    async def _propose(self, failure: str) -> Proposal:
        settings, scripts = self._settings, self._scripts()

        def read_script(path: str) -> str:
            """One of the listed build files, with line numbers."""
            if path not in scripts:
                raise ModelRetry(f"{path} is not one of the listed build files.")
            text = scripts[path].read_text(encoding="utf-8", errors="replace")
            numbered = (f"{number} {line}" for number, line in enumerate(text.split("\n"), 1))
            return "\n".join(numbered)[:_MAX_SHOWN_CHARACTERS]

        def check(proposal: Proposal) -> Proposal:
            self._edits(proposal)
            return proposal

        agent = Agent(
            connect_model(self._name, settings),
            output_type=Proposal,
            instructions=shipped("pipeline/prompts/repair.md").read_text(encoding="utf-8"),
            tools=[read_script],
            retries=settings.model_retries,
            model_settings={"timeout": settings.model_timeout_seconds},
        )
        agent.output_validator(check)
        recipe = self._site.recipe
        question = "\n\n".join(
            [
                f"Gradle {recipe.gradle} on JDK {recipe.jdk} failed:\n{failure}",
                "Repairs so far:\n" + "\n".join(map(str, recipe.repairs)),
                "Build files:\n" + "\n".join(scripts)[:_MAX_SHOWN_CHARACTERS],
            ]
        )
        limits = UsageLimits(
            request_limit=self._usage.requests + _MAX_REQUESTS,
            cost_limit=Decimal(str(settings.model_cost_limit_usd)),
        )
        async with agent:
            return (await agent.run(question, usage=self._usage, usage_limits=limits)).output

    def _scripts(self) -> dict[str, Path]:
        """Not properties files, where keys and passwords are kept."""
        root = self._site.root
        shown = (
            path
            for path in build_files(root)
            if re.search(r"\.(gradle|kts?|groovy)$|\.versions\.toml$", path.name)
        )
        return {str(path.relative_to(root)): path for path in shown}

    def _edits(self, proposal: Proposal) -> dict[Path, str]:
        scripts, edits = self._scripts(), {}
        for name in {removal.path for removal in proposal.removals}:
            if name not in scripts or name.endswith(".toml"):
                raise ModelRetry(f"{name} is not one of the listed scripts.")
            text, keep = read_build_file(scripts[name]), load_rules().essential_statements
            lines = {removal.line for removal in proposal.removals if removal.path == name}
            for line in lines:
                if remove_lines(text, [line], keep=keep) == text:
                    raise ModelRetry(f"No statement that may be removed starts at {name}:{line}.")
            edits[scripts[name]] = remove_lines(text, lines, keep=keep)
        return edits

    def _apply(self, proposal: Proposal) -> list[str]:
        recipe = self._site.recipe
        self._site.tree.change(
            self._edits(proposal), f"Remove statements, as {self._name} proposed"
        )
        details = [f"statement at {cut.path}:{cut.line} removed" for cut in proposal.removals]
        for swap in proposal.substitutions:
            recipe.substitutions[swap.requested] = swap.replacement
            details.append(f"{swap.replacement} in place of {swap.requested}")
        for flag in proposal.flags:
            recipe.properties[flag.name] = str(flag.value).lower()
            details.append(f"{flag.name}={recipe.properties[flag.name]}")
        if proposal.jdk and proposal.jdk != recipe.jdk:
            details.append(f"JDK {proposal.jdk} in place of {recipe.jdk}")
            recipe.jdk = proposal.jdk
        return details
