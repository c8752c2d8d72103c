#include "base/problem.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void set_problem(problem *trouble, problem_kind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trouble->detail, sizeof trouble->detail, format, arguments);
    va_end(arguments);
    trouble->kind = kind;
}

void set_system_problem(problem *trouble, const char *action, const char *subject) {
    set_problem(trouble, errno == ENOSPC || errno == EDQUOT ? PROBLEM_DISK_FULL : PROBLEM_FAILED,
                "cannot %s %s: %s", action, subject, strerror(errno));
}
