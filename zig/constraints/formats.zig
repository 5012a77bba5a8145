//! The formats of JSON Schema, as patterns for the whole string. Each follows its RFC, less the forms that validators
//! disagree on: the year 0, leap seconds, quoted local parts, and letters beyond ASCII in names and addresses.
//! A URI's host is no IPv6 address.

const names = @import("names.zig");

pub const hostname_length_max = 253;

const hex = "[\\da-fA-F]";
const leap_year = "(\\d\\d(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)";
const year = "([1-9]\\d\\d\\d|0[1-9]\\d\\d|00[1-9]\\d|000[1-9])";
const date = "(" ++ year ++ "-((0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|" ++
    leap_year ++ "-02-29)";
const hour_minute = "([01]\\d|2[0-3]):[0-5]\\d";
const time = hour_minute ++ ":[0-5]\\d(\\.\\d{1,12})?([zZ]|[+-]" ++ hour_minute ++ ")";
const count = "\\d{1,9}";
const duration_time = "T(" ++ count ++ "H(" ++ count ++ "M(" ++ count ++ "S)?)?|" ++ count ++ "M(" ++ count ++ "S)?|" ++
    count ++ "S)";
const duration = "P((" ++ count ++ "Y(" ++ count ++ "M(" ++ count ++ "D)?)?|" ++ count ++ "M(" ++ count ++ "D)?|" ++
    count ++ "D)(" ++ duration_time ++ ")?|" ++ duration_time ++ "|" ++ count ++ "W)";

const octet = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
const ipv4 = octet ++ "(\\." ++ octet ++ "){3}";
const group = hex ++ "{1,4}";
const groups = "(" ++ group ++ ":)";
/// Up to seven groups around a `::`, or eight without.
const ipv6 = groups ++ "{7}(" ++ group ++ "|:)|:((:" ++ group ++ "){1,7}|:([fF]{4}:)?" ++ ipv4 ++ "|:)|" ++ around(1) ++
    "|" ++ around(2) ++ "|" ++ around(3) ++ "|" ++ around(4) ++ "|" ++ around(5) ++ "|" ++ around(6);

fn around(comptime before: u8) []const u8 {
    return groups ++ .{ '{', '0' + before, '}' } ++ "((:" ++ group ++ "){1," ++ .{'7' - before} ++ "}|:)";
}

const alnum = "[a-zA-Z\\d]";
const inner = "[a-zA-Z\\d-]";
/// Hyphens in the third and fourth places announce Punycode, which no pattern can check.
const label = alnum ++ "(" ++ inner ++ "?" ++ alnum ++ "|" ++ inner ++ "(" ++ inner ++ alnum ++ "|" ++
    "(" ++ alnum ++ inner ++ "|-" ++ alnum ++ ")" ++ inner ++ "{0,58}" ++ alnum ++ "))?";
const hostname = label ++ "(\\." ++ label ++ ")*";
const atom = "[\\w!#$%&'*+/=?^`{|}~-]+";
const domain_label = alnum ++ "+(-+" ++ alnum ++ "+)*";
const email = atom ++ "(\\." ++ atom ++ ")*@" ++ domain_label ++ "(\\." ++ domain_label ++ ")*";

fn uriChar(comptime more: []const u8) []const u8 {
    return "([\\w.~!$&'()*+,;=" ++ more ++ "-]|%" ++ hex ++ hex ++ ")";
}

const scheme = "[a-zA-Z][a-zA-Z\\d+.-]*:";
const path = "(/" ++ uriChar(":@/") ++ "*)?";
const rooted = "//(" ++ uriChar(":") ++ "*@)?" ++ uriChar("") ++ "*(:\\d*)?" ++ path ++
    "|/(" ++ uriChar(":@") ++ "+" ++ path ++ ")?|";
const query = "(\\?" ++ uriChar(":@/?") ++ "*)?(#" ++ uriChar(":@/?") ++ "*)?";
const uri = scheme ++ "(" ++ rooted ++ "|" ++ uriChar(":@") ++ "+" ++ path ++ ")" ++ query;
const uri_reference = "((" ++ scheme ++ ")?(" ++ rooted ++ ")|(" ++ scheme ++ uriChar(":@") ++ "+|" ++ uriChar("@") ++ "+)" ++
    path ++ ")" ++ query;
const variable = "\\w+(\\.\\w+)*(:[1-9]\\d{0,2}|\\*)?";
const uri_template = "([\\w.~!$&()*+,;=:@/?#[\\]-]|%" ++ hex ++ hex ++ "|\\{[+#./;?&]?" ++ variable ++ "(," ++ variable ++ ")*\\})*";
const pointer = "(/([^~]|~[01])*)?";

pub const Format = enum(u32) {
    @"date-time",
    date,
    time,
    duration,
    email,
    @"idn-email",
    hostname,
    @"idn-hostname",
    ipv4,
    ipv6,
    uri,
    iri,
    @"uri-reference",
    @"iri-reference",
    @"uri-template",
    uuid,
    @"json-pointer",
    @"relative-json-pointer",
    regex,
    unknown,

    /// Of those before `regex`, which can't be enforced.
    pub fn pattern(format: Format) []const u8 {
        const source = names.at(patterns, @backingInt(format));
        return source[0..names.sizeOf(source)];
    }
};

const patterns = names.list(Format, .{
    .@"date-time" = date ++ "[tT]" ++ time,
    .date = date,
    .time = time,
    .duration = duration,
    .email = email,
    .@"idn-email" = email,
    .hostname = hostname,
    .@"idn-hostname" = hostname,
    .ipv4 = ipv4,
    .ipv6 = ipv6,
    .uri = uri,
    .iri = uri,
    .@"uri-reference" = uri_reference,
    .@"iri-reference" = uri_reference,
    .@"uri-template" = uri_template,
    .uuid = hex ++ "{8}(-" ++ hex ++ "{4}){4}" ++ hex ++ "{8}",
    .@"json-pointer" = pointer,
    .@"relative-json-pointer" = "(0|[1-9]\\d*)(#|" ++ pointer ++ ")",
    .regex = "",
    .unknown = "",
});
