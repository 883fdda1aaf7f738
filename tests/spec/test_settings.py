import pytest

from espressogym.spec.errors import EspressoGymError
from espressogym.spec.settings import load_settings


@pytest.fixture
def settings_file(tmp_path, monkeypatch):
    path = tmp_path / "settings.toml"
    monkeypatch.setenv("ESPRESSOGYM_CONFIG", str(path))
    return path


def test_options_win_over_variables_which_win_over_the_file(settings_file, monkeypatch):
    settings_file.write_text("build_slots = 3\nmodel_retries = 3\nbuild_memory_mb = 3000\n")
    monkeypatch.setenv("ESPRESSOGYM_BUILD_SLOTS", "4")
    monkeypatch.setenv("ESPRESSOGYM_MODEL_RETRIES", "4")
    settings = load_settings(build_slots=5, model_retries=None)
    assert (settings.build_slots, settings.model_retries, settings.build_memory_mb) == (5, 4, 3000)


def test_a_file_saved_on_windows_merges_with_variables(settings_file, monkeypatch):
    settings_file.write_bytes(b"\xef\xbb\xbf[device]\r\nwidth = 540\r\n")
    monkeypatch.setenv("ESPRESSOGYM_DEVICE__HEIGHT", "1200")
    device = load_settings().device
    assert (device.width, device.height) == (540, 1200)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("trsut = true", "trsut"), ("[device]\napi_level = 21", "api_level"), ("trust", "line 1")],
)
def test_a_bad_setting_is_named(settings_file, text, cause):
    settings_file.write_text(text + "\n")
    with pytest.raises(EspressoGymError, match=cause):
        load_settings()


def test_a_named_file_must_exist(settings_file):
    with pytest.raises(EspressoGymError, match="Cannot read the settings file"):
        load_settings()
