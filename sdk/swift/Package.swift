// swift-tools-version: 6.0

import PackageDescription

#if os(Linux)
    #if arch(arm64)
        let libraryFolder = Context.packageDirectory + "/Linux/linux-arm64"
    #else
        let libraryFolder = Context.packageDirectory + "/Linux/linux-x86-64"
    #endif
    // Binary targets are only for Apple's systems. SwiftPM allows this flag in a dependency by path or by branch.
    let core = Target.systemLibrary(name: "CDottok", path: "Linux/include")
    let linking: [LinkerSetting] = [.unsafeFlags(["-L", libraryFolder]), .linkedLibrary("dottok")]
#else
    let core = Target.binaryTarget(name: "CDottok", path: "CDottok.xcframework")
    let linking: [LinkerSetting] = []
#endif

let package = Package(
    name: "Dottok",
    platforms: [.iOS(.v13), .macOS(.v11), .macCatalyst(.v14), .visionOS(.v1)],
    products: [.library(name: "Dottok", targets: ["Dottok"])],
    targets: [
        core, .target(name: "Dottok", dependencies: ["CDottok"], resources: [.copy("Models")], linkerSettings: linking),
    ]
)
