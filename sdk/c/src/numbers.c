/* JSON's numbers, for json.c. A template prints a float as Python does: with the fewest digits that give it back.
 * Those are the digits that were written, if there are at most 15 or a program chose them the same way, so only their
 * layout has to change. */

/* A number without its sign: digits[0].digits[1..count] x 10^exponent, with no zero at either end. */
typedef struct {
    char digits[17];
    int count, exponent;
} decimal;

enum { EXPONENT_MAX = 308, EXPONENT_MIN = -324, EXPONENT_CAP = 1 << 26 };

/* `text` has digits and perhaps a point. Its first digit stands for 10^exponent. */
static decimal to_decimal(const char *text, const char *end, int exponent) {
    decimal number = {.exponent = exponent};
    for (; text < end && number.count < (int)sizeof number.digits; text++) {
        if (*text == '0' && !number.count) {
            number.exponent--;
        } else if (*text != '.') {
            number.digits[number.count++] = *text;
        }
    }
    while (number.count && number.digits[number.count - 1] == '0') number.count--;
    return number.count && number.exponent >= EXPONENT_MIN ? number : (decimal){"0", 1, 0};
}

/* Exact up to 15 digits and 10^22, where both operands are. Beyond that the last bits may differ. */
static double value_of(const decimal *number) {
    if (number->exponent > EXPONENT_MAX) return __builtin_inf();
    int64_t whole = 0;
    for (int index = 0; index < number->count; index++) whole = 10 * whole + (number->digits[index] - '0');
    double value = (double)whole, scale = 1;
    int power = number->exponent - number->count + 1;
    for (; power < -EXPONENT_MAX; power++) value /= 10;
    for (int left = power < 0 ? -power : power; left; left--) scale *= 10;
    if (power < 0) return value / scale;
    /* The error in `scale` must not take the largest doubles to infinity. */
    for (int index = number->count; index < (int)sizeof number->digits; index++) whole *= 10;
    return __builtin_isinf(value * scale) && whole <= 17976931348623158 ? __DBL_MAX__ : value * scale;
}

static void put_spelling(tree *values, const decimal *number) {
    bool is_plain = number->exponent >= -4 && number->exponent < 16;
    int point = is_plain ? number->exponent + 1 : 1;
    int end = is_plain && number->count <= point ? point + 1 : number->count;
    for (int index = point > 0 ? 0 : point - 1; index < end; index++) {
        if (index == point) put_byte(values, '.');
        put_byte(values, index >= 0 && index < number->count ? number->digits[index] : '0');
    }
    if (is_plain) return;
    int size = number->exponent < 0 ? -number->exponent : number->exponent;
    put(values, number->exponent < 0 ? "e-" : "e+", 2);
    if (size >= 100) put_byte(values, '0' + size / 100);
    put_byte(values, '0' + size / 10 % 10);
    put_byte(values, '0' + size % 10);
}

/* Up to its text, whose size is to be set at the place returned. */
static size_t begin_real(tree *values, int tag, bool is_negative, double magnitude) {
    put_byte(values, tag);
    put(values, &(double){is_negative ? -magnitude : magnitude}, 8);
    size_t start = put_word(values, 0);
    if (is_negative) put_byte(values, '-');
    return start;
}

static void put_float(tree *values, bool is_negative, double magnitude, const decimal *number) {
    size_t start = begin_real(values, TAG_FLOAT, is_negative, magnitude);
    if (__builtin_isfinite(magnitude)) {
        put_spelling(values, number);
    } else {
        put(values, __builtin_isnan(magnitude) ? "nan" : "inf", 3);
    }
    set_word(values, start, values->size - start);
}

static void put_integer(tree *values, bool is_negative, const char *digits, size_t count, const decimal *number) {
    uint64_t magnitude = 0;
    for (size_t index = 0; index < count; index++) magnitude = 10 * magnitude + (uint64_t)(digits[index] - '0');
    if (count <= 19 && magnitude <= (uint64_t)INT64_MAX + is_negative) {
        put_byte(values, TAG_INTEGER);
        put(values, &(uint64_t){is_negative ? -magnitude : magnitude}, 8);
    } else {
        size_t start = begin_real(values, TAG_BIG_INTEGER, is_negative, value_of(number));
        put(values, digits, count);
        set_word(values, start, values->size - start);
    }
}

/* Also NaN, Infinity and -Infinity, as Python, Java and Dart write them. */
static bool read_number(tree *values) {
    bool is_nan = skips(values, "NaN"), is_negative = !is_nan && skips(values, "-");
    if (is_nan || skips(values, "Infinity")) {
        put_float(values, is_negative, is_nan ? __builtin_nan("") : __builtin_inf(), NULL);
        return true;
    }
    const char *digits = values->at;
    size_t whole_count = skip_digits(values);
    if (!whole_count || (whole_count > 1 && *digits == '0')) return false;
    if (skips(values, ".") && !skip_digits(values)) return false;
    const char *digits_end = values->at;
    int exponent = 0;
    if (skips(values, "e") || skips(values, "E")) {
        int sign = !skips(values, "+") && skips(values, "-") ? -1 : 1;
        const char *digit = values->at;
        if (!skip_digits(values)) return false;
        for (; digit < values->at && exponent < EXPONENT_CAP; digit++) exponent = 10 * exponent + (*digit - '0');
        exponent *= sign;
    }
    decimal number = to_decimal(digits, digits_end, exponent + (int)whole_count - 1);
    if (values->at == digits + whole_count) {
        put_integer(values, is_negative, digits, whole_count, &number);
    } else {
        put_float(values, is_negative, value_of(&number), &number);
    }
    return true;
}
