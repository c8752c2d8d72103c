// A sheet that shares an edge with a closed shell, such as a fin or a floor, must not open it.
// Peeling away each triangle that is alone on an edge, again and again, leaves what is closed.
#include "collide/body.h"
#include "mesh/edges.h"

typedef struct side_facts {
    uint32_t edge;       // the last side of its ring, which keeps the two fields below
    uint32_t count, sum; // of the edge's sides that are not peeled; the sum of one is that one
} side_facts;

typedef struct peeling {
    side_facts *sides;
    bool *peeled;      // of each triangle
    uint32_t *waiting; // peeled, but still counted on their edges
    size_t waiting_count;
} peeling;

static bool may_have_fins(const uint32_t *links, uint32_t side_count) {
    bool open = false, tangled = false;
    for (uint32_t side = 0; side < side_count; side++) {
        open |= links[side] == side;
        tangled |= links[side] != MMK_NO_SIDE && links[links[side]] != side;
    }
    return open && tangled;
}

static void peel_if_alone(peeling *job, const side_facts *edge) {
    uint32_t triangle = edge->sum / 3;
    if (edge->count == 1 && !job->peeled[triangle]) {
        job->peeled[triangle] = true;
        job->waiting[job->waiting_count++] = triangle;
    }
}

static void peel(peeling *job, const uint32_t *links, uint32_t side_count) {
    for (uint32_t last = 0; last < side_count; last++) {
        if (!mmk_side_ends_ring(links, last))
            continue;
        side_facts *edge = &job->sides[last];
        uint32_t side = last;
        do {
            side = links[side];
            job->sides[side].edge = last;
            edge->count++, edge->sum += side;
        } while (side != last);
        peel_if_alone(job, edge);
    }
    while (job->waiting_count > 0) {
        uint32_t triangle = job->waiting[--job->waiting_count];
        for (uint32_t side = 3 * triangle; side < 3 * triangle + 3; side++) {
            side_facts *edge = &job->sides[job->sides[side].edge];
            edge->count--, edge->sum -= side;
            peel_if_alone(job, edge);
        }
    }
}

// Makes one ring of the peeled sides and one of the others, each still rising.
static void split_ring(const bool *peeled, uint32_t *links, uint32_t last) {
    uint32_t tails[2] = {MMK_NO_SIDE, MMK_NO_SIDE}, side, next = links[last];
    do {
        side = next;
        next = links[side];
        uint32_t *tail = &tails[peeled[side / 3]];
        links[side] = *tail == MMK_NO_SIDE ? side : links[*tail];
        if (*tail != MMK_NO_SIDE)
            links[*tail] = side;
        *tail = side;
    } while (side != last);
}

bool mmk_unlink_fins(mmk_task *task, uint32_t *links, size_t triangle_count) {
    uint32_t side_count = 3 * (uint32_t)triangle_count;
    if (!may_have_fins(links, side_count))
        return true;
    peeling job = {mmk_alloc_zeroed(task, side_count, sizeof *job.sides),
                   mmk_alloc_zeroed(task, triangle_count, sizeof *job.peeled),
                   mmk_alloc(task, triangle_count, sizeof *job.waiting)};
    if (!job.sides || !job.peeled || !job.waiting)
        return false;
    peel(&job, links, side_count);
    // Splitting changes no link beyond the ring's last side.
    for (uint32_t side = 0; side < side_count; side++)
        if (mmk_side_ends_ring(links, side))
            split_ring(job.peeled, links, side);
    mmk_free(job.sides);
    mmk_free(job.peeled);
    mmk_free(job.waiting);
    return true;
}
