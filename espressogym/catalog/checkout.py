"""Takes a private copy of what is to be minted, so that the user's tree is only ever read."""

import hashlib
import logging
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from espressogym.catalog.licences import detect_licence
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.files import staging_folder
from espressogym.spec.licence import Licence
from espressogym.spec.manifest import Origin
from espressogym.store.blobs import sha256_of
from espressogym.toolchain.git import GitError, git, try_git

log = logging.getLogger(__name__)

_URL = re.compile(r"[a-z][a-z0-9+]*://|[\w.-]+@[\w.-]+:")
_CACHES = {".git", ".gradle", ".kotlin", ".idea", ".cxx"}
_GRADLE_FILES = {"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}


@dataclass(frozen=True)
class Source:
    """A folder or a git URL. A URL may be pinned to a commit."""

    location: str
    commit: str | None = None

    @property
    def is_url(self) -> bool:
        return bool(_URL.match(self.location))

    @property
    def identity(self) -> str:
        return _without_secrets(self.location) if self.is_url else str(self.folder)

    @property
    def folder(self) -> Path:
        return Path(self.location).expanduser().resolve()

    @property
    def name(self) -> str:
        last = re.split("[/:]", self.identity.rstrip("/").removesuffix("/.git"))[-1]
        return "-".join(re.findall("[A-Za-z0-9]+", last.removesuffix(".git")))[:60] or "project"


@dataclass(frozen=True)
class Checkout:
    # The source's files. Nothing writes here.
    original: Path
    # The repository whose top folder the source is, for builds that ask git about it.
    history: Path | None
    origin: Origin
    licence: Licence


def check_out(source: Source, workspace: Path, out: Path) -> Checkout:
    """Copies the files that git would commit. `out` is left out, should it lie among them."""
    folder = _clone(source, workspace / "clone") if source.is_url else source.folder
    files = sorted(set(_list_files(folder, out)))
    origin = _describe(source, folder, _digest(folder, files), out)
    original = workspace / f"original-{origin.files_sha256[:16]}"
    if not original.is_dir():
        for outdated in workspace.glob("original-*"):
            # Moved first, so that half of it is never taken for the whole.
            with staging_folder(workspace) as discarded:
                outdated.rename(discarded)
        with staging_folder(workspace) as staging:
            for file in files:
                (staging / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(folder / file, staging / file, follow_symlinks=False)
            staging.rename(original)
    top = Path(git(folder, "rev-parse", "--show-toplevel")) if origin.commit else folder
    history = folder if origin.commit and folder == top else None
    return Checkout(original, history, origin, detect_licence(folder, top))


def _clone(source: Source, clone: Path) -> Path:
    try:
        if not clone.is_dir():
            log.info("Cloning %s", source.identity)
            with staging_folder(clone.parent) as staging:
                git(staging, "init")
                git(staging, "remote", "add", "--", "origin", source.identity)
                staging.rename(clone)
        # Only a killed run can have left these, and git never clears them.
        for stale in (clone / ".git").rglob("*.lock"):
            stale.unlink()
        if not (source.commit and try_git(clone, "cat-file", "-t", "--", source.commit)):
            refs = ["HEAD", "+refs/heads/*:refs/remotes/origin/*"]
            git(clone, "fetch", "--force", "--tags", "--", source.location, *refs)
        wanted = git(clone, "rev-parse", "--verify", f"{source.commit or 'FETCH_HEAD'}^{{commit}}")
        git(clone, "checkout", "--force", "--detach", wanted)
    except GitError as error:
        cause = str(error).replace(source.location, source.identity)
        raise EspressoGymError(
            f"Cannot fetch {source.identity}: {cause} Check the address and your access."
        ) from None
    if try_git(clone, "submodule", "update", "--init", "--recursive") is None:
        log.warning("Some submodules of %s cannot be fetched. Going on without.", source.identity)
    return clone


def _list_files(folder: Path, out: Path) -> Iterator[Path]:
    if not try_git(folder, "ls-files"):
        yield from _walk(folder, out)
        return
    listing = git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in map(Path, filter(None, listing.split("\0"))):
        path = folder / name
        if path.is_relative_to(out) and not folder.is_relative_to(out):
            continue
        if path.is_symlink() or path.is_file():
            yield name
        elif (path / ".git").exists():
            yield from (name / inner for inner in _list_files(path, out))


def _walk(top: Path, out: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(top):
        skipped = _CACHES | {"build", "local.properties"} if _GRADLE_FILES & {*files} else _CACHES
        folders[:] = [name for name in folders if name not in skipped and Path(parent, name) != out]
        for path in (Path(parent, name) for name in [*folders, *files] if name not in skipped):
            if path.is_symlink() or path.is_file():
                yield path.relative_to(top)


def _digest(folder: Path, files: list[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        path = folder / file
        if path.is_symlink():
            content = f"link {os.readlink(path)}"
        else:
            content = f"{path.stat().st_mode & 0o100} {sha256_of(path)}"
        digest.update(os.fsencode(f"{file}\0{content}\0"))
    return digest.hexdigest()


def _describe(source: Source, folder: Path, files_sha256: str, out: Path) -> Origin:
    commit = try_git(folder, "ls-files") and try_git(folder, "rev-parse", "--verify", "HEAD")
    if not commit:
        return Origin(name=source.name, files_sha256=files_sha256)
    remote = try_git(folder, "remote", "get-url", "origin") or ""
    is_remote = _URL.match(remote) and not remote.startswith("file:")
    scope = [".", *([f":(exclude,literal){out}"] if out.is_relative_to(folder) else [])]
    return Origin(
        name=source.name,
        url=_without_secrets(remote) if is_remote else None,
        commit=commit,
        folder=git(folder, "rev-parse", "--show-prefix").rstrip("/") or ".",
        modified=bool(git(folder, "--no-optional-locks", "status", "--porcelain", "--", *scope)),
        files_sha256=files_sha256,
    )


def _without_secrets(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https"):
        return url
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()
