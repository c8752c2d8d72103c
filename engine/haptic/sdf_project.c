// The nearest point of a polyhedron, by the dual method of Goldfarb and Idnani ("A numerically
// stable dual method for solving strictly convex quadratic programs", 1983).
//
// The unknowns are the twist and, seventh, a depth to which all contacts may sink. Contact thus
// stores energy by its deepest point alone: it is as stiff with a million points as with one, and
// there is always an answer.
#include "haptic/sdf.h"

enum { UNKNOWNS = 7, MOST_ROUNDS = 48 };

typedef struct vector {
    double at[UNKNOWNS];
} vector;

typedef struct projection {
    vector point;
    vector normals[UNKNOWNS]; // of the limits that it rests on
    double forces[UNKNOWNS];
    int count;
} projection;

static double dot(const vector *a, const vector *b) {
    double sum = 0;
    for (int i = 0; i < UNKNOWNS; i++)
        sum += a->at[i] * b->at[i];
    return sum;
}

static void add_scaled(vector *to, const vector *from, double factor) {
    for (int i = 0; i < UNKNOWNS; i++)
        to->at[i] += factor * from->at[i];
}

// Writes `normal` as a weighted sum of those in use, and returns what is left over (Gram-Schmidt).
static vector split_normal(const projection *job, const vector *normal, double weights[UNKNOWNS]) {
    vector basis[UNKNOWNS + 1];
    double parts[UNKNOWNS + 1][UNKNOWNS], squares[UNKNOWNS + 1];
    for (int i = 0; i <= job->count; i++) {
        basis[i] = i < job->count ? job->normals[i] : *normal;
        for (int k = 0; k < i; k++) {
            parts[i][k] = dot(&basis[i], &basis[k]) / squares[k];
            add_scaled(&basis[i], &basis[k], -parts[i][k]);
        }
        squares[i] = dot(&basis[i], &basis[i]);
    }
    for (int k = job->count; k-- > 0;) {
        weights[k] = parts[job->count][k];
        for (int i = k + 1; i < job->count; i++)
            weights[k] -= parts[i][k] * weights[i];
    }
    return basis[job->count];
}

// Pushes along the normal until the shortfall is made up, letting go of limits that would pull.
static bool meet_limit(projection *job, const vector *normal, double shortfall) {
    for (double force = 0;;) {
        double weights[UNKNOWNS] = {0};
        vector way = split_normal(job, normal, weights);
        double gain = dot(&way, &way);
        double push = gain > 1e-14 && job->count < UNKNOWNS ? shortfall / gain : INFINITY;
        int released = -1;
        for (int i = 0; i < job->count; i++)
            if (weights[i] > 0 && job->forces[i] / weights[i] < push)
                push = job->forces[i] / weights[i], released = i;
        if (isinf(push))
            return false;
        add_scaled(&job->point, &way, push);
        for (int i = 0; i < job->count; i++)
            job->forces[i] -= push * weights[i];
        force += push;
        shortfall -= push * gain;
        if (released < 0) {
            job->normals[job->count] = *normal;
            job->forces[job->count++] = force;
            return true;
        }
        job->normals[released] = job->normals[--job->count];
        job->forces[released] = job->forces[job->count];
    }
}

bool mmk_project_twist(const mmk_sdf *sdf, double stiffness, mmk_twist *goal) {
    projection job = {{{goal->shift.x, goal->shift.y, goal->shift.z, goal->turn.x, goal->turn.y,
                        goal->turn.z, 0}}};
    const double *x = job.point.at, give = 1 / sqrt(stiffness);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        float twist[6], gap;
        double size = 0;
        for (int k = 0; k < 6; k++)
            twist[k] = (float)x[k], size += fabs(x[k]);
        size_t worst = sdf->worst(&sdf->limits, twist, &gap);
        double shortfall = -(gap + give * x[6]);
        vector normal = {.at[6] = give};
        for (int k = 0; k < 6; k++)
            normal.at[k] = sdf->limits.slopes[k][worst];
        if (shortfall < 2e-5 + 1e-6 * size || !meet_limit(&job, &normal, shortfall))
            break;
    }
    *goal = (mmk_twist){mmk_vec(x[0], x[1], x[2]), mmk_vec(x[3], x[4], x[5])};
    return job.count > 0;
}
