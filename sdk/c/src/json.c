/* Writes the core's tree of values, and reads JSON into it. Tools' schemas reach an app as JSON, and the order of their
 * keys changes the prompt, so no SDK needs a parser or a spelling of floats of its own. */

enum { TAG_NONE, TAG_FALSE, TAG_TRUE, TAG_INTEGER, TAG_FLOAT, TAG_STRING, TAG_TRUSTED, TAG_LIST };
enum { TAG_DICT = 9, TAG_OPAQUE, TAG_BIG_INTEGER };
enum { TREE_VERSION = 1, DEPTH_MAX = 200 };

typedef struct {
    const dottok_allocator *allocator;
    buffer *output;
    size_t size;
    /* After this, writing does nothing. */
    bool out_of_memory;
    /* What is left of the JSON. */
    const char *at, *end;
} tree;

static void put(tree *values, const void *bytes, size_t size) {
    uint64_t needed = (uint64_t)values->size + size;
    if (!values->out_of_memory && needed > values->output->size) {
        values->out_of_memory = !reserve(values->allocator, values->output, 2 * needed, values->size);
    }
    if (values->out_of_memory) return;
    copy_bytes((char *)values->output->data + values->size, bytes, size);
    values->size += size;
}

static void put_byte(tree *values, int byte) { put(values, &(uint8_t){(uint8_t)byte}, 1); }

/* Returns where the word ends, for `set_word`. */
static size_t put_word(tree *values, size_t word) {
    put(values, &(uint32_t){(uint32_t)word}, 4);
    return values->size;
}

static void set_word(tree *values, size_t word_end, size_t word) {
    if (!values->out_of_memory) copy_bytes((char *)values->output->data + word_end - 4, &(uint32_t){(uint32_t)word}, 4);
}

static int peek(const tree *values) { return values->at < values->end ? (uint8_t)*values->at : -1; }

static bool skips(tree *values, const char *expected) {
    const char *at = values->at;
    while (*expected) {
        if (at == values->end || *at++ != *expected++) return false;
    }
    values->at = at;
    return true;
}

static void skip_spaces(tree *values) {
    while (peek(values) == ' ' || peek(values) == '\n' || peek(values) == '\r' || peek(values) == '\t') values->at++;
}

static size_t skip_digits(tree *values) {
    const char *start = values->at;
    while (peek(values) >= '0' && peek(values) <= '9') values->at++;
    return (size_t)(values->at - start);
}

/* The unit of a \uXXXX, or -1. */
static int32_t read_unit(tree *values) {
    if (!skips(values, "\\u")) return -1;
    int32_t unit = 0;
    for (int index = 0; index < 4; index++, values->at++) {
        int digit = peek(values), letter = digit | 0x20;
        if ((digit < '0' || digit > '9') && (letter < 'a' || letter > 'f')) return -1;
        unit = 16 * unit + (digit <= '9' ? digit - '0' : letter - 'a' + 10);
    }
    return unit;
}

static bool read_escape(tree *values) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    for (size_t index = 0; letters[index]; index++) {
        if (skips(values, (char[]){'\\', letters[index], 0})) {
            put_byte(values, meanings[index]);
            return true;
        }
    }
    int32_t first = read_unit(values);
    if (first < 0) return false;
    const char *after_first = values->at;
    uint16_t units[2] = {(uint16_t)first, (uint16_t)read_unit(values)};
    bool is_pair = is_high_surrogate(units[0]) && is_low_surrogate(units[1]);
    if (!is_pair) values->at = after_first;
    uint8_t bytes[8];
    put(values, bytes, (size_t)(to_utf8(units, 1 + is_pair, bytes) - bytes));
    return true;
}

static bool read_string(tree *values) {
    if (!skips(values, "\"")) return false;
    put_byte(values, TAG_STRING);
    size_t start = put_word(values, 0);
    for (;;) {
        const char *plain = values->at;
        while (peek(values) >= ' ' && peek(values) != '"' && peek(values) != '\\') values->at++;
        put(values, plain, (size_t)(values->at - plain));
        if (peek(values) != '\\') break;
        if (!read_escape(values)) return false;
    }
    set_word(values, start, values->size - start);
    return skips(values, "\"");
}

#include "numbers.c"

static bool read_value(tree *values, int depth);

static bool read_items(tree *values, int depth, bool is_dict) {
    const char *closer = is_dict ? "}" : "]";
    put_byte(values, is_dict ? TAG_DICT : TAG_LIST);
    size_t count_end = put_word(values, 0), count = 0;
    skip_spaces(values);
    if (skips(values, closer)) return true;
    do {
        if (is_dict) {
            skip_spaces(values);
            if (!read_string(values)) return false;
            skip_spaces(values);
            if (!skips(values, ":")) return false;
        }
        if (!read_value(values, depth + 1)) return false;
        set_word(values, count_end, ++count);
    } while (skips(values, ","));
    return skips(values, closer);
}

static bool read_bare_value(tree *values, int depth) {
    static const char constants[][6] = {[TAG_NONE] = "null", [TAG_FALSE] = "false", [TAG_TRUE] = "true"};
    for (int tag = TAG_NONE; tag <= TAG_TRUE; tag++) {
        if (skips(values, constants[tag])) {
            put_byte(values, tag);
            return true;
        }
    }
    if (peek(values) == '"') return read_string(values);
    bool is_dict = skips(values, "{");
    return is_dict || skips(values, "[") ? read_items(values, depth, is_dict) : read_number(values);
}

static bool read_value(tree *values, int depth) {
    skip_spaces(values);
    if (depth > DEPTH_MAX || !read_bare_value(values, depth)) return false;
    skip_spaces(values);
    return true;
}

/* Exactly one value, so that a text can't reach out of its place in the tree. On failure, `at` is at the fault. */
static bool read_json(tree *values, const char *text, size_t size) {
    values->at = text;
    values->end = text + size;
    skips(values, "\xEF\xBB\xBF");
    return read_value(values, 0) && values->at == values->end;
}
