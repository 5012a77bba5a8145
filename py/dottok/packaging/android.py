"""`--to android`: an `.aar`. The models are Java resources in it, so opening one needs no `Context`."""

from pathlib import Path

from dottok.packaging import jvm_archive
from dottok.packaging.job import Job, Summary

#: What Android calls each platform.
ABIS = {"android-arm64": "arm64-v8a", "android-armv7": "armeabi-v7a", "android-x86-64": "x86_64"}

WRITES_FOLDER = False
PLATFORMS = tuple(ABIS)


def check() -> None:
    jvm_archive.find_javac()


def write(job: Job, draft: Path) -> Summary:
    libraries = jvm_archive.libraries(job)
    files = {
        "AndroidManifest.xml": (jvm_archive.FOLDER / "AndroidManifest.xml").read_bytes(),
        "classes.jar": jvm_archive.zipped(jvm_archive.jar_files(job)),
        "proguard.txt": jvm_archive.KEEP_RULES.read_bytes(),
        "R.txt": b"",
        **{f"jni/{ABIS[platform]}/lib{jvm_archive.LIBRARY}.so": library for platform, library in libraries.items()},
    }
    draft.write_bytes(jvm_archive.zipped(files))
    code = {platform: jvm_archive.code_in_app(library) for platform, library in libraries.items()}
    return Summary(jvm_archive.usage(job), code)
