//! Runs the function that a request names, if this build has it.

const std = @import("std");
const features = @import("../features.zig");
const status = @import("../base/status.zig");
const Call = @import("Call.zig");
const Worker = @import("Worker.zig");
const failures = @import("failures.zig");
const records = @import("records.zig");
const system = @import("system.zig");
const table = @import("table.zig");
const Code = status.Code;

pub const files = .{
    @import("calls/facts.zig"),
    @import("calls/encoding.zig"),
    @import("calls/budgets.zig"),
    @import("calls/inputs.zig"),
    @import("calls/prompts.zig"),
    @import("calls/decoding.zig"),
    @import("calls/json.zig"),
    @import("calls/chat.zig"),
    @import("calls/preparing.zig"),
    @import("calls/constraints.zig"),
    @import("calls/replies.zig"),
};

pub fn fileOf(comptime name: table.Name) type {
    for (files) |file| if (@hasDecl(file, @tagName(name))) return file;
    @compileError("no file of calls/ has the function `" ++ @tagName(name) ++ "`");
}

/// These reach the tokenizer only by asking, so they can live in an add-on module.
fn isAddOn(comptime name: table.Name) bool {
    return table.featureOf(name) == .chat or table.featureOf(name) == .constraints;
}

fn exists(comptime name: table.Name) bool {
    const file = fileOf(name);
    // JS has JSON of its own.
    if (system.is_wasm and @hasDecl(file, "is_native_only")) return false;
    // It also keeps a matcher's request and ids, and makes a copy from those.
    if (features.is_add_on and (!isAddOn(name) or name == .matcher_copy)) return false;
    return if (table.featureOf(name)) |feature| features.has(feature) else true;
}

const names = std.enums.values(table.Name);

/// For each call that is missing, the name of its feature and a NUL.
const missing_features = text: {
    @setEvalBranchQuota(100_000);
    var text: [:0]const u8 = "";
    for (names) |name| {
        const feature = table.featureOf(name);
        text = text ++ (if (feature == null or features.has(feature.?)) "" else @tagName(feature.?)) ++ "\x00";
    }
    break :text text;
};

noinline fn dispatch(call: *Call) Call.Error!void {
    @setEvalBranchQuota(100_000);
    const number = call.request.call;
    if (Call.checks_requests and number >= names.len) return call.refuse("there is no call #", number, 0);
    switch (@as(table.Name, @fromBackingInt(@intCast(number)))) {
        inline else => |name| if (comptime exists(name)) {
            if (!system.is_wasm and !comptime isAddOn(name)) if (call.worker.encoder == null) {
                return call.finish(failures.closed);
            };
            return @field(fileOf(name), @tagName(name))(call);
        },
    }
    if (features.is_add_on) return if (forward(&call.request, call.reply, call.failure) != 0) error.Failed;
    var feature: [*:0]const u8 = missing_features;
    for (0..number) |_| feature += std.mem.len(feature) + 1;
    const failed = call.fail(failures.call_missing, status.lacking[0], 0, 0);
    failures.format(call.failure, feature, 0, 0);
    failures.format(call.failure, status.lacking[1], 0, 0);
    return failed;
}

/// An add-on module's import. Its host makes the call on the tokenizer's module, and copies back the reply, into
/// memory from dottok_worker_allocate, and the request's buffer; or else the error.
extern "dottok" fn forward(*const records.Request, *records.Reply, *records.Failure) Code;

pub noinline fn run(worker: *Worker, request: *const records.Request, reply: *records.Reply, failure: *records.Failure) Code {
    return Call.run(dispatch, run, worker, request, reply, failure);
}
