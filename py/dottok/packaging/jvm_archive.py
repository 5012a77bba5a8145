"""What a `.jar` and an `.aar` share: the Java SDK's classes, the models as resources, and the JNI libraries."""

import io
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

from dottok.building import managed, zig
from dottok.errors import TokError
from dottok.packaging.job import Job
from dottok.packaging.libraries import for_platforms
from dottok.packaging.sources import SDK, licenses, version, zipped

FOLDER = SDK / "jvm"
LIBRARY = "dottok_jni"
KEEP_RULES = FOLDER / "proguard.txt"
FIRST_LINES = """
In your code:

    import dottok.Tokenizer

    val ids = Tokenizer.bundled().use { it.encode("Hi") }
"""

_JDK_VERSION_MIN = 11
_CURE = "install one, such as Temurin, or set JAVA_HOME to one, such as the `jbr` folder of Android Studio"


def find_javac() -> tuple[str, str]:
    """Its path and its version: that of JAVA_HOME, or else that on the PATH."""
    home = os.environ.get("JAVA_HOME")
    path = (home and shutil.which("javac", path=Path(home, "bin"))) or shutil.which("javac")
    # macOS has a javac that only says that there is no JDK.
    found = path and re.search(r"javac ((\d+)\S*)", _run(path, "-version").stdout)
    if not path or not found:
        raise TokError(f"a package for Java needs a JDK, and there is no javac: {_CURE}")
    if int(found[2]) < _JDK_VERSION_MIN:
        raise TokError(f"a package for Java needs JDK {_JDK_VERSION_MIN} or later, but {path} is {found[1]}: {_CURE}")
    return path, found[1]


def libraries(job: Job, *, symbols: bool = False) -> dict[str, bytes]:
    """By platform."""
    jni = FOLDER / "jni"

    def make(platform: str) -> bytes:
        glue, exports = [jni / "glue.c"], ["Java_*"]
        return managed.library(
            job.features, platform, symbols=symbols, name=LIBRARY, sources=glue, include=[jni], exports=exports
        )

    return for_platforms(job, make, symbols=symbols)


def jar_files(job: Job) -> dict[str, bytes]:
    """All of the jar but its libraries, by path."""
    manifest = ("Manifest-Version: 1.0", "Automatic-Module-Name: dottok", f"Implementation-Version: {version()}")
    return {
        "META-INF/MANIFEST.MF": "".join(f"{line}\r\n" for line in manifest).encode(),
        **{f"META-INF/dottok/{name}": text for name, text in licenses().items()},
        **classes(),
        "dottok/models/names.txt": "".join(f"{model.name}\n" for model in job.models).encode(),
        **{f"dottok/models/{model.name}.tok": model.data for model in job.models},
    }


def classes() -> dict[str, bytes]:
    """By path. They are for Java 8, which every Android build takes."""
    javac, javac_version = find_javac()

    def make(folder: Path) -> bytes:
        sources = sorted([*(FOLDER / "src").rglob("*.java"), *(FOLDER / "annotations").rglob("*.java")])
        # With these, an editor shows the parameters' names.
        done = _run(javac, "--release", "8", "-g", "-parameters", "-nowarn", "-proc:none", "-d", folder, *sources)
        if done.returncode:
            raise TokError(f"{javac} could not compile the Java SDK: {done.stdout.strip().partition(chr(10))[0]}")
        made = sorted((folder / "dottok").glob("*.class"))
        return zipped({f"dottok/{path.name}": path.read_bytes() for path in made})

    compiled = zig.made_once([javac_version, Path(__file__), FOLDER / "src", FOLDER / "annotations"], make)
    with zipfile.ZipFile(io.BytesIO(compiled)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def code_in_app(library: bytes) -> bytes:
    return library + b"".join(classes().values())


def usage(job: Job) -> str:
    return f"""
In build.gradle.kts, under dependencies, if this folder is the project's root:

    implementation(rootProject.files({literal(job.output)}))
{FIRST_LINES}"""


def literal(path: Path) -> str:
    """In Kotlin."""
    return '"' + re.sub(r'([\\"$])', r"\\\1", path.as_posix()) + '"'


def _run(*command: str | Path) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
