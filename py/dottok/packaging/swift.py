"""`--to swift`: a SwiftPM package, with an XCFramework for Apple's systems and archives for Linux."""

import re
from pathlib import Path

from dottok.building import managed
from dottok.packaging import apple
from dottok.packaging.job import Job, Summary
from dottok.packaging.libraries import for_platforms
from dottok.packaging.sources import SDK, c_headers, copy_licenses, write_files

WRITES_FOLDER = True
PLATFORMS = (*apple.PLATFORMS, "linux-arm64", "linux-x86-64")

#: Not `dottok`: on a file system that ignores case, its module would be the Swift one's.
_C_MODULE = "CDottok"


def write(job: Job, draft: Path) -> Summary:
    archives = for_platforms(job, lambda platform: managed.library(job.features, platform, static=True))
    if archives.keys() & apple.PLATFORMS:
        apple.write_xcframework(draft / f"{_C_MODULE}.xcframework", archives, headers=c_headers(), module=_C_MODULE)
    if linux := {f"{name}/libdottok.a": data for name, data in archives.items() if name not in apple.PLATFORMS}:
        write_files(draft / "Linux", linux)
        write_files(draft / "Linux" / "include", apple.as_module(c_headers(), _C_MODULE))

    sdk = SDK / "swift"
    write_files(draft, {path.relative_to(sdk).as_posix(): path.read_bytes() for path in sdk.rglob("*.swift")})
    models = {f"Models/{model.name}.tok": model.data for model in job.models}
    write_files(draft / "Sources" / "Dottok", {**models, "Bundled.swift": _bundled_names(job).encode()})
    copy_licenses(draft)
    return Summary(_usage(job), for_platforms(job, lambda platform: managed.library(job.features, platform)))


def _bundled_names(job: Job) -> str:
    names = "".join(f'        "{model.name}",\n' for model in job.models)
    return f"""\
extension Tokenizer {{
    /// The models in this package, by the names that ``bundled(_:cacheSize:)`` takes.
    public static let bundledNames = [
{names}    ]
}}
"""


def _literal(text: str) -> str:
    return '"' + re.sub(r'[\\"]', r"\\\g<0>", text) + '"'


def _usage(job: Job) -> str:
    return f"""
In Xcode, choose File > Add Package Dependencies > Add Local. Or in Package.swift:

    .package(path: {_literal(job.output.as_posix())})  // among the package's dependencies
    .product(name: "Dottok", package: {_literal(job.output.resolve().name)})  // among the target's

In your code:

    import Dottok

    let tok = try Tokenizer.bundled()
    let ids = try tok.encode("Hi")
"""
