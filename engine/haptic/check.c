// The reference for temporal coherence and coarsening: every point, tested afresh.
#include "haptic/haptic.h"

static const double effort = 3e7; // points, over all the frames that are checked

// When the places run out, every other one is dropped, and half as many are taken from then on.
static void note_contact(mmk_haptic_audit *audit, size_t *stride, mmk_vec3 place) {
    if (audit->contacts++ % *stride)
        return;
    if (audit->place_count == MMK_AUDIT_PLACES) {
        audit->place_count /= 2;
        *stride *= 2;
        for (size_t i = 0; i < audit->place_count; i++)
            audit->places[i] = audit->places[2 * i];
    }
    audit->places[audit->place_count++] = place;
}

void mmk_haptic_test_all(const mmk_haptic *haptic, const mmk_haptic_frame *frame,
                         mmk_haptic_audit *audit) {
    const mmk_shell *shell = &haptic->shell;
    mmk_transform placing = mmk_transform_of(frame->state.grip, mmk_vec(0, 0, 0));
    size_t stride = 1;
    *audit = (mmk_haptic_audit){0};
    for (uint32_t first = 0; first < shell->count; first += 8) {
        float gaps[8];
        int count = (int)MMK_MIN(shell->count - first, 8);
        haptic->steps->pushes(haptic, &frame->state, first, count, gaps);
        for (int i = 0; i < count; i++) {
            if (gaps[i] >= 0)
                continue;
            mmk_vec3 place =
                mmk_transform_point(&placing, mmk_shell_place(&shell->points[first + i], 0));
            note_contact(audit, &stride, mmk_scene_point(haptic, place));
            audit->deepest = mmk_max(audit->deepest, -gaps[i]);
        }
    }
}

bool mmk_check_replay(mmk_task *task, const mmk_haptic *haptic, const mmk_replay *replay,
                      mmk_replay_check *check) {
    size_t stride = 1 + (size_t)((double)replay->count * haptic->shell.count / effort);
    *check = (mmk_replay_check){0};
    mmk_progress_span(task, 0, 1);
    for (size_t i = replay->peak % stride; i < replay->count; i += stride) {
        const mmk_haptic_frame *frame = &replay->frames[i];
        mmk_haptic_audit audit;
        mmk_haptic_test_all(haptic, frame, &audit);
        check->frames++;
        check->wrong +=
            frame->coarse ? audit.deepest >= haptic->offset : audit.contacts != frame->contacts;
        check->deepest = mmk_max(check->deepest, audit.deepest);
        if (!mmk_progress(task, (double)i / (double)replay->count))
            return false;
    }
    return true;
}
