const std = @import("std");
const Step = std.Build.Step;
const Feature = @import("zig/features.zig").Feature;

const Settings = struct {
    features: u64,
    safe: bool,
    strip: bool,
    bulk_memory: bool = false,
    is_add_on: bool = false,
    /// The constraints' add-on has no vectors, but for engines that have, it copies and clears in one step.
    copies_masks: bool = false,
};

/// Errors then have 32 bits, as the numbers of WASM and Arm do, and need no mask wherever one is tested.
const word_error_limit = 0xFFFF_FFFE;

/// On x86-64 the encoding kernel is compiled a second time, for AVX2, and chosen at run time.
const Role = enum { only, with_wide_kernel, wide_kernel };

pub fn build(b: *std.Build) void {
    const names = b.option([]const u8, "features", "Such as 'bpe,simd' or 'all,-chat' (default: none)") orelse "";
    const settings: Settings = .{
        .features = parseFeatures(names),
        .safe = b.option(bool, "safe", "Keep Zig's run-time checks, which trap") orelse false,
        .strip = b.option(bool, "strip", "Leave out symbols (default: true)") orelse true,
        .bulk_memory = b.option(bool, "bulk-memory", "Suit a module without simd to translation into JS") orelse false,
    };
    const target = b.standardTargetOptions(.{ .default_target = .{ .cpu_model = .baseline } });
    const linkage = b.option(std.lang.LinkMode, "linkage", "Of the native library (default: dynamic, but for iOS)");
    const headers = b.addInstallDirectory(.{
        .source_dir = b.path("zig/include"),
        .install_dir = .header,
        .install_subdir = "",
    });

    const library = b.addInstallArtifact(native(b, settings, target, linkage), .{});
    install(b, "native", "Build the native library", &library.step).dependOn(&headers.step);
    const whole_module = b.addInstallBinFile(wasm(b, settings), "dottok.wasm");
    _ = install(b, "wasm", "Build the WASM module", &whole_module.step);
    inline for (.{ Feature.chat, Feature.constraints }) |feature| {
        const name = @tagName(feature);
        var add_on = settings;
        add_on.features, add_on.is_add_on = .{ feature.withNeeds(), true };
        add_on.copies_masks = feature == .constraints and settings.features & Feature.simd.bit() != 0;
        const installing = &b.addInstallBinFile(wasm(b, add_on), "dottok-" ++ name ++ ".wasm").step;
        b.step(name ++ "-wasm", "Build a WASM module with only the calls of " ++ name).dependOn(installing);
        if (settings.features & feature.bit() != 0) b.getInstallStep().dependOn(installing);
    }
    installPlatforms(b, settings, linkage).dependOn(&headers.step);

    const test_step = b.step("test", "Run the unit tests, with every feature and all checks");
    const everything: Settings = .{ .features = parseFeatures("all"), .safe = true, .strip = false };
    const tests = module(b, everything, "zig/root.zig", target, .debug, .only);
    tests.root_source_file = testRoot(b) catch |err| std.process.fatal("cannot list zig/: {t}", .{err});
    const testing = b.addRunArtifact(b.addTest(.{ .root_module = tests }));
    testing.has_side_effects = true; // A cached run would not say how many tests passed.
    test_step.dependOn(&testing.step);

    const describer = module(b, everything, "zig/manifest.zig", b.graph.host, .debug, .only);
    const manifest = b.addRunArtifact(b.addExecutable(.{ .name = "manifest", .root_module = describer }));
    b.step("manifest", "Print the C ABI as JSON").dependOn(&manifest.step);
}

/// Zig runs only the tests of files that a test names. So this writes a root that names them all, beside a copy of them.
fn testRoot(b: *std.Build) !std.Build.LazyPath {
    const io = b.graph.io;
    var folder = try b.root.openDir(io, "zig", .{ .iterate = true });
    defer folder.close(io);
    b.dependOnDirectoryContents(b.path("zig"));
    var imports: []const u8 = "";
    var walker = try folder.walk(b.allocator);
    while (try walker.next(io)) |entry| {
        if (entry.kind == .directory) b.dependOnDirectoryContents(b.path(b.fmt("zig/{s}", .{entry.path})));
        // The files at the top are roots of their own.
        if (entry.depth() == 1 or !std.mem.endsWith(u8, entry.path, ".zig")) continue;
        imports = b.fmt("{s}    _ = @import(\"{f}\");\n", .{ imports, std.zig.fmtString(entry.path) });
    }
    const copy = b.addWriteFiles();
    _ = copy.addCopyDirectory(b.path("zig"), "", .{ .include_extensions = &.{".zig"} });
    return copy.add("tests.zig", b.fmt("test {{\n{s}}}\n", .{imports}));
}

fn install(b: *std.Build, name: []const u8, description: []const u8, installing: *Step) *Step {
    const step = b.step(name, description);
    step.dependOn(installing);
    b.getInstallStep().dependOn(step);
    return step;
}

fn installPlatforms(b: *std.Build, settings: Settings, linkage: ?std.lang.LinkMode) *Step {
    const step = b.step(
        "platforms",
        "Cross-compile the library for all of zig/platforms.txt, each into its own folder",
    );
    var lines = std.mem.tokenizeAny(u8, @embedFile("zig/platforms.txt"), "\r\n");
    while (lines.next()) |line| {
        if (line[0] == '#') continue;
        const name, const triple = std.mem.cutScalar(u8, line, ' ').?;
        const query = std.Target.Query.parse(.{ .arch_os_abi = triple }) catch unreachable;
        const folder: Step.InstallArtifact.Options.Dir = .{ .override = .{ .custom = name } };
        const library = native(b, settings, b.resolveTargetQuery(query), linkage);
        step.dependOn(&b.addInstallArtifact(library, .{
            .dest_dir = folder,
            .implib_dir = if (library.producesImplib()) folder else .disabled,
        }).step);
    }
    return step;
}

/// From left to right. A minus takes a feature away, with those that need it.
fn parseFeatures(names: []const u8) u64 {
    var bits: u64 = 0;
    var iterator = std.mem.tokenizeAny(u8, names, ", ");
    while (iterator.next()) |name| {
        if (std.mem.eql(u8, name, "all")) {
            for (std.enums.values(Feature)) |feature| bits |= feature.bit();
        } else if (name[0] == '-') {
            const unwanted = featureNamed(name[1..]).bit();
            for (std.enums.values(Feature)) |feature| {
                if (feature.withNeeds() & unwanted != 0) bits &= ~feature.bit();
            }
        } else {
            bits |= featureNamed(name).withNeeds();
        }
    }
    return bits;
}

fn featureNamed(name: []const u8) Feature {
    return std.meta.stringToEnum(Feature, name) orelse
        std.process.fatal("unknown feature '{s}': zig/features.zig lists them", .{name});
}

fn module(
    b: *std.Build,
    settings: Settings,
    root: []const u8,
    target: std.Build.ResolvedTarget,
    optimize: std.lang.Optimize,
    role: Role,
) *std.Build.Module {
    const options = b.addOptions();
    options.addOption(u64, "features", settings.features);
    options.addOption(bool, "is_add_on", settings.is_add_on);
    options.addOption(bool, "has_wide_kernel", role == .with_wide_kernel);
    const result = b.createModule(.{
        .root_source_file = b.path(root),
        .target = target,
        .optimize = if (settings.safe and optimize != .debug) .safe else optimize,
        .strip = settings.strip,
        .pic = if (target.result.cpu.arch.isWasm()) null else true,
        .single_threaded = target.result.cpu.arch.isWasm(),
        .unwind_tables = if (optimize == .debug) null else .none,
    });
    result.addOptions("build_options", options);
    return result;
}

fn native(
    b: *std.Build,
    settings: Settings,
    target: std.Build.ResolvedTarget,
    linkage: ?std.lang.LinkMode,
) *Step.Compile {
    const wide = target.result.cpu.arch == .x86_64 and settings.features & Feature.simd.bit() != 0;
    var root = module(b, settings, "zig/root.zig", target, .fast, if (wide) .with_wide_kernel else .only);
    const is_arm = target.result.cpu.arch.isAARCH64() or target.result.cpu.arch.isArm();
    if (is_arm) {
        const library = root;
        root = module(b, settings, "zig/small_root.zig", target, .small, .only);
        root.addImport("library", library);
    }
    if (wide) {
        var query = target.query;
        query.cpu_model = .{ .explicit = &std.Target.x86.cpu.x86_64_v3 };
        const kernel = module(b, settings, "zig/wide_root.zig", b.resolveTargetQuery(query), .fast, .wide_kernel);
        root.addObject(b.addObject(.{ .name = "dottok_wide", .root_module = kernel }));
    }
    const result = b.addLibrary(.{
        .name = "dottok",
        // Without Apple's SDK, only macOS can be linked for.
        .linkage = linkage orelse if (target.result.os.tag.isDarwin() and target.result.os.tag != .macos) .static else .dynamic,
        .root_module = root,
    });
    if (is_arm) result.error_limit = word_error_limit;
    // Android devices may have 16 KB pages, and Google Play requires libraries that load there.
    if (target.result.abi.isAndroid()) result.link_z_max_page_size = 16384;
    return result;
}

fn wasm(b: *std.Build, settings: Settings) std.Build.LazyPath {
    const cpu = std.Target.wasm;
    var query: std.Target.Query = .{
        .cpu_arch = .wasm32,
        .os_tag = .freestanding,
        .cpu_model = .{ .explicit = &cpu.cpu.mvp },
    };
    // Every engine with SIMD also has these two. Without SIMD the module is plain MVP.
    if (settings.features & Feature.simd.bit() != 0) {
        query.cpu_features_add = cpu.featureSet(&.{ .simd128, .bulk_memory, .sign_ext });
    } else if (settings.bulk_memory or settings.copies_masks) {
        query.cpu_features_add = cpu.featureSet(&.{.bulk_memory}); // wasm2js makes them one native call.
    }
    const root = module(b, settings, "zig/root.zig", b.resolveTargetQuery(query), .small, .only);
    const object = b.addObject(.{ .name = "dottok", .root_module = root });
    object.error_limit = word_error_limit;
    // memcpy and its kind take longer to compile than most builds, so all builds share one object with them.
    const runtime = b.addObject(.{ .name = "runtime", .root_module = b.createModule(.{
        .root_source_file = b.addWriteFiles().add("runtime.zig", ""),
        .target = root.resolved_target,
        .optimize = .small,
    }) });
    runtime.bundle_compiler_rt = true;
    // The linker is run by hand, because Zig has no option to make it shorten the numbers that it fills in.
    const link = b.addRunFile(.zig_exe);
    link.addArgs(&.{ "wasm-ld", "--no-entry", "--export-dynamic", "--stack-first", "-z", "stack-size=131072" });
    if (settings.strip) link.addArgs(&.{ "--strip-all", "--compress-relocations" });
    link.addArtifactArg(object);
    link.addArtifactArg(runtime);
    link.addArg("-o");
    const linked = link.addOutputFileArg("dottok.wasm");
    if (!settings.strip) return linked;
    const packer = b.createModule(.{ .root_source_file = b.path("zig/pack.zig"), .target = b.graph.host });
    const pack = b.addRunArtifact(b.addExecutable(.{ .name = "pack", .root_module = packer }));
    pack.addFileArg(linked);
    const packed_module = pack.addOutputFileArg("dottok.wasm");
    if (settings.bulk_memory) pack.addArg("--translatable");
    return packed_module;
}
