from pathlib import Path

import pytest

from espressogym.catalog.licences import detect_licence

APACHE = (Path(__file__).parents[2] / "LICENSE").read_text()


@pytest.mark.parametrize("name", ["LICENSE", "Licence.md", "COPYING"])
def test_the_licence_of_the_repository_covers_a_folder_in_it(tmp_path, name):
    (tmp_path / name).write_text(APACHE, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "NOTICE").write_text("Made by us")
    (tmp_path / "app").mkdir()
    licence = detect_licence(tmp_path / "app", tmp_path)
    assert (licence.ids, licence.redistributable) == (("Apache-2.0",), True)
    assert [file.name for file in licence.files] == [name, "NOTICE"]


def test_a_licence_above_the_repository_is_not_its_own(tmp_path):
    (tmp_path / "LICENSE").write_text(APACHE)
    (tmp_path / "app").mkdir()
    assert not detect_licence(tmp_path / "app", tmp_path / "app").redistributable


def test_an_added_clause_forbids_redistribution(tmp_path):
    (tmp_path / "LICENSE").write_text(APACHE + "\nFor non-commercial research only.\n")
    licence = detect_licence(tmp_path, tmp_path)
    assert not licence.redistributable
    assert "non-commercial" in licence.note


def test_a_readme_counts_only_under_its_licence_heading(tmp_path):
    link = "http://www.apache.org/licenses/LICENSE-2.0"
    (tmp_path / "README.md").write_text(f"# App\nUses a font under {link}\n")
    assert not detect_licence(tmp_path, tmp_path).redistributable
    (tmp_path / "README.md").write_text(f"# App\n## License\n{link}\n")
    assert detect_licence(tmp_path, tmp_path).redistributable
