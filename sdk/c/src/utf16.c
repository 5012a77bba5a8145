/* Between the UTF-16 of Java and Dart and the UTF-8 of the core. */

#ifdef __clang__
#define UNPREDICTABLE __builtin_unpredictable
#else
#define UNPREDICTABLE
#endif

static bool is_high_surrogate(uint32_t unit) { return unit - 0xD800 < 0x400; }

static bool is_low_surrogate(uint32_t unit) { return unit - 0xDC00 < 0x400; }

/* Writes a character, and up to three stray bytes after it. A surrogate becomes U+FFFD. Scripts alternate with spaces,
 * which no branch predictor foresees, so the lengths below 4 are chosen without a branch. */
__attribute__((always_inline)) static inline uint8_t *put_utf8(uint8_t *output, uint32_t point) {
    uint32_t word, size;
    if (__builtin_expect(point > 0xFFFF, 0)) {
        word = 0x808080F0 | point >> 18 | (point >> 4 & 0x3F00) | (point << 10 & 0x3F0000) | (point & 0x3F) << 24;
        size = 4;
    } else {
        if (__builtin_expect(point - 0xD800 < 0x800, 0)) point = 0xFFFD;
        uint32_t two = 0x80C0 | point >> 6 | (point & 0x3F) << 8;
        uint32_t three = 0x8080E0 | point >> 12 | (point << 2 & 0x3F00) | (point & 0x3F) << 16;
        word = UNPREDICTABLE(point < 0x800) ? two : three;
        word = UNPREDICTABLE(point < 0x80) ? point : word;
        size = 1 + (point >= 0x80) + (point >= 0x800);
    }
    __builtin_memcpy(output, &word, 4); /* Every platform is little-endian. */
    return output + size;
}

enum { BLOCK_UNITS = 16 };
typedef uint16_t unit_block __attribute__((vector_size(2 * BLOCK_UNITS)));
typedef uint64_t quad_block __attribute__((vector_size(2 * BLOCK_UNITS)));
typedef uint8_t byte_block __attribute__((vector_size(BLOCK_UNITS)));

/* `output` has room for 3 bytes a unit, and one more. Returns its end. */
static uint8_t *to_utf8(const uint16_t *units, size_t count, uint8_t *output) {
    for (const uint16_t *end = units + count; units < end;) {
        const uint16_t *block_end = end;
        if (end - units >= BLOCK_UNITS) {
            unit_block block;
            __builtin_memcpy(&block, units, sizeof block);
            block_end = units + BLOCK_UNITS;
            quad_block quads = (quad_block)block;
            if (!((quads[0] | quads[1] | quads[2] | quads[3]) & 0xFF80FF80FF80FF80)) {
                byte_block bytes = __builtin_convertvector(block, byte_block);
                __builtin_memcpy(output, &bytes, sizeof bytes);
                output += BLOCK_UNITS;
                units = block_end;
                continue;
            }
        }
        while (units < block_end) {
            uint32_t point = *units++;
            if (is_high_surrogate(point) && units < end && is_low_surrogate(*units)) {
                point = 0x10000 + ((point - 0xD800) << 10) + (*units++ - 0xDC00u);
            }
            output = put_utf8(output, point);
        }
    }
    return output;
}

/* `bytes` come from the core, whose texts are valid. `output` has room for a unit a byte. Returns the units written. */
static size_t to_utf16(const uint8_t *bytes, size_t size, uint16_t *output) {
    size_t count = 0;
    for (const uint8_t *end = bytes + size; bytes < end;) {
        uint32_t point = *bytes++;
        if (point >= 0xC0) {
            unsigned following = 1 + (point >= 0xE0) + (point >= 0xF0);
            point &= 0x3Fu >> following;
            /* A damaged file's names need not be valid, and must not lead past either buffer. */
            if ((size_t)(end - bytes) < following) break;
            while (following--) point = point << 6 | (*bytes++ & 0x3F);
        }
        if (point > 0xFFFF) {
            output[count++] = (uint16_t)(0xD7C0 + (point >> 10));
            point = 0xDC00 | (point & 0x3FF);
        }
        output[count++] = (uint16_t)point;
    }
    return count;
}
