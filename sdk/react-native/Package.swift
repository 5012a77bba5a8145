// swift-tools-version: 6.0
// For apps that use SwiftPM in place of CocoaPods. The paths start at the link that React Native makes to this folder.

import PackageDescription

let package = Package(
    name: "Dottok",
    platforms: [.iOS("15.1")],
    products: [.library(name: "Dottok", targets: ["Dottok"])],
    dependencies: [.package(name: "ReactNative", path: "../../../../xcframeworks")],
    targets: [
        .binaryTarget(name: "CDottok", path: "ios/CDottok.xcframework"),
        .target(
            name: "Dottok",
            dependencies: ["CDottok"]
                + ["ReactHeaders", "ReactNativeHeaders", "ReactNativeDependenciesHeaders"].map {
                    .product(name: $0, package: "ReactNative")
                },
            path: ".",
            sources: ["cpp/DottokModule.cpp", "ios/OnLoad.mm"],
            publicHeadersPath: "cpp",
            cxxSettings: [.define("NDEBUG", .when(configuration: .release))]
        ),
    ],
    cxxLanguageStandard: .cxx20
)
