//! One call under way. A function of `calls/` reads its request, and ends by giving data or by failing.
//!
//! Such a function is run again, in the same memory, for as long as the core asks for more output, scratch or text. This
//! is the only place where that happens.

const Call = @This();
const builtin = @import("builtin");
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const Options = @import("../base/options.zig").Options;
const status = @import("../base/status.zig");
const core = @import("../abi/call.zig");
const opening = @import("../abi/opening.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const Blocks = @import("Blocks.zig");
const Object = @import("Object.zig");
const Shared = @import("Shared.zig");
const Worker = @import("Worker.zig");
const failures = @import("failures.zig");
const records = @import("records.zig");
const system = @import("system.zig");
const Code = status.Code;

/// Only our own hosts call into a WASM module, and a wrong request harms no memory but its own.
pub const checks_requests = !system.is_wasm;

/// After `Failed`, the call's `failure` says why.
pub const Error = error{ Failed, OutOfMemory };
pub const Dispatch = fn (call: *Call) Error!void;
pub const Nested = fn (*Worker, *const records.Request, *records.Reply, *records.Failure) Code;

/// Where pages that nobody touches cost nothing, scratch is set aside in case, so that no text is encoded twice just to
/// learn how much it needs.
pub const guesses_scratch = @sizeOf(usize) == 8 and builtin.os.tag != .windows;
const scratch_per_byte = 64;
const scratch_guess_max = 1 << 30;
const guess_count_max = 1 << 27;
/// Elsewhere a worker remembers what it has needed.
const remembered_size_max = if (system.is_wasm) ~@as(usize, 0) else 4 << 20;
/// Four times this is past the end of any text.
pub const reach_max = (1 << 29) - 1;

worker: *Worker,
/// The table of calls comes after this file, so it is reached through a pointer.
nested: if (features.has_objects) *const Nested else void,
request: records.Request,
reply: *records.Reply,
failure: *records.Failure,
/// The request's, as the core takes them once the texts are in its form.
flags: Options,
encoder: if (features.is_add_on) void else *Encoder,
/// After texts.take: in UTF-8 or the form that `flags` names, end to end. An end may have the bit DOTTOK_GOES_ON.
text: []const u8 = undefined,
ends: []const u32 = undefined,
only_end: u32 = undefined,
/// Where the core's functions put theirs.
result: usize = 0,
/// What earlier attempts have lacked: items of output, and bytes of scratch.
output_needed: usize = 0,
scratch_needed: usize = 0,
/// False once memory has run out with room to spare.
is_generous: bool = true,
/// Whether it is this layer that cut the texts, and not the host.
has_cut: bool = false,
/// What is lent to the encoder, and what it had.
scratch: ?*Blocks.Block = null,
own_scratch: Arena = undefined,
/// The object that the call has made, or is using.
object: ?*Object = null,

pub fn run(
    comptime dispatch: Dispatch,
    comptime nested: Nested,
    worker: *Worker,
    request: *const records.Request,
    reply: *records.Reply,
    failure: *records.Failure,
) Code {
    var call: Call = .{
        .worker = worker,
        .nested = if (features.has_objects) &nested,
        .request = request.*,
        .reply = reply,
        .failure = failure,
        .flags = undefined,
        .encoder = if (!features.is_add_on) worker.encoder orelse undefined,
    };
    // C allows NULL for an empty array, and a slice does not.
    if (request.ids == null) call.request.ids, call.request.id_count = .{ @ptrCast(&call.only_end), 0 };
    if (request.words == null) call.request.words, call.request.word_count = .{ @ptrCast(&call.only_end), 0 };
    const start = worker.region.mark();
    while (true) {
        call.attempt(dispatch) catch |err| {
            worker.region.rewind(&start);
            if (call.prepareAnother(err)) continue;
            reply.* = .{};
            return failure.status;
        };
        return 0;
    }
}

inline fn attempt(call: *Call, comptime dispatch: Dispatch) Error!void {
    call.reply.* = .{};
    call.flags = call.request.flags;
    if (call.isUtf16()) call.flags.text_utf16, call.flags.unit_utf16 = .{ false, true };
    const outcome = dispatch(call);
    if (features.has_objects) if (call.object) |object| {
        call.object = null;
        object.leave();
        outcome catch if (call.reply.handle != null) object.drop();
    };
    if (!features.is_add_on) if (call.scratch) |block| {
        call.scratch = null;
        call.encoder.work.scratch = call.own_scratch;
        call.worker.region.giveBack(block);
    };
    return outcome;
}

/// Whether another attempt may get further.
inline fn prepareAnother(call: *Call, err: Error) bool {
    if (err == error.OutOfMemory) {
        failures.explain(call.failure, failures.out_of_memory, 0);
        if (features.is_masks_only) return false;
        call.worker.scratch_size = 0;
        defer call.is_generous = false;
        return call.is_generous;
    }
    if (features.is_masks_only) return false;
    const code = call.failure.status;
    if (code == comptime status.code(error.OutputTooSmall)) {
        call.output_needed = call.result;
    } else if (code == comptime status.code(error.MemoryTooSmall)) {
        call.scratch_needed = call.result;
    } else if (features.has_excerpts and code == comptime status.code(error.NeedMoreText)) {
        call.request.reach = @as(i32, @max(-reach_max, @min(call.request.reach, reach_max))) * 4;
        call.failure.detail = call.request.reach;
        return !system.is_wasm and call.has_cut;
    } else return false;
    return true;
}

// ---- The request ----

/// Whether the texts in both directions are UTF-16.
pub inline fn isUtf16(call: *const Call) bool {
    return !system.is_wasm and call.request.flags.text_utf16;
}

pub inline fn ids(call: *const Call) []const u32 {
    return call.request.ids.?[0..call.request.id_count];
}

pub inline fn words(call: *const Call) []const u32 {
    return call.request.words.?[0..call.request.word_count];
}

/// Words that were left out are 0.
pub noinline fn word(call: *const Call, index: usize) u32 {
    return if (index < call.request.word_count) call.request.words.?[index] else 0;
}

/// The first words as a record.
pub inline fn record(call: *const Call, comptime Record: type) Record {
    var found: Record = undefined;
    call.readWords(@ptrCast(&found), @sizeOf(Record) / 4);
    return found;
}

noinline fn readWords(call: *const Call, fields: [*]u32, count: usize) void {
    for (0..count) |index| fields[index] = call.word(index);
}

pub inline fn buffer(call: *const Call, comptime T: type) []T {
    return core.slice(T, @ptrCast(@alignCast(call.request.buffer)), call.request.buffer_size / @sizeOf(T));
}

// ---- Memory ----

/// It lasts until the reply ends.
pub inline fn alloc(call: *Call, comptime T: type, count: usize) error{OutOfMemory}![]T {
    const items: [*]T = @ptrCast(call.take(count, @sizeOf(T)) orelse return error.OutOfMemory);
    return items[0..count];
}

noinline fn take(call: *Call, count: usize, item_size: usize) ?system.Bytes {
    return call.worker.region.take(count, item_size);
}

/// Room for a function of the core to write the reply's data in. Pass its status to `finish`.
pub inline fn output(call: *Call, comptime T: type) [*]T {
    return @ptrCast(@alignCast(@constCast(call.reply.data.?)));
}

pub inline fn capacity(call: *const Call) usize {
    return call.reply.count;
}

/// Makes room for about `guess` items of `output`, and lends the encoder scratch for about `input_size` bytes or ids.
/// An add-on module has no encoder: it must `ask`.
pub noinline fn prepare(call: *Call, item_size: usize, guess: usize, input_size: usize) Error!void {
    const worker = call.worker;
    const count = @max(call.output_needed, if (call.is_generous) @min(guess, guess_count_max) else 0);
    call.reply.count, call.reply.item_size = .{ count, item_size };
    if (item_size != 0) call.reply.data = worker.region.take(count, item_size) orelse return error.OutOfMemory;
    var size = @max(call.scratch_needed, worker.scratch_size);
    if (guesses_scratch and worker.blocks.source.allocate == null) {
        if (call.is_generous) size = @max(size, @min(input_size *| scratch_per_byte, scratch_guess_max));
    } else worker.scratch_size = @min(size, remembered_size_max);
    const own = &call.encoder.work.scratch;
    if (size <= own.end - own.start) return;
    call.scratch = worker.region.borrow(size) orelse return error.OutOfMemory;
    call.own_scratch = own.*;
    opening.encoder_set_scratch(call.encoder, call.scratch.?.bytes(), size);
}

// ---- Objects ----

/// The state of a new object, undefined. The reply has its handle, unless the call fails. `Object.of` gives more memory.
pub inline fn create(call: *Call, comptime State: type) error{OutOfMemory}!*State {
    const tokenizer = call.worker.shared;
    const object = Object.create(tokenizer.blocks.source, @intFromPtr(tokenizer), Object.kindOf(State), @sizeOf(State));
    call.reply.handle = object orelse return error.OutOfMemory;
    if (call.object) |used| used.leave();
    call.object = object;
    return object.?.state(State);
}

/// The state behind the request's handle.
pub inline fn handle(call: *Call, comptime State: type) Error!*State {
    try call.enter(Object.kindOf(State));
    return call.object.?.state(State);
}

noinline fn enter(call: *Call, kind: u32) Error!void {
    if (checks_requests and call.request.handle == null) return call.refuse("pass a handle", 0, 0);
    const object: *Object = @ptrCast(@alignCast(call.request.handle.?));
    if (checks_requests) {
        if (object.kind != kind or object.owner != @intFromPtr(call.worker.shared)) {
            return call.refuse("the handle is for another call or tokenizer: pass the one that this made", 0, 0);
        }
        if (!object.enter()) return call.refuse("two threads are using one object: give each its own", 0, 0);
    }
    call.object = object;
}

/// What `build` makes once for the tokenizer, with the memory of `Object.of(state)`. It must not change afterwards.
pub inline fn shared(
    call: *Call,
    comptime State: type,
    comptime slot: Shared.Slot,
    comptime build: fn (call: *Call, state: *State) Error!void,
) Error!*const State {
    const place = &call.worker.shared.built[@backingInt(slot)];
    if (if (system.is_wasm) place.* else @atomicLoad(?*Object, place, .acquire)) |object| return object.state(State);
    const made = Object.create(call.worker.shared.blocks.source, 0, 0, @sizeOf(State)) orelse return error.OutOfMemory;
    errdefer made.drop();
    const start = call.worker.region.mark();
    try build(call, made.state(State));
    call.worker.region.rewind(&start);
    if (system.is_wasm) {
        place.* = made;
    } else if (@cmpxchgStrong(?*Object, place, null, made, .acq_rel, .acquire)) |first| {
        made.drop();
        return first.?.state(State);
    }
    return made.state(State);
}

// ---- Other calls ----

/// Makes another call, whose reply lasts as long as this one's. It is how chat and constraints reach the tokenizer,
/// which in JS is in another module. `request.call` is `@backingInt` of a `table.Name`.
pub inline fn ask(call: *Call, request: *const records.Request, reply: *records.Reply) Error!void {
    if (call.nested(call.worker, request, reply, call.failure) != 0) return error.Failed;
}

/// `ask` with two words. The first is also the request's one id.
pub noinline fn askWith(call: *Call, number: u32, first: u32, second: u32, reply: *records.Reply) Error!void {
    const both = [_]u32{ first, second };
    return call.ask(&.{ .call = number, .words = &both, .word_count = 2, .ids = &both, .id_count = 1 }, reply);
}

// ---- The end ----

/// Ends with what a function of the core has left in `output` and `result`.
pub noinline fn finish(call: *Call, code: Code) Error!void {
    call.reply.count = call.result;
    if (code == 0) return;
    failures.explain(call.failure, code, call.result);
    return error.Failed;
}

/// `finish` for a function that may refuse an id: the one at the index in `result`.
pub noinline fn finishWithId(call: *Call, code: Code, id: u32) Error!void {
    if (code != comptime status.code(error.UnknownId)) return call.finish(code);
    const message = "id # at index # is not in the vocabulary: check the tokenizer, or skip unknown ids";
    const failed = call.fail(code, message, id, call.result);
    call.failure.detail = @intCast(call.result);
    return failed;
}

pub inline fn give(call: *Call, comptime T: type, items: []const T) void {
    call.reply.data, call.reply.count, call.reply.item_size = .{ items.ptr, items.len, @sizeOf(T) };
}

/// The reply's words, to be filled in.
pub inline fn giveWords(call: *Call, count: usize) error{OutOfMemory}![]u32 {
    return (call.wordsToGive(count) orelse return error.OutOfMemory)[0..count];
}

noinline fn wordsToGive(call: *Call, count: usize) ?[*]u32 {
    const given: ?[*]u32 = @ptrCast(call.worker.region.take(count, @sizeOf(u32)));
    call.reply.words, call.reply.word_count = .{ given, count };
    return given;
}

/// Each # in `message` stands for the next of the numbers. `failures.append` can add to it.
pub noinline fn fail(call: *Call, code: Code, message: [*:0]const u8, first: usize, second: usize) error{Failed} {
    failures.begin(call.failure, code);
    failures.format(call.failure, message, first, second);
    return error.Failed;
}

/// For a bad argument.
pub noinline fn refuse(call: *Call, message: [*:0]const u8, first: usize, second: usize) error{Failed} {
    return call.fail(comptime status.code(error.BadArgument), message, first, second);
}
