// Distance-to-contact queues, of one bit an item. Queue i holds what cannot touch before the tool
// has travelled i voxels, and is swept once in half that travel; queue 0 is swept every frame.
#pragma once

#include "haptic/haptic.h"
#include "haptic/voxmap.h"

enum { MMK_QUEUES = MMK_FAR_LAYER };

typedef struct mmk_queues {
    uint64_t *bits; // queue after queue
    size_t words;   // of each
    size_t counts[MMK_QUEUES];
    double phases[MMK_QUEUES]; // how far round each sweep has come, from 0 to 1
    mmk_tool_state swept_at;
} mmk_queues;

// Returns the item's new queue.
typedef int mmk_visit_fn(void *context, uint32_t item);

static inline bool mmk_queues_create(mmk_task *task, mmk_queues *queues, size_t items,
                                     const mmk_tool_state *state) {
    *queues = (mmk_queues){.words = mmk_ceil_div(items, 64), .swept_at = *state};
    queues->bits = mmk_alloc_touched(task, MMK_QUEUES * queues->words, sizeof *queues->bits);
    return queues->bits;
}

static inline void mmk_enqueue(mmk_queues *queues, int queue, uint32_t item) {
    queues->bits[queue * queues->words + item / 64] |= (uint64_t)1 << item % 64;
    queues->counts[queue]++;
}

// Takes the items from `begin` up to `end` out of whichever queues they are in.
static inline void mmk_dequeue(mmk_queues *queues, uint32_t begin, uint32_t end) {
    for (uint32_t next; begin < end; begin = next) {
        next = MMK_MIN(end, (begin | 63) + 1);
        uint64_t mask = UINT64_MAX >> (64 - (next - begin)) << begin % 64;
        for (int queue = 0; queue < MMK_QUEUES; queue++) {
            uint64_t *word = &queues->bits[queue * queues->words + begin / 64];
            queues->counts[queue] -= (size_t)__builtin_popcountll(*word & mask);
            *word &= ~mask;
        }
    }
}

// The visits that a voxel of travel costs, beyond those to queue 0.
static inline double mmk_queues_load(const mmk_queues *queues) {
    double load = 0;
    for (int queue = 1; queue < MMK_QUEUES; queue++)
        load += (double)queues->counts[queue] / (0.5 * queue);
    return load;
}

static inline void mmk_sweep_word(mmk_queues *queues, int queue, size_t word, mmk_visit_fn *visit,
                                  void *context) {
    uint64_t *bits = &queues->bits[queue * queues->words + word];
    for (uint64_t left = *bits; left; left &= left - 1) {
        uint32_t item = (uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(left);
        int next = visit(context, item);
        if (next == queue)
            continue;
        *bits ^= left & -left;
        queues->counts[queue]--;
        mmk_enqueue(queues, next, item);
    }
}

// Near queues go first, so that an item which has come nearer is not visited twice.
static inline void mmk_sweep_queues(mmk_queues *queues, const mmk_shell *shell,
                                    const mmk_tool_state *state, mmk_visit_fn *visit,
                                    void *context) {
    double travel = mmk_state_travel(shell, &queues->swept_at, state);
    queues->swept_at = *state;
    for (int queue = 0; queue < MMK_QUEUES; queue++) {
        double share = queue ? mmk_min(travel / (0.5 * queue), 1) : 1, from = queues->phases[queue];
        size_t first = (size_t)(from * (double)queues->words);
        size_t count =
            share < 1 ? (size_t)((from + share) * (double)queues->words) - first : queues->words;
        queues->phases[queue] = share < 1 ? fmod(from + share, 1) : from;
        for (size_t i = first; i < first + count && queues->counts[queue] > 0; i++) {
            size_t word = i < queues->words ? i : i - queues->words;
            if (queues->bits[queue * queues->words + word])
                mmk_sweep_word(queues, queue, word, visit, context);
        }
    }
}
