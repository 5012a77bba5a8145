"""`--to c`: the headers, a library for each platform, the models and a CMake config."""

import re
from pathlib import Path

from dottok.building import managed, zig
from dottok.packaging import apple
from dottok.packaging.job import Job, Summary
from dottok.packaging.libraries import for_platforms
from dottok.packaging.sources import c_headers, copy_licenses, write_files

WRITES_FOLDER = True
PLATFORMS = tuple(sorted(zig.platforms(), key=lambda name: name != "android-arm64"))

_CONFIG = "dottok-config.cmake"
_MACHINES = {"windows-arm64": "arm64", "windows-x86-64": "i386:x86-64"}


def write(job: Job, draft: Path) -> Summary:
    libraries = for_platforms(job, lambda platform: _libraries(job, platform))
    for platform, files in libraries.items():
        if platform not in apple.PLATFORMS:
            write_files(draft / "lib" / platform, files)
    for (system, variant), by_architecture in apple.by_system(libraries).items():
        for name in next(iter(by_architecture.values())):
            merged = apple.universal({architecture: files[name] for architecture, files in by_architecture.items()})
            write_files(draft / "lib" / "-".join(filter(None, [system, variant])), {name: merged})
    write_files(draft / "include", c_headers())
    write_files(draft / "models", {f"{model.name}.tok": model.data for model in job.models})
    write_files(draft, {_CONFIG: (managed.FOLDER / _CONFIG).read_bytes()})
    copy_licenses(draft)
    code = for_platforms(job, lambda platform: managed.library(job.features, platform))
    symbols = for_platforms(job, lambda platform: managed.library(job.features, platform, symbols=True), symbols=True)
    return Summary(_usage(job), code, {f"{platform}/libdottok.so": library for platform, library in symbols.items()})


def _libraries(job: Job, platform: str) -> dict[str, bytes]:
    """By file name."""
    if platform in _MACHINES:
        # An archive would need MinGW's runtime, which a DLL has inside.
        dll = managed.library(job.features, platform)
        return {"dottok.dll": dll, "dottok.lib": _import_library(dll, platform)}
    files = {"libdottok.a": managed.library(job.features, platform, static=True)}
    if platform in apple.STATIC_ONLY:
        return files
    suffix = "dylib" if platform.startswith("macos") else "so"
    return {f"libdottok.{suffix}": managed.library(job.features, platform), **files}


def _import_library(dll: bytes, platform: str) -> bytes:
    declared = re.findall(rb"\b(dottok_\w+)\(", b"".join(c_headers().values()))
    definition = b"\n".join(
        [b"LIBRARY dottok.dll", b"EXPORTS", *sorted({n for n in declared if n + b"\0" in dll}), b""]
    )

    def make(folder: Path) -> bytes:
        (folder / "dottok.def").write_bytes(definition)
        arguments = ("-m", _MACHINES[platform], "-d", "dottok.def", "-l", "dottok.lib")
        zig.run_zig("dlltool", *arguments, cwd=folder, doing=f"write the import library for {platform}")
        return (folder / "dottok.lib").read_bytes()

    return zig.made_once([platform, definition], make)


def _usage(job: Job) -> str:
    folder = re.sub(r'([\\"$;])', r"\\\1", job.output.as_posix())
    return f"""
In CMakeLists.txt:

    find_package(dottok CONFIG REQUIRED PATHS "{folder}" NO_CMAKE_FIND_ROOT_PATH)
    target_link_libraries(app PRIVATE dottok::dottok)

In your code, with the bytes of models/{job.models[0].name}.tok:

    #include <dottok_managed.h>

    dottok_managed *tok = dottok_managed_open(file, file_size, NULL, NULL);
    dottok_request request = {{.call = DOTTOK_CALL_ENCODE, .text = "Hi", .text_size = 2}};
    dottok_reply reply;  /* reply.data has reply.count ids */
    dottok_status status = dottok_managed_call(tok, &request, &reply, NULL);
    dottok_managed_release(&reply);
"""
