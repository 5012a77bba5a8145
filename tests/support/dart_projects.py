"""Makes a fresh Dart project that depends on what `dottok package` wrote."""

import json
import shutil

from support.jvm_projects import write
from support.packages import HOST
from web.tools import program, run


def dart(*arguments, cwd, **environment):
    return run(program("dart"), "--suppress-analytics", *arguments, cwd=cwd, **environment)


def create(folder, package, sources, *, libraries=None):
    """`sources` has the files of bin/, and `libraries` those of further packages, by their paths after `package:`."""
    files = {f"bin/{name}": text for name, text in sources.items()}
    paths = {"dottok": str(package)}
    for path, text in (libraries or {}).items():
        name, file = path.split("/")
        files |= {f"others/{name}/pubspec.yaml": _pubspec(name, {}), f"others/{name}/lib/{file}": text}
        paths[name] = f"others/{name}"
    write(folder, files | {"pubspec.yaml": _pubspec("app", paths)})
    dart("pub", "get", "--offline", cwd=folder)
    return folder


def compiled(project, package, name, folder):
    """bin/NAME.dart compiled ahead of time, as an app is, into `folder`, with the library beside it."""
    dart("compile", "exe", f"bin/{name}.dart", "-o", folder / name, cwd=project)
    shutil.copytree(package / "native" / HOST, folder, dirs_exist_ok=True)
    return folder / name


def _pubspec(name, paths):
    dependencies = {dependency: {"path": path} for dependency, path in paths.items()}
    return json.dumps({"name": name, "environment": {"sdk": "^3.7.0"}, "dependencies": dependencies})
