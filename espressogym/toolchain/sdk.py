"""The Android SDK that a build uses: the installed one if it has what is needed."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from espressogym.spec.settings import Settings
from espressogym.toolchain import standin
from espressogym.toolchain.provision import ToolchainError


@dataclass(frozen=True)
class AndroidSdk:
    home: Path
    kind: Literal["installed", "stand-in"]


def installed_sdk() -> Path | None:
    """The SDK named by the environment, or else where Android Studio puts it."""
    named = os.environ.get("ANDROID_HOME") or os.environ.get("ANDROID_SDK_ROOT")
    usual = (Path.home() / "Android" / "Sdk", Path.home() / "Library" / "Android" / "sdk")
    candidates = [Path(named)] if named else usual
    return next((path.resolve() for path in candidates if (path / "platforms").is_dir()), None)


def ensure_sdk(
    api_levels: Collection[int],
    build_tools: Collection[str],
    settings: Settings,
    hidden_methods: Collection[str] = (),
) -> AndroidSdk:
    """An SDK with those platforms and build tools. An installed one is never changed."""
    home = installed_sdk()
    if home and _holds(home, api_levels, build_tools):
        return AndroidSdk(home, "installed")
    for level in sorted(api_levels):
        if level not in standin.FRAMEWORKS:
            raise ToolchainError(
                f"There is no stand-in SDK for API {level}. Install the Android SDK with "
                f"`sdkmanager 'platforms;android-{level}'` and set ANDROID_HOME."
            )
        standin.ensure_platform(level, settings, hidden_methods)
    for version in build_tools:
        standin.ensure_build_tools(version, settings, hidden_methods)
    home = standin.standin_home(settings, hidden_methods)
    home.mkdir(parents=True, exist_ok=True)
    return AndroidSdk(home, "stand-in")


def _holds(home: Path, api_levels: Collection[int], build_tools: Collection[str]) -> bool:
    # From API 36 on, a platform's name may end in a minor version.
    folders = [f"platforms/android-{level}*" for level in api_levels]
    folders += [f"build-tools/{version}" for version in build_tools]
    return all(any(home.glob(folder)) for folder in folders)
