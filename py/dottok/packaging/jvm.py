"""`--to jvm`: one `.jar` for desktops and servers, with the models and a library for each system."""

from pathlib import Path

from dottok.packaging import jvm_archive
from dottok.packaging.job import Job, Summary
from dottok.packaging.sources import zipped

WRITES_FOLDER = False
PLATFORMS = ("linux-x86-64", "linux-arm64", "macos-arm64", "macos-x86-64", "windows-x86-64", "windows-arm64")


def check() -> None:
    jvm_archive.find_javac()


def write(job: Job, draft: Path) -> Summary:
    libraries = jvm_archive.libraries(job)
    files = jvm_archive.jar_files(job)
    files["META-INF/proguard/dottok.pro"] = jvm_archive.KEEP_RULES.read_bytes()
    for platform, library in libraries.items():
        files[f"dottok/native/{platform}/{library_file(jvm_archive.LIBRARY, platform)}"] = library
    draft.write_bytes(zipped(files))
    with_symbols = jvm_archive.libraries(job, symbols=True).items()
    symbols = {f"{name}/{library_file(jvm_archive.LIBRARY, name)}": library for name, library in with_symbols}
    # A jar goes everywhere whole.
    return Summary(jvm_archive.usage(job), {"the JVM": jvm_archive.code_in_app(b"".join(libraries.values()))}, symbols)


def library_file(name: str, platform: str) -> str:
    """What the platform's loader calls a shared library."""
    if platform.startswith("windows"):
        return f"{name}.dll"
    return f"lib{name}.{'dylib' if platform.startswith('macos') else 'so'}"
