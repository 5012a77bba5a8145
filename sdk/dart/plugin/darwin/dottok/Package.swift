// swift-tools-version: 5.9

import PackageDescription

let package = Package(
    name: "dottok",
    platforms: [.iOS("13.0"), .macOS("10.15")],
    // Dart finds the functions by name, and archiving an app strips the names of what is linked statically.
    products: [.library(name: "dottok", type: .dynamic, targets: ["dottok"])],
    targets: [
        .target(name: "dottok", dependencies: ["CDottokDart"]),
        .binaryTarget(name: "CDottokDart", path: "CDottokDart.xcframework"),
    ]
)
