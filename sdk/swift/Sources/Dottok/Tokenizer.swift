import CDottok
import Foundation

/// An opened `.tok`. Any number of threads and tasks may share one.
///
///     let tok = try Tokenizer.bundled()
///     let ids = try tok.encode("Hi")
public final class Tokenizer: Sendable {
    let core: Core

    /// The highest id plus one, added tokens included.
    public let vocabSize: Int
    /// The most tokens that the model takes, if its files say.
    public let modelMaxLength: Int?
    /// The id of the token with this role, if the model has one.
    public let bosTokenId, eosTokenId, padTokenId, unkTokenId, clsTokenId, sepTokenId, maskTokenId: Int?
    let usesTypeIds, hasPostProcessor: Bool

    /// Opens the bytes of a `.tok`, which are copied.
    ///
    /// - Parameters:
    ///   - data: The file's content.
    ///   - cacheSize: The bytes that each call running at one time may keep to recall words; 0 for the default.
    public init(data: Data, cacheSize: Int = 0) throws {
        let core = try Core(file: data, cacheSize: cacheSize)
        func setting(_ key: Int) throws -> Int? {
            let value = try core.call(DOTTOK_CALL_GET, words: [UInt32(key)], read: \.count)
            return UInt32(truncatingIfNeeded: value) == .max ? nil : value
        }
        self.core = core
        vocabSize = try setting(DOTTOK_VOCAB_SIZE) ?? 0
        modelMaxLength = try setting(DOTTOK_MODEL_MAX_LENGTH)
        bosTokenId = try setting(DOTTOK_BOS_ID)
        eosTokenId = try setting(DOTTOK_EOS_ID)
        padTokenId = try setting(DOTTOK_PAD_ID)
        unkTokenId = try setting(DOTTOK_UNK_ID)
        clsTokenId = try setting(DOTTOK_CLS_ID)
        sepTokenId = try setting(DOTTOK_SEP_ID)
        maskTokenId = try setting(DOTTOK_MASK_ID)
        usesTypeIds = try setting(DOTTOK_USES_TYPE_IDS) == 1
        let noPostProcessor = 20  // Its index in docs/format.md.
        hasPostProcessor = try setting(noPostProcessor) != 1
    }

    /// Opens a `.tok` on disk. What happens to the file afterwards doesn't affect the tokenizer.
    public convenience init(contentsOf url: URL, cacheSize: Int = 0) throws {
        guard url.isFileURL else { throw TokError(.badFile, "\(url) is not a file: download it first") }
        let data: Data
        do {
            // Mapped, so that a model's weights, given by mistake, are refused without being read.
            data = try Data(contentsOf: url, options: .alwaysMapped)
        } catch {
            throw TokError(.badFile, "\(url.path) can't be read: \(error.localizedDescription)")
        }
        try self.init(data: data, cacheSize: cacheSize)
    }

    /// Opens one of the models in this package: by default the first of ``bundledNames``.
    public static func bundled(_ name: String = bundledNames[0], cacheSize: Int = 0) throws -> Tokenizer {
        guard bundledNames.contains(name) else {
            let known = bundledNames.joined(separator: ", ")
            throw TokError(
                .invalidArgument, "this package has no model named \(name.debugDescription): it has \(known)")
        }
        let url = resourceBundles.lazy.compactMap {
            Bundle(url: $0)?.url(forResource: name, withExtension: "tok", subdirectory: "Models")
        }
        guard let url = url.first else {
            let bundle = resourceBundles[0].lastPathComponent
            throw TokError(.badFile, "\(name).tok is missing: ship \(bundle), from the build folder, with the program")
        }
        return try Tokenizer(contentsOf: url, cacheSize: cacheSize)
    }

    /// Where an app, a framework, a command and a test have it. `Bundle.module` would crash if it is missing.
    private static var resourceBundles: [URL] {
        #if os(Linux)
            let name = "Dottok_Dottok.resources"
        #else
            let name = "Dottok_Dottok.bundle"
        #endif
        let own = Bundle(for: Tokenizer.self)
        let preview = ProcessInfo.processInfo.environment["PACKAGE_RESOURCE_BUNDLE_PATH"].map(
            URL.init(fileURLWithPath:))
        let folders = [
            Bundle.main.resourceURL, own.resourceURL, Bundle.main.bundleURL, own.bundleURL.deletingLastPathComponent(),
            preview,
        ]
        return folders.compactMap { $0?.appendingPathComponent(name) }
    }

    /// Gives the memory back now, and not when the last reference goes. Calls that are under way finish, and later
    /// ones throw.
    public func close() { core.close() }

    /// The file's metadata as JSON, with the sources of its chat templates.
    public func metadata() throws -> String { try core.call(DOTTOK_CALL_METADATA, read: \.text) }
}
