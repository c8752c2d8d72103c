// The number scanner against the C library's.
#include "support/fixtures.h"

#include "core/text.h"

#include <stdio.h>
#include <stdlib.h>

static void numbers_round_as_strtod_does(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 300000; i++) {
        static const char *const formats[] = {"%.*g\n", "%.*e\n", "%.*f\n", "%+.*E\n"};
        char text[256] = "";
        double exact = random_between(&seed, -1, 1), scanned;
        exact *= pow(10, (int)random_between(&seed, -25, 25));
        int length = sprintf(text, formats[i % 4], (int)(random_bits(&seed) % 22), exact);
        double expected = strtod(text, NULL);
        assert_ptr_equal(mmk_scan_real(text, &scanned), text + length - 1);
        if (scanned != expected || signbit(scanned) != signbit(expected))
            fail_msg("%s read as %.17g", text, scanned);
    }
}

static void unusual_spellings_are_read(void **state) {
    (void)state;
    static const struct {
        char text[48];
        double value;
    } cases[] = {{".5", 0.5},
                 {"5.", 5},
                 {"-1,25", -1.25},
                 {"1e-014", 1e-14},
                 {"9007199254740993", 9007199254740992.0},
                 {"18446744073709551617", 18446744073709551616.0},
                 {"3#note", 3}};
    for (size_t i = 0; i < MMK_COUNT(cases); i++) {
        double value;
        assert_non_null(mmk_scan_real(cases[i].text, &value));
        assert_near(value, cases[i].value, 0);
    }
}

static void other_words_are_not_numbers(void **state) {
    (void)state;
    static const char words[][32] = {"", "-", ".", "e5", "1e", "1.2.3", "12mm", "1,2,3", "--1"};
    for (size_t i = 0; i < MMK_COUNT(words); i++)
        assert_null(mmk_scan_real(words[i], &(double){0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_round_as_strtod_does),
                                       cmocka_unit_test(unusual_spellings_are_read),
                                       cmocka_unit_test(other_words_are_not_numbers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
