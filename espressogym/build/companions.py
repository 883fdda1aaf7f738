"""Stores a built APK with the JVM classes that it was dexed from."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from espressogym.build.manifest import read_manifest
from espressogym.build.reports import Output
from espressogym.spec.artifact import Apk, Blob, Companion, Instrumentation
from espressogym.store.blobs import BlobStore

# What an APK holds besides Java resources.
_ANDROID_ENTRY = re.compile(
    r"AndroidManifest\.xml|resources\.arsc|classes\d*\.dex|(res|assets|lib)/.*"
    r"|META-INF/([^/]*\.(MF|SF|RSA|DSA|EC)|com/android/.*)|.*/"
)

# Turns a path that a build names into one that is safe to read, or raises.
Checked = Callable[[Path], Path]


def store_instrumentation(
    app: Output | None, test: Output, store: BlobStore, checked: Checked
) -> Instrumentation:
    app_libraries = _store_libraries(app, store, checked) if app else []
    test_libraries = [
        blob for blob in _store_libraries(test, store, checked) if blob not in app_libraries
    ]
    test_apk = _store_apk(test, test_libraries, store, checked)
    runner = read_manifest(store.path(test_apk.file)).runner
    if not runner:
        raise ValueError("the test APK declares no instrumentation runner")
    return Instrumentation(
        app=_store_apk(app, app_libraries, store, checked) if app else None,
        test=test_apk,
        runner=runner,
    )


def _store_libraries(output: Output, store: BlobStore, checked: Checked) -> list[Blob]:
    blobs = (
        store.add_file(checked(path), "jar")
        if path.is_file()
        else store.add_bytes(_jar(dict(_classes(path, checked))), "jar")
        for path in output.libraries
        if path.exists()
    )
    return list(dict.fromkeys(blobs))


def _store_apk(output: Output, libraries: list[Blob], store: BlobStore, checked: Checked) -> Apk:
    metadata = json.loads(checked(output.folder / "output-metadata.json").read_bytes())
    file = store.add_file(checked(output.folder / metadata["elements"][0]["outputFile"]), "apk")
    with zipfile.ZipFile(store.path(file)) as archive:
        names = [name for name in archive.namelist() if not _ANDROID_ENTRY.fullmatch(name)]
        entries = {name: archive.read(name) for name in names}
    for source in reversed(output.classes):
        entries.update(_classes(source, checked))
    own = store.add_bytes(_jar(entries), "jar")
    companion = store.add_bytes(Companion(classpath=(own, *libraries)).to_bytes(), "json")
    apk = Apk(package=read_manifest(store.path(file)).package, file=file, companion=companion)
    store.register_companion(apk)
    return apk


def _classes(source: Path, checked: Checked) -> Iterator[tuple[str, bytes]]:
    if source.is_dir():
        for path in checked(source).rglob("*.class"):
            yield path.relative_to(source.resolve()).as_posix(), checked(path).read_bytes()
    elif source.exists():
        with zipfile.ZipFile(checked(source)) as jar:
            for name in jar.namelist():
                if name.endswith(".class"):
                    yield name, jar.read(name)


def _jar(entries: dict[str, bytes]) -> bytes:
    """Sorted, stored and dateless, so that equal classes give an equal hash on any machine."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as jar:
        for name in sorted(entries):
            jar.writestr(zipfile.ZipInfo(name), entries[name])
    return buffer.getvalue()
