"""`--to android`: a Maven repository with an `.aar`, or that file alone.

The models are Java resources in it, so opening one needs no `Context`.
"""

from pathlib import Path

from dottok.packaging import jvm_archive
from dottok.packaging.job import Job, Summary
from dottok.packaging.sources import version, write_files, zipped

#: What Android calls each platform.
ABIS = {"android-arm64": "arm64-v8a", "android-armv7": "armeabi-v7a", "android-x86-64": "x86_64", "android-x86": "x86"}

FILE_SUFFIX = ".aar"
WRITES_FOLDER = True
PLATFORMS = tuple(ABIS)

_POM = """\
<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dottok</groupId>
  <artifactId>dottok</artifactId>
  <version>{version}</version>
  <packaging>aar</packaging>
</project>
"""


def check() -> None:
    jvm_archive.find_javac()


def write(job: Job, draft: Path) -> Summary:
    libraries = jvm_archive.libraries(job)
    files = {
        "AndroidManifest.xml": (jvm_archive.FOLDER / "AndroidManifest.xml").read_bytes(),
        "classes.jar": zipped(jvm_archive.jar_files(job)),
        "proguard.txt": jvm_archive.KEEP_RULES.read_bytes(),
        "R.txt": b"",
        **{f"jni/{ABIS[platform]}/lib{jvm_archive.LIBRARY}.so": library for platform, library in libraries.items()},
    }
    code = {platform: jvm_archive.code_in_app(library) for platform, library in libraries.items()}
    # Laid out as Google Play and ndk-stack take them.
    with_symbols = jvm_archive.libraries(job, symbols=True)
    symbols = {f"{ABIS[platform]}/lib{jvm_archive.LIBRARY}.so": library for platform, library in with_symbols.items()}
    if not draft.is_dir():
        draft.write_bytes(zipped(files))
        return Summary(jvm_archive.usage(job), code, symbols)
    stem = f"dottok/dottok/{version()}/dottok-{version()}"
    pom = _POM.format(version=version()).encode()
    write_files(draft, {f"{stem}.aar": zipped(files), f"{stem}.pom": pom})
    return Summary(_repository_usage(job), code, symbols)


def _repository_usage(job: Job) -> str:
    return f"""
In settings.gradle.kts, under dependencyResolutionManagement's repositories, if this folder is the project's root:

    exclusiveContent {{
        forRepository {{ maven(rootDir.resolve({jvm_archive.literal(job.output)})) }}
        filter {{ includeGroup("dottok") }}
    }}

In a module's build.gradle.kts, under dependencies:

    implementation("dottok:dottok:{version()}")
{jvm_archive.FIRST_LINES}"""
