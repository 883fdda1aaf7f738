import io
import zipfile

import psutil
import pytest

from espressogym.build.apks import ProjectBuilder
from espressogym.label.guard import check_trees
from espressogym.spec.artifact import Companion
from espressogym.store.blobs import BlobStore
from espressogym.toolchain.git import git
from tests.build.awkward_project import TESTS, write_awkward_project

pytestmark = pytest.mark.android


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward project")
    write_awkward_project(folder)
    return folder


@pytest.fixture(scope="module")
def builder(root, settings):
    with ProjectBuilder(root, settings) as opened:
        yield opened
    started = psutil.Process().children(recursive=True)
    assert not [process for process in started if "GradleDaemon" in " ".join(process.cmdline())]


@pytest.fixture(scope="module")
def result(builder, root):
    return builder.build(root / path for path in TESTS.values())


@pytest.fixture(scope="module")
def built(result):
    modules = {module.module: module for module in result.modules}
    assert "" not in modules, modules[""].failure.message
    return modules


@pytest.fixture(scope="module")
def contents(settings):
    store = BlobStore(settings)

    def names(apk):
        jars = Companion.read(store.path(apk.companion)).classpath
        archives = (zipfile.ZipFile(io.BytesIO(store.path(jar).read_bytes())) for jar in jars)
        return {name for archive in archives for name in archive.namelist()}

    return names


def test_the_variant_is_the_one_that_holds_the_test(built):
    app = built[":app"]
    assert (app.variant, app.failure) == ("paidStaging", None)
    assert app.instrumentation.target_package == "awkward.app.paid"
    assert app.instrumentation.runner == "awkward.OwnRunner"


def test_companions_hold_classes_and_resources_once(built, contents):
    app, test = map(contents, built[":app"].instrumentation.apks)

    assert {"awkward/Greeter.class", "awkward/app/R$string.class", "greeting.txt"} <= app
    assert {"awkward/PaidTest.class", "espressogym/Episode.class", "org/junit/Test.class"} <= test
    assert "androidx/annotation/NonNull.class" in app
    assert not {name for name in app & test if name.endswith(".class") and "module-" not in name}


def test_a_library_instruments_itself(built, contents):
    instrumentation = built[":library"].instrumentation
    assert instrumentation.app is None
    assert {"awkward/Widget.class", "awkward/WidgetTest.class"} <= contents(instrumentation.test)


def test_a_test_module_comes_with_the_app_that_it_targets(built, contents):
    assert built[":journeys"].failure is None
    instrumentation = built[":journeys"].instrumentation
    assert instrumentation.target_package == "awkward.app"
    assert "awkward/JourneyTest.class" in contents(instrumentation.test)
    assert "awkward/Greeter.class" not in contents(instrumentation.test)


def test_a_module_that_lacks_a_dependency_fails_alone(built):
    failure = built[":lost"].failure
    assert failure.kind == "dependency"
    assert "androidx.annotation:no-such-library:1.0" in failure.message


def test_a_unit_test_and_an_unlisted_module_are_in_no_build(result, root):
    assert result.not_in_build == (root / TESTS["stray"], root / TESTS["unlisted"])


def test_the_outline_has_each_variant_with_its_runner(builder):
    modules = {module.module: module for module in builder.outline()}
    assert [modules[name].kind for name in (":library", ":journeys")] == ["library", "test"]
    runners = {variant.name: variant.runner for variant in modules[":app"].variants}
    assert len(runners) == 6
    assert {name: runner for name, runner in runners.items() if runner} == {
        "freeStaging": "awkward.FreeRunner",
        "paidStaging": "awkward.OwnRunner",
    }


def test_every_repair_is_named(result):
    rules = {"gradle", "plugin", "properties", "version", "services", "minification", "signing"}
    rules |= {"test", "min-sdk", "namespace", "hidden-api"}
    assert {repair.rule for repair in result.repairs} == rules
    assert (result.toolchain.gradle, result.toolchain.agp) == ("8.11.1", "8.7.3")


@pytest.mark.usefixtures("result")
def test_repairs_are_committed_and_pass_the_guard(root, tmp_path):
    write_awkward_project(tmp_path)

    assert check_trees(tmp_path, root) == []
    assert git(root, "log", "--format=%s").splitlines() == [
        "Add a placeholder secrets.properties",
        "Remove the spotless plugin",
        "Original",
    ]
    assert (root / "secrets.properties").read_text() == "token=none"


def test_a_compile_error_is_located_and_a_rebuild_gives_the_same_classes(builder, built, root):
    broken, sound = root / TESTS["library"], root / TESTS["app"]
    original = broken.read_text()
    broken.write_text(original.replace("start()", "begin()"))
    try:
        app, library = builder.build([broken, sound], compile_only=True).modules
    finally:
        broken.write_text(original)

    assert (app.failure, app.instrumentation) == (None, None)
    assert library.failure.kind == "project"
    assert [(error.path, error.line) for error in library.failure.compile_errors] == [(broken, 3)]
    (again,) = builder.build([broken]).modules
    assert again.instrumentation.test.companion == built[":library"].instrumentation.test.companion


def test_an_unlisted_module_is_built_if_no_other_is_wanted_and_needs_no_ndk(builder, root):
    result = builder.build([root / TESTS["unlisted"]], compile_only=True)
    assert [(module.module, module.failure) for module in result.modules] == [(":unlisted", None)]
    assert [repair.rule for repair in result.repairs][-2:] == ["module", "native"]
