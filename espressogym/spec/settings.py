"""Settings: options win over ESPRESSOGYM_* variables, which win over the TOML file."""

import os
import tomllib
from pathlib import Path
from typing import Any

import platformdirs
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from espressogym.spec.device import DeviceProfile
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.record import describe_invalid


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ESPRESSOGYM_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        frozen=True,
        protected_namespaces=(),
    )

    cache_dir: Path = Field(default_factory=lambda: platformdirs.user_cache_path("espressogym"))
    # Lets foreign code run unconfined where confinement is unavailable.
    trust: bool = False
    # Replaces every Maven repository of every build.
    maven_mirror: str | None = None
    build_slots: int = Field(default_factory=lambda: max(1, (os.cpu_count() or 2) // 4), ge=1)
    build_timeout_seconds: float = Field(default=3600, gt=0)
    build_memory_mb: int = Field(default=4096, ge=512)
    # Whether each source gets a Gradle home of its own. If unset, those given by URL do.
    isolate_builds: bool | None = None
    # A postgresql:// URL, in place of the SQLite file in --out.
    ledger_url: SecretStr | None = None
    device: DeviceProfile = DeviceProfile()
    # Labels by a model instead of rules: a pydantic-ai name, or a name that `model_url` serves.
    model: str | None = None
    model_url: str | None = None
    model_api_key: SecretStr | None = None
    model_retries: int = Field(default=2, ge=0)
    # Build repairs that `model` may propose for one project when no rule fits.
    model_repairs: int = Field(default=0, ge=0, le=10)
    model_timeout_seconds: float = Field(default=120, gt=0)
    model_cost_limit_usd: float = Field(default=5, ge=0)

    @field_validator("cache_dir")
    @classmethod
    def _make_absolute(cls, path: Path) -> Path:
        return path.expanduser().resolve()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, InitSettingsSource(settings_cls, _read_file())


def load_settings(**options: Any) -> Settings:
    """The settings in force. An option of None counts as not given."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except (ValidationError, SettingsError) as error:
        cause = describe_invalid(error) if isinstance(error, ValidationError) else error
        raise EspressoGymError(
            f"Invalid setting: {cause}. Check the ESPRESSOGYM_* variables and {_settings_file()}."
        ) from None


def _settings_file() -> Path:
    # Never the current folder: a cloned repository could then switch `trust` on for itself.
    default = platformdirs.user_config_path("espressogym") / "settings.toml"
    return Path(os.environ.get("ESPRESSOGYM_CONFIG") or default)


def _read_file() -> dict[str, Any]:
    path = _settings_file()
    if not path.exists() and not os.environ.get("ESPRESSOGYM_CONFIG"):
        return {}
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise EspressoGymError(f"Cannot read the settings file {path}: {error}") from None
