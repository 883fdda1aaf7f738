import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from espressogym.catalog.pinning import add_repositories, name_repository
from espressogym.catalog.repositories import Repository, read_catalog
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.shipped import shipped
from espressogym.toolchain.git import git

SHA = "ab12" * 10
TWO = [Repository("me/notes", SHA), Repository("you/shop.app")]


def read(folder, text):
    (folder / "list.csv").write_bytes(text.encode())
    return read_catalog(folder / "list.csv")


@pytest.mark.parametrize(
    "text",
    [
        f"name\tcommit\nme/notes\t{SHA}\nyou/shop.app\n",
        "\ufeffMy apps;;\r\n;;\r\nSHA;Stars;Repo URL\r\n"
        f"{SHA.upper()};3;me/notes\r\n;1;you/shop.app",
        f'Name,URL,Commit\n"Notes, mine",https://github.com/me/notes.git,{SHA}\n'
        "Shop,github.com/you/shop.app/,\n",
        f"# a, b, c, d\n me/notes ; {SHA}\n\nyou/shop.app\nYOU/Shop.app\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == TWO


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("me/notes\nnotes\n", "line 2: 'notes' is no owner/name"),
        ("me/notes,ab12\n", "line 1: 'ab12' is no full commit"),
        (f"me/notes,{SHA}\nme/notes\n", "two commits"),
        ("repo,url\nme/a,me/b\n", "two columns"),
        ("name,commit\n", "lists no repository"),
    ],
)
def test_an_unclear_list_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(EspressoGymError, match=cause):
        read(tmp_path, text)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*',;\t\n\r"#/. \0~', "a/b", "name", "commit", SHA, "x://y"])))
def test_any_text_gives_repositories_or_a_clear_error(tmp_path_factory, parts):
    try:
        repositories = read(tmp_path_factory.getbasetemp(), "".join(parts))
    except EspressoGymError:
        return
    assert all(each.source.is_url for each in repositories)


def test_the_shipped_catalog_is_pinned():
    assert all(each.commit for each in read_catalog(shipped("catalog/repositories.tsv")))


def test_adding_pins_once_and_goes_on_past_a_bad_repository(tmp_path):
    app, catalog = tmp_path / "app", tmp_path / "catalog.tsv"
    app.mkdir()
    (app / "README").write_text("An app")
    git(app, "init")
    git(app, "add", ".")
    git(app, "commit", "-m", "First")
    first = git(app, "rev-parse", "HEAD")
    wanted = [Repository((tmp_path / "absent").as_uri()), name_repository(str(app))]
    assert len(add_repositories(catalog, wanted)) == 1
    git(app, "commit", "--allow-empty", "-m", "Second")
    add_repositories(catalog, wanted)
    assert read_catalog(catalog) == [
        Repository(app.as_uri(), first, "unknown, not redistributable")
    ]


def test_adding_never_rewrites_a_list_with_notes_in_it(tmp_path):
    (tmp_path / "mine.csv").write_text("name,why\nme/notes,it is mine\n")
    with pytest.raises(EspressoGymError, match="would lose"):
        add_repositories(tmp_path / "mine.csv", [])
