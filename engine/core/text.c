// Decimal conversion follows Clinger, "How to read floating point numbers accurately" (1990): when
// the digits and the power of ten are both exact, one operation rounds correctly.
#include "core/text.h"

#include <float.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                      1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static const char *scan_with_libc(const char *at, double *value) {
    char word[512];
    size_t length = (size_t)(mmk_skip_word(at) - at);
    if (length == 0 || length >= sizeof word)
        return NULL;
    memcpy(word, at, length);
    word[length] = '\0';
    char *comma = strchr(word, ','), *end;
    if (comma)
        *comma = '.';
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    *value = strtod_l(word, &end, plain);
    freelocale(plain);
    return end == word + length ? at + length : NULL;
}

static inline bool convert(uint64_t digits, int64_t exponent, double *value) {
    if (exponent < -22 || exponent > 22)
        return false;
    double power = exact_powers[exponent < 0 ? -exponent : exponent];
    if (digits < (uint64_t)1 << 53) {
        *value = exponent < 0 ? (double)(int64_t)digits / power : (double)(int64_t)digits * power;
        return true;
    }
    // Round-trip output has 17 digits. A wider type holds them, and rounding twice is harmless
    // unless the wide result lies next to the midpoint of two doubles.
    long double wide = exponent < 0 ? (long double)digits / power : (long double)digits * power;
    *value = (double)(wide * (1 + 2 * LDBL_EPSILON));
    return *value == (double)(wide * (1 - 2 * LDBL_EPSILON));
}

const char *mmk_scan_real(const char *start, double *value) {
    bool negative = *start == '-';
    const char *first = start + negative, *at = first;
    uint64_t digits = 0;
    int64_t exponent = 0, shift = 0;
    while (mmk_is_digit(*at))
        digits = 10 * digits + (uint64_t)(*at++ - '0');
    ptrdiff_t count = at - first;
    bool below_one = count == 1 && digits == 0;
    if (*at == '.') {
        const char *fraction = at + 1;
        at = mmk_scan_digits(fraction, &digits);
        exponent = fraction - at;
        count += at - fraction;
    }
    if (*at == 'e' || *at == 'E')
        at = mmk_scan_integer(at + 1, &shift);
    if (!at || !mmk_ends_word(*at) || count == 0 || count - below_one > 19 ||
        !convert(digits, exponent + shift, value))
        return scan_with_libc(start, value);
    *value *= 1 - 2 * negative;
    return at;
}

const char *mmk_text_start(mmk_task *task, mmk_source *source) {
    char *bytes = source->bytes;
    size_t size = mmk_source_size(source), head = MMK_MIN(size, 4096);
    if (mmk_is_utf16(source)) {
        mmk_set_error(task, MMK_BAD_INPUT, "%s: the text is UTF-16; save it as UTF-8",
                      source->name);
        return NULL;
    }
    if (memchr(bytes, '\r', head - 1) && !memchr(bytes, '\n', head))
        for (size_t i = 0; i < size; i++)
            bytes[i] = bytes[i] == '\r' ? '\n' : bytes[i];
    return mmk_skip_byte_order_mark(bytes);
}

void mmk_set_line_error(mmk_task *task, const mmk_source *source, const char *at,
                        const char *format, ...) {
    size_t line = 1;
    for (const char *c = source->bytes; c < at && c < source->end; c++)
        line += *c == '\n' || *c == '\v';
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    mmk_set_error(task, MMK_BAD_INPUT, "%s, line %zu: %s", source->name, line, cause);
}

mmk_quote mmk_quote_word(const char *at) {
    if (mmk_ends_line(*at))
        return (mmk_quote){"the end of the line"};
    mmk_quote quote = {"\""};
    size_t length = (size_t)(mmk_skip_word(at + 1) - at);
    length = MMK_MIN(length, sizeof quote.text - 3);
    for (size_t i = 0; i < length; i++)
        quote.text[1 + i] = at[i] > ' ' && at[i] < 127 ? at[i] : '?';
    quote.text[1 + length] = '"';
    return quote;
}
