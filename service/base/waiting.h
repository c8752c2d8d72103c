#pragma once

#include <math.h>
#include <pthread.h>

// Waits for the condition, or until mmk_seconds() reaches `deadline`.
static inline void wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline) {
    struct timespec alarm = {(time_t)deadline, (long)(fmod(deadline, 1) * 1e9)};
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &alarm);
}
