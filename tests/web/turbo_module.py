"""An app whose Turbo Module runs in JavaScriptCore's JSI, found by the autolinkers and built by React Native's CMake.

Gradle and the prebuilt libraries of React Native are out of reach, so jsi/ has stand-ins for those.
"""

import json
import platform
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from dottok.building import zig
from support import packages
from support.downloads import cached_folder, fetch_with
from web.packing import installed
from web.react_native import new_app
from web.tools import bundle, program, run

OLDEST, CURRENT = "0.79.7", "0.89.1"
AUTOLINKERS = {
    "community": ["rnc-cli", "config"],
    "expo": ["expo-modules-autolinking", "react-native-config", "--json", "--platform"],
}
#: Android's libraries need no libc, so this machine runs the one for its processor.
PLATFORM, ABI = ("android-x86-64", "x86_64") if platform.machine() == "x86_64" else ("android-arm64", "arm64-v8a")

_FOLDER = Path(__file__).with_name("jsi")
_WANTED = ("package/ReactCommon/", "package/ReactAndroid/cmake-utils/")
_INCLUDED = (".", "jsi", "callinvoker", "react/bridging", "react/debug", "react/timing", "react/nativemodule/core")


def package(models=packages.MODELS):
    options = ["--name", "my-tokenizer"]
    return packages.package("react-native", platforms=[PLATFORM, "ios"], models=models, options=options)


def autolinkers():
    return installed("autolinkers", "@react-native-community/cli@21", "expo-modules-autolinking@59")


def new_native_app(parent, package_folder):
    app = new_app(parent, package_folder, tools=autolinkers)
    for system in ("android", "ios"):
        (app / system).mkdir()
    return app


def autolinked(app, autolinker, system):
    """What the autolinker tells Gradle or CocoaPods of the package."""
    name, *arguments = AUTOLINKERS[autolinker]
    command = [app.parent / "node_modules" / ".bin" / name, *arguments, *([system] if autolinker == "expo" else [])]
    return json.loads(run(*command, cwd=app))["dependencies"]["my-tokenizer"]["platforms"][system]


def host(app, version, optimization="-O0"):
    """The program that runs a script with the module. It is built once for each state of what goes into it."""
    program("cmake"), program("g++")
    if subprocess.run([program("pkg-config"), "javascriptcoregtk-4.1"]).returncode:
        pytest.skip("libjavascriptcoregtk-4.1-dev is not installed")

    def build(folder):
        _write_autolinking(folder / "generated/autolinking/src/main/jni", autolinked(app, "community", "android"))
        settings = {
            "REACT_ANDROID_DIR": sources_of(version) / "ReactAndroid",
            "PROJECT_BUILD_DIR": folder,
            "ANDROID_ABI": ABI,
            "CMAKE_PREFIX_PATH": _FOLDER / "stand-ins",
            "CMAKE_CXX_FLAGS": optimization,
            "CMAKE_BUILD_RPATH_USE_ORIGIN": "ON",
        }
        run("cmake", _FOLDER / "app", *(f"-D{name}={value}" for name, value in settings.items()), cwd=folder)
        run("cmake", "--build", ".", cwd=folder)

    digest = zig.digest(
        [version, optimization, _FOLDER, Path(__file__), app / "tokenizer/cpp", app / "tokenizer/android"]
    )
    return cached_folder(f"jsi-hosts/{digest[:16]}", build) / "host"


def compile_for_apple(source, version, output):
    """With Clang and libc++, as Xcode would. Zig has macOS's headers, but not those of iOS or of any framework."""
    common = sources_of(version) / "ReactCommon"
    folders = [_FOLDER / "stand-ins", *(common / name for name in _INCLUDED)]
    options = ["-target", "aarch64-macos", "-std=c++20", "-DNDEBUG", "-Wall", "-Wextra", "-Werror"]
    options += [f"-I{source.parents[1] / 'cpp'}", *(part for folder in folders for part in ("-isystem", folder))]
    run(sys.executable, "-m", "ziglang", "c++", *options, "-c", source, "-o", output, cwd=output.parent)


def run_script(host, app, entry, **environment):
    """The lines that a script of the app prints."""
    script = bundle(app, entry, "bundle.js", "--conditions=react-native", "--target=es2020")
    return run(host, script, cwd=app, **environment).splitlines()


def sources_of(version):
    def fetch(folder):
        fetch_with(["npm", "pack", "--silent", f"react-native@{version}"], folder)
        with tarfile.open(tarball := next(folder.glob("*.tgz"))) as archive:
            archive.extractall(folder, [member for member in archive if member.name.startswith(_WANTED)])
        tarball.unlink()

    return cached_folder(f"react-native/{version}", fetch) / "package"


def _write_autolinking(folder, found):
    """The gist of what React Native's Gradle plugin makes of an autolinker's answer."""
    library, module = found["libraryName"], found["cxxModuleHeaderName"]
    folder.mkdir(parents=True)
    (folder / "Android-autolinking.cmake").write_text(f"""
        add_subdirectory("{Path(found["cmakeListsPath"]).parent}" spec_build)
        add_subdirectory("{Path(found["cxxModuleCMakeListsPath"]).parent}" module_build)
        set(AUTOLINKED_LIBRARIES react_codegen_{library} {found["cxxModuleCMakeListsModuleName"]})
    """)
    (folder / "autolinking.h").write_text(f"""
        #include <{library}.h>
        #include <{module}.h>
        inline std::shared_ptr<facebook::react::TurboModule> autolinkedModule(const std::string &name) {{
            using namespace facebook::react;
            if (name == {module}::kModuleName) return std::make_shared<{module}>(nullptr);
            return {library}_ModuleProvider(name, {{}});
        }}
    """)
