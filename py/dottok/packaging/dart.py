"""`--to dart`: a pub package on `dart:ffi`, laid out as a Flutter plugin. Plain Dart can depend on it too."""

import json
import re
from pathlib import Path

from dottok.building import managed
from dottok.packaging import android, apple, jvm
from dottok.packaging.job import Job, Summary
from dottok.packaging.libraries import for_platforms
from dottok.packaging.sources import SDK, c_headers, copy_licenses, version, write_files

WRITES_FOLDER = True
#: Flutter has no 32-bit x86, Catalyst or visionOS.
_PHONES = ("android-arm64", "android-armv7", "android-x86-64", "ios", "ios-simulator", "ios-simulator-x86-64")
PLATFORMS = (*_PHONES, *jvm.PLATFORMS)

_FOLDER = SDK / "dart"
_LIBRARY = "dottok_dart"
_MODULE = "CDottokDart"
#: For each of Flutter's systems, the folder of its build files.
_PLUGIN_FOLDERS = {"android": "android", "ios": "darwin", "macos": "darwin", "linux": "linux", "windows": "windows"}


def write(job: Job, draft: Path) -> Summary:
    libraries = for_platforms(job, lambda platform: _library(job, platform))
    # macOS has both kinds: Flutter links the archive, and plain Dart loads the other.
    archives = {name: _library(job, name, static=True) for name in job.platforms if name in apple.PLATFORMS}
    if archives:
        framework = draft / "darwin" / "dottok" / f"{_MODULE}.xcframework"
        apple.write_xcframework(framework, archives, headers=c_headers(), module=_MODULE, library=f"lib{_LIBRARY}.a")
    write_files(draft, {_place(name): code for name, code in libraries.items() if name not in apple.STATIC_ONLY})

    systems = [*dict.fromkeys(platform.partition("-")[0] for platform in job.platforms)]
    for folder in {_PLUGIN_FOLDERS[system] for system in systems}:
        write_files(draft / folder, _files_under(_FOLDER / "plugin" / folder))
    write_files(draft / "lib", _files_under(_FOLDER / "lib") | {"src/bundled_names.dart": _bundled_names(job).encode()})
    write_files(draft / "models", {f"{model.name}.tok": model.data for model in job.models})
    options = "analysis_options.yaml"
    write_files(draft, {"pubspec.yaml": _pubspec(job, systems).encode(), options: (_FOLDER / options).read_bytes()})
    copy_licenses(draft)
    with_symbols = for_platforms(job, lambda platform: _library(job, platform, symbols=True), symbols=True)
    symbols = {f"{android.ABIS.get(name, name)}/lib{_LIBRARY}.so": library for name, library in with_symbols.items()}
    return Summary(_usage(job), libraries, symbols)


def _library(job: Job, platform: str, *, static: bool = False, symbols: bool = False) -> bytes:
    glue = [_FOLDER / "src" / "glue.c"]
    exports = ["dottok_managed_*", "dottok_dart_*"]
    return managed.library(
        job.features, platform, static=static, symbols=symbols, name=_LIBRARY, sources=glue, exports=exports
    )


def _place(platform: str) -> str:
    folder = f"android/src/main/jniLibs/{android.ABIS[platform]}" if platform in android.ABIS else f"native/{platform}"
    return f"{folder}/{jvm.library_file(_LIBRARY, platform)}"


def _files_under(folder: Path) -> dict[str, bytes]:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def _bundled_names(job: Job) -> str:
    names = "".join(f"  '{model.name}',\n" for model in job.models)
    return f"// dart format off\nconst bundledNames = [\n{names}];\n"


def _pubspec(job: Job, systems: list[str]) -> str:
    # Pub takes just three numbers.
    numbers = [*re.findall(r"\d+", version()), "0", "0"][:3]
    lines = ["", "flutter:", "  assets:", *(f"    - models/{model.name}.tok" for model in job.models)]
    lines += ["  plugin:", "    platforms:"]
    for system in systems:
        lines += [f"      {system}:", "        ffiPlugin: true"]
        lines += ["        sharedDarwinSource: true"] if _PLUGIN_FOLDERS[system] == "darwin" else []
    head = (_FOLDER / "pubspec.yaml").read_text(encoding="utf-8").replace("0.0.0", ".".join(numbers))
    return head + "".join(f"{line}\n" for line in lines)


def _usage(job: Job) -> str:
    return f"""
In pubspec.yaml, under dependencies:

    dottok:
      path: {json.dumps(job.output.as_posix(), ensure_ascii=False)}

In your code:

    import 'package:dottok/dottok.dart';

    final tok = await Tokenizer.fromAssets(rootBundle.load);  // In plain Dart: Tokenizer.bundled()
    final ids = tok.encode('Hi');
"""
