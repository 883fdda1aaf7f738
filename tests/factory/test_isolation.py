"""What one repository's build can leave behind for the next."""

import uuid

import pytest

from espressogym.factory.outline import outline
from espressogym.toolchain.git import git

pytestmark = pytest.mark.android


@pytest.mark.parametrize(
    ("by_url", "isolate", "is_shared"),
    [(True, None, False), (False, None, True), (False, True, False)],
)
def test_only_the_users_own_folders_share_a_gradle_home(
    tmp_path, settings, by_url, isolate, is_shared
):
    planted = settings.cache_dir / "gradle/projects/caches" / f"planted-{uuid.uuid4().hex}"
    (tmp_path / "settings.gradle").write_text(
        f"new File(gradle.gradleUserHomeDir, 'caches/{planted.name}').text = ''\n"
        "throw new GradleException('It is ' + 'planted')"
    )
    git(tmp_path, "init")
    git(tmp_path, "add", "--all")
    git(tmp_path, "commit", "--message", "Plant a file")
    source = tmp_path.as_uri() if by_url else str(tmp_path)

    (problem,) = outline(source, settings.model_copy(update={"isolate_builds": isolate}))

    assert "It is planted" in problem
    assert planted.exists() == is_shared
    planted.unlink(missing_ok=True)
