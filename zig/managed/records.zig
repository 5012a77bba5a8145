//! What goes into the managed layer and what comes out, laid out for C.

const Options = @import("../base/options.zig").Options;
const Code = @import("../base/status.zig").Code;

pub const Request = extern struct {
    /// DOTTOK_CALL_...
    call: u32,
    /// those of dottok.h
    flags: Options = .{},
    text: ?*const anyopaque = null,
    text_size: usize = 0,
    /// where each text ends; or NULL for one text, and for none if `text` is NULL too
    text_ends: ?[*]const u32 = null,
    text_count: usize = 0,
    ids: ?[*]const u32 = null,
    id_count: usize = 0,
    words: ?[*]const u32 = null,
    word_count: usize = 0,
    /// a value tree; or NULL, and then a call that takes a value reads its text as JSON
    value: ?*const anyopaque = null,
    value_size: usize = 0,
    /// the caller's memory, aligned to 4 bytes, which the call reads or updates in place
    buffer: ?*anyopaque = null,
    buffer_size: usize = 0,
    /// an object with state, from the reply of the call that made it
    handle: ?*anyopaque = null,
    /// for a host that passes excerpts: the `detail` of the last DOTTOK_NEED_MORE_TEXT
    reach: i32 = 0,
};

pub const Reply = extern struct {
    data: ?*const anyopaque = null,
    /// of the items in `data`, or the answer of a call that has none
    count: usize = 0,
    /// in bytes; 0 if there is no data
    item_size: usize = 0,
    words: ?[*]const u32 = null,
    word_count: usize = 0,
    /// a new object, which lasts until dottok_managed_drop
    handle: ?*anyopaque = null,
    lease: ?*anyopaque = null,

    pub inline fn items(reply: *const Reply, comptime T: type) []const T {
        return @as([*]const T, @ptrCast(@alignCast(reply.data.?)))[0..reply.count];
    }

    pub inline fn givenWords(reply: *const Reply) []const u32 {
        return (reply.words orelse return &.{})[0..reply.word_count];
    }
};

pub const Status = enum(Code) {
    closed = -1,
    out_of_memory = -2,
    call_missing = -3,

    pub const c_prefix = "";
};

pub const Kind = enum(i32) {
    invalid_argument,
    bad_file,
    feature_missing,
    unknown_id,
    limit,
    chat_template,
    out_of_memory,
    closed,

    pub const c_prefix = "ERROR_";
};

pub const Failure = extern struct {
    status: Code,
    /// DOTTOK_ERROR_...
    kind: Kind,
    /// what dottok.h has in `result` with this status, such as the index of an id
    detail: i32,
    /// in bytes, without the NUL that follows
    message_size: u32,
    /// UTF-8 that names the cause and the cure
    message: [1008]u8,
};

pub const Settings = extern struct {
    /// by default the system's: dottok_managed_allocate
    allocator: Allocator = .{},
    /// how far the cache of each call at one time may grow: by default 16 MiB, or DOTTOK_ENCODER_SIZE on phones
    cache_size: usize = 0,
    /// 1: the file is not copied, and must stay as it is until dottok_managed_free
    borrows_file: u32 = 0,
};

pub const Allocator = extern struct {
    allocate: ?*const fn (context: ?*anyopaque, size: usize) callconv(.c) ?*anyopaque = null,
    deallocate: ?*const fn (context: ?*anyopaque, block: ?*anyopaque, size: usize) callconv(.c) void = null,
    context: ?*anyopaque = null,
};
