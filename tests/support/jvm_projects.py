"""Builds and runs a fresh Java or Kotlin program that depends on what `dottok package` wrote."""

import os
import zipfile
from pathlib import Path

from web.tools import program, run


def class_path(*entries):
    return os.pathsep.join(map(str, entries))


def write(folder, sources):
    for name, text in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return [folder / name for name in sources]


def build_java(folder, libraries, sources):
    """`sources` has each file's text by its name. Gives the folder of the classes."""
    options = ["-encoding", "UTF-8", "-Xlint:all", "-Werror", "-d", "classes", "-cp", class_path(*libraries)]
    run(program("javac"), "-J-XX:TieredStopAtLevel=1", *options, *write(folder, sources), cwd=folder)
    return folder / "classes"


def build_kotlin(folder, libraries, sources):
    """Gives a jar that has Kotlin's runtime too."""
    options = ["-Werror", "-include-runtime", "-d", "app.jar", "-cp", class_path(*libraries)]
    quick_start = "-Xmx1g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    run(program("kotlinc"), *options, *write(folder, sources), cwd=folder, JAVA_OPTS=quick_start)
    return folder / "app.jar"


def java(libraries, *options):
    """The command, up to the main class."""
    settings = ["-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8"]
    return [program("java"), *settings, *options, "-cp", class_path(*libraries)]


def unpacked(archive, folder):
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(folder)
    return Path(folder)
