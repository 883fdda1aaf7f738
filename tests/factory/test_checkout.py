import pytest

from espressogym.catalog.checkout import Source, check_out
from espressogym.factory.working_copy import BRANCH, WorkingCopy
from espressogym.spec.errors import EspressoGymError
from espressogym.toolchain.git import git

TEST = "app/src/androidTest/java/ATest.java"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "Change")
    return git(folder, "rev-parse", "HEAD")


def files_of(checkout):
    top = checkout.original
    return {p.relative_to(top).as_posix(): p.read_text() for p in top.rglob("*") if p.is_file()}


@pytest.fixture
def repository(tmp_path):
    files = {"app/build.gradle": "", ".gitignore": "secret\n", TEST: "class ATest {\r\n}\r\n"}
    folder = write(tmp_path / "my app", files)
    git(folder, "init")
    commit(folder)
    return folder


@pytest.fixture
def take(tmp_path):
    def take(location, commit=None, out=tmp_path / "out"):
        return check_out(Source(str(location), commit), out / "work", out)

    return take


def test_uncommitted_work_is_taken_and_ignored_files_are_not(repository, take):
    assert not take(repository).origin.modified
    write(repository, {"new.txt": "new", "secret": "key"})
    (repository / "app/build.gradle").unlink()
    checkout = take(repository)
    assert set(files_of(checkout)) == {".gitignore", "new.txt", TEST}
    assert checkout.origin.modified


def test_a_plain_folder_loses_build_output_but_not_a_package_named_build(tmp_path, take):
    files = {"build.gradle": "", "build/a.apk": "", ".gradle/lock": "", "src/build/A.java": ""}
    checkout = take(write(tmp_path / "plain", files))
    assert set(files_of(checkout)) == {"build.gradle", "src/build/A.java"}


def test_an_out_folder_inside_the_source_is_not_part_of_it(repository, take):
    first = take(repository, out=repository / "out")
    assert take(repository, out=repository / "out").origin == first.origin
    assert not first.origin.modified


def test_provenance_holds_no_password_and_no_local_path(repository, take):
    git(repository, "remote", "add", "origin", "https://me:token@example.org/me/app.git")
    origin = take(repository / "app").origin
    assert (origin.url, origin.folder) == ("https://example.org/me/app.git", "app")
    assert str(repository) not in take(repository.as_uri()).origin.model_dump_json()


def test_a_url_follows_its_head_unless_pinned(repository, take):
    first = take(repository.as_uri()).origin.commit
    second = commit(write(repository, {"later.txt": ""}))
    assert take(repository.as_uri()).origin.commit == second
    assert "later.txt" not in files_of(take(repository.as_uri(), first))


def test_a_lock_that_a_killed_git_left_does_not_stop_the_next_run(repository, tmp_path):
    source, workspace = Source(repository.as_uri()), tmp_path / "workspace"
    first = check_out(source, workspace, workspace)
    (workspace / "clone/.git/index.lock").touch()
    assert check_out(source, workspace, workspace) == first


def test_a_url_that_leads_nowhere_is_explained(tmp_path, take):
    with pytest.raises(EspressoGymError, match="Cannot fetch"):
        take((tmp_path / "absent").as_uri())


def test_the_working_copy_keeps_history_and_leaves_the_source_alone(repository, take, tmp_path):
    branches = git(repository, "for-each-ref")
    copy = WorkingCopy(take(repository), tmp_path / "copy")
    assert git(copy.root, "rev-parse", BRANCH) == git(repository, "rev-parse", "HEAD")
    copy.write({TEST: b"generated", "app/build/out.apk": b""})
    copy.commit_markers({})
    assert (copy.root / TEST).read_bytes() == b"class ATest {\r\n}\r\n"
    assert not (copy.root / "app/build").exists()
    assert git(repository, "for-each-ref") == branches
    assert git(repository, "status", "--porcelain") == ""


def test_the_working_copy_commits_nothing_that_the_guard_refuses(repository, take, tmp_path):
    copy = WorkingCopy(take(repository), tmp_path / "copy")
    before = git(copy.root, "rev-parse", "HEAD")
    with pytest.raises(EspressoGymError, match=r"ATest\.java:1"):
        copy.commit_markers({TEST: b"class ATest { int extra; }"})
    assert git(copy.root, "rev-parse", "HEAD") == before
