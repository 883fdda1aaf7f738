"""Built files, named by their content."""

from typing import Annotated, Literal

from pydantic import Field

from espressogym.spec.record import Record

Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
PackageName = Annotated[str, Field(pattern=r"^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$")]
BlobKind = Literal["apk", "jar", "json", "patch", "png", "xml"]


class Blob(Record):
    sha256: Sha256
    size: int = Field(ge=0)
    kind: BlobKind

    @property
    def name(self) -> str:
        return f"{self.sha256}.{self.kind}"


class Companion(Record):
    """The JVM classes and Java resources of an APK, in class-path order."""

    classpath: tuple[Blob, ...]


class Apk(Record):
    package: PackageName
    file: Blob
    # A stored Companion. The embedded device runs it, because it cannot run dex.
    companion: Blob


class Instrumentation(Record):
    """What `am instrument` needs."""

    # None for a library module, whose test APK instruments itself.
    app: Apk | None
    test: Apk
    runner: str = Field(pattern=r"^[\w.$]+$")

    @property
    def apks(self) -> tuple[Apk, ...]:
        return (self.app, self.test) if self.app else (self.test,)

    @property
    def target_package(self) -> str:
        return self.apks[0].package
