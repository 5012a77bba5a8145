"""Builds a fresh Swift project on a package that `dottok package` wrote, with the lines that it printed."""

import re
import subprocess

from web.tools import program

_MANIFEST = """\
// swift-tools-version: 6.0
import PackageDescription

let package = Package(
    name: "App",
    platforms: [.macOS(.v13)],
    dependencies: [{dependency}],
    targets: [{modules}.executableTarget(name: "App", dependencies: [{names}{product}])]
)
"""


def build(folder, package, sources, *, modules=None, configuration="debug"):
    """The command that runs the program. `sources` are its files by name, and `modules` the source of other modules."""
    modules = modules or {}
    printed = package.with_name("stdout.txt").read_text()
    dependency, product = (re.search(rf"\.{name}\(.*\)", printed)[0] for name in ("package", "product"))
    (folder / package.name).symlink_to(package)
    files = {
        "Package.swift": _MANIFEST.format(
            dependency=dependency,
            product=product,
            modules="".join(f'.target(name: "{name}"), ' for name in modules),
            names="".join(f'"{name}", ' for name in modules),
        ),
        **{f"Sources/App/{name}": source for name, source in sources.items()},
        **{f"Sources/{name}/{name}.swift": source for name, source in modules.items()},
    }
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source, "utf-8")

    options = ["--package-path", folder, "--configuration", configuration]
    # An index and debug information would only cost time.
    quick = ["--disable-index-store", "-debug-info-format", "none"]
    done = subprocess.run([program("swift"), "build", *options, *quick], capture_output=True, text=True)
    assert done.returncode == 0 and "warning" not in done.stdout + done.stderr, done.stdout + done.stderr
    return [program("swift"), "run", *options, "--skip-build", "App"]
