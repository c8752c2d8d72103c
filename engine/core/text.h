// Scanning the text of an mmk_source. Scanners take a position and return the one after what they
// read, or NULL if it is not there. None of them passes the end of its line.
#pragma once

#include "core/simd.h"
#include "core/source.h"

#include <string.h>

// A vertical tab stands where a continued line was joined to the next.
static inline bool mmk_is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\v' || c == '\f';
}

static inline bool mmk_is_digit(char c) {
    return (unsigned)(c - '0') < 10;
}

// The end of a line's content: its newline, or a comment.
static inline bool mmk_ends_line(char c) {
    return c == '\n' || c == '#';
}

static inline bool mmk_ends_word(char c) {
    return (unsigned char)c <= ' ' || c == '#';
}

static inline const char *mmk_skip_blanks(const char *at) {
    while (mmk_is_blank(*at))
        at++;
    return at;
}

static inline const char *mmk_skip_word(const char *at) {
    while (!mmk_ends_word(*at))
        at++;
    return at;
}

static inline const char *mmk_next_line(const char *at) {
    if (*at == '\n')
        return at + 1;
    for (;; at += 32) {
        uint32_t newlines =
            ~(bytes16_outside(at, '\n', '\n') | bytes16_outside(at + 16, '\n', '\n') << 16);
        if (newlines)
            return at + __builtin_ctz(newlines) + 1;
    }
}

// `word` is in lower case; the text may be in any.
static inline const char *mmk_scan_keyword(const char *at, const char *word) {
    for (; *word; word++, at++)
        if (*at != *word && (*at < 'A' || *at > 'Z' || *at + ('a' - 'A') != *word))
            return NULL;
    return mmk_ends_word(*at) ? at : NULL;
}

// The value of the `count` digits at `at`, from one to eight: lined up at the top of a word, they
// are joined in twos, fours and eights.
static inline uint32_t mmk_digits_value(const char *at, int count) {
    uint64_t bytes;
    memcpy(&bytes, at, 8);
    bytes = bytes << (64 - 8 * count) & 0x0f0f0f0f0f0f0f0f;
    bytes = (bytes * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ff;
    bytes = (bytes * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffff;
    return (uint32_t)(bytes * (1 + (10000ULL << 32)) >> 32);
}

// Appends the digits at `at` to *number, up to eight at a time. *number wraps past 19 digits.
static inline const char *mmk_scan_digits(const char *at, uint64_t *number) {
    static const uint32_t powers[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    for (;;) {
        int count = __builtin_ctz(bytes16_outside(at, '0', '9') | 1u << 8);
        if (count == 0)
            return at;
        *number = *number * powers[count] + mmk_digits_value(at, count);
        at += count;
        if (count < 8)
            return at;
    }
}

// Most lines of a mesh are three short whole numbers with single spaces between them. Finding all
// their ends at once is much quicker than reading one after another. NULL if it is any other line.
static inline const char *mmk_scan_plain_triple(const char *at, uint32_t values[3]) {
    uint32_t ends =
        bytes16_outside(at, '0', '9') | bytes16_outside(at + 16, '0', '9') << 16 | 7u << 29;
    int first = __builtin_ctz(ends), second = __builtin_ctz(ends &= ends - 1),
        third = __builtin_ctz(ends & (ends - 1));
    int lengths[3] = {first, second - first - 1, third - second - 1};
    if (((lengths[0] - 1) | (lengths[1] - 1) | (lengths[2] - 1)) & ~7 || at[first] != ' ' ||
        at[second] != ' ' || *mmk_skip_blanks(at + third) != '\n')
        return NULL;
    values[0] = mmk_digits_value(at, lengths[0]);
    values[1] = mmk_digits_value(at + first + 1, lengths[1]);
    values[2] = mmk_digits_value(at + second + 1, lengths[2]);
    return at + third;
}

// Reads a whole number of up to 18 digits, and leaves what follows it to the caller.
static inline const char *mmk_scan_integer(const char *at, int64_t *value) {
    bool negative = *at == '-';
    if (negative || *at == '+')
        at++;
    uint64_t magnitude = 0;
    const char *end = mmk_scan_digits(at, &magnitude);
    if (end == at || end - at > 18)
        return NULL;
    *value = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return end;
}

// Reads a word as a correctly rounded double, which may be infinite or NaN. The decimal mark may be
// a comma, as some exporters write it in some locales.
const char *mmk_scan_real(const char *start, double *value);

static inline const char *mmk_skip_byte_order_mark(const char *at) {
    return at + (memcmp(at, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
}

static inline bool mmk_is_utf16(const mmk_source *source) {
    const char *at = source->bytes;
    return (memcmp(at, "\xff\xfe", 2) == 0 && at[2] && !at[3]) ||
           (memcmp(at, "\xfe\xff", 2) == 0 && !at[2] && at[3]);
}

// Where the text starts, past any byte-order mark; NULL, with an error, if it is UTF-16. Lines that
// end in a lone carriage return are given newlines.
const char *mmk_text_start(mmk_task *task, mmk_source *source);

// Fails the task with "NAME, line N: MESSAGE", for the line that holds `at`.
__attribute__((format(printf, 4, 5))) void mmk_set_line_error(mmk_task *task,
                                                              const mmk_source *source,
                                                              const char *at, const char *format,
                                                              ...);
#define mmk_fail_at_line(...) (mmk_set_line_error(__VA_ARGS__), mmk_false())

// The word at `at` in quotes, shortened and printable, or "the end of the line". For messages.
typedef struct mmk_quote {
    char text[48];
} mmk_quote;
mmk_quote mmk_quote_word(const char *at);
