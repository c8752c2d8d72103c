// What went wrong, in words for the user, and how a command or a request should end because of it.
#pragma once

#include <meshmark/task.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// The values are HTTP's.
typedef enum problem_kind {
    PROBLEM_NONE = 0,
    PROBLEM_BAD_INPUT = 400,
    PROBLEM_UNAUTHORIZED = 401,
    PROBLEM_FORBIDDEN = 403,
    PROBLEM_NOT_FOUND = 404,
    PROBLEM_WRONG_METHOD = 405,
    PROBLEM_CONFLICT = 409,
    PROBLEM_TOO_LARGE = 413,
    PROBLEM_BUSY = 429,
    PROBLEM_FAILED = 500,
    PROBLEM_UNAVAILABLE = 503,
    PROBLEM_DISK_FULL = 507,
} problem_kind;

typedef struct problem {
    problem_kind kind;
    char detail[640];
} problem;

__attribute__((format(printf, 3, 4))) void set_problem(problem *trouble, problem_kind kind,
                                                       const char *format, ...);
// The same as an expression that is false, for `return refuse(trouble, PROBLEM_BAD_INPUT, ...)`.
#define refuse(...) (set_problem(__VA_ARGS__), mmk_false())

// "cannot ACTION SUBJECT: " and errno's text.
void set_system_problem(problem *trouble, const char *action, const char *subject);
#define refuse_errno(...) (set_system_problem(__VA_ARGS__), mmk_false())
