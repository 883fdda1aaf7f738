"""The notice that travels with a bundle: its licence, and where its source is."""

import shlex

from espressogym.spec.manifest import Provenance
from espressogym.store.layout import blob_file


def notice_of(provenance: Provenance) -> bytes:
    origin, licence = provenance.origin, provenance.licence
    within = "" if origin.folder == "." else f"--directory={shlex.quote(origin.folder)} "
    patch = provenance.patch and f"git apply {within}BUNDLE/{blob_file(provenance.patch)}"
    facts = {
        "Licence": ", ".join(licence.ids) or "none recognised",
        "Redistribution": "permitted" if licence.redistributable else f"no. {licence.note}",
        "Source": origin.url or "a folder with no public address",
        "Commit": origin.commit,
        "Uncommitted changes": "yes, and not included here" if origin.modified else None,
        "Folder": origin.folder,
        "Changes for the build": patch,
    }
    lines = [
        f"This bundle holds a modified build of {origin.name}, and parts of its tests.",
        "Libraries inside the APKs and jars keep their own licences.",
        "",
        *(f"{name}: {value}" for name, value in facts.items() if value),
    ]
    for file in licence.files:
        lines += ["", f"===== {file.name} =====", "", file.text.rstrip()]
    return "\n".join([*lines, ""]).encode()
