// swift-tools-version: 5.9

import PackageDescription

let package = Package(
    name: "dottok",
    platforms: [.iOS("13.0"), .macOS("11.0")],
    // Dart finds the functions by name, and archiving an app strips the names of what is linked statically.
    products: [.library(name: "dottok", type: .dynamic, targets: ["dottok"])],
    // Flutter writes that package beside this one when it builds an app.
    dependencies: [.package(name: "FlutterFramework", path: "../FlutterFramework")],
    targets: [
        .target(
            name: "dottok",
            dependencies: ["CDottokDart", .product(name: "FlutterFramework", package: "FlutterFramework")]),
        .binaryTarget(name: "CDottokDart", path: "CDottokDart.xcframework"),
    ]
)
