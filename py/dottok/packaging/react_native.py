"""`--to react-native`: the package for npm, with a C++ Turbo Module and its libraries for iOS and Android."""

import shutil
from pathlib import Path

from dottok.building import managed
from dottok.packaging import android, apple, npm
from dottok.packaging.job import Job, Summary
from dottok.packaging.libraries import for_platforms
from dottok.packaging.sources import SDK, c_headers, write_files

WRITES_FOLDER = True
PLATFORMS = (*android.PLATFORMS, *(name for name in apple.PLATFORMS if name.startswith("ios")))

_FOLDER = SDK / "react-native"
_MODULE = "CDottok"
_APPLE_ONLY = ("ios", "Dottok.podspec", "Package.swift")
_ANDROID_ONLY = ("android", "react-native.config.js")

check = npm.check


def write(job: Job, draft: Path) -> Summary:
    script = npm.write(job, draft, is_native=True)
    archives = for_platforms(job, lambda platform: managed.library(job.features, platform, static=True))
    for_android = {platform: archives[platform] for platform in job.platforms if platform in android.ABIS}
    # A system that was left out has nothing for an autolinker to find, so the translated core serves it.
    left_out = [*(() if for_android else _ANDROID_ONLY), *(() if apple.by_system(archives) else _APPLE_ONLY)]
    shutil.copytree(_FOLDER, draft, ignore=shutil.ignore_patterns(".*", *left_out), dirs_exist_ok=True)
    write_files(draft / "cpp", c_headers())
    write_files(
        draft / "android" / "lib", {f"{android.ABIS[name]}/libdottok.a": for_android[name] for name in for_android}
    )
    if apple.by_system(archives):
        apple.write_xcframework(draft / "ios" / f"{_MODULE}.xcframework", archives, headers=c_headers(), module=_MODULE)

    usage = script.usage.replace("\n", "\nThen build the app again; for iOS, run `pod install` first.\n", 1)
    fallback = script.code["React Native"]
    return Summary(usage, {platform: archive + fallback for platform, archive in archives.items()})
