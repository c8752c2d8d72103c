// Chipmunk's 600 steps of a scene, with its usual ten iterations and no sleeping.
// Usage: SCENE POSES REPEATS. A line of SCENE is: static x y angle count x0 y0 x1 y1 ...
#include <chipmunk/chipmunk.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { MOST_BODIES = 20000 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static cpBody *read_body(cpSpace *space, FILE *file) {
    int is_static, count;
    double angle;
    cpVect position, corners[8];
    if (fscanf(file, "%d %lf %lf %lf %d", &is_static, &position.x, &position.y, &angle, &count) !=
        5)
        return NULL;
    for (int i = 0; i < count; i++)
        if (i == 8 || fscanf(file, "%lf %lf", &corners[i].x, &corners[i].y) != 2)
            return NULL;
    cpBody *body = cpSpaceAddBody(space, is_static ? cpBodyNewStatic() : cpBodyNew(0, 0));
    cpBodySetAngle(body, angle);
    cpBodySetPosition(body, position);
    cpShape *shape = cpPolyShapeNew(body, count, corners, cpTransformIdentity, 0);
    cpShapeSetFriction(shape, sqrt(0.5)); // Chipmunk multiplies the two
    cpSpaceAddShape(space, shape);
    if (!is_static)
        cpShapeSetDensity(shape, 1);
    return body;
}

static double simulate(FILE *scene, FILE *poses) {
    static cpBody *bodies[MOST_BODIES];
    int count = 0;
    cpSpace *space = cpSpaceNew();
    cpSpaceSetGravity(space, cpv(0, -10));
    cpSpaceSetCollisionSlop(space, 0.005); // its default suits pixels
    while (count < MOST_BODIES && (bodies[count] = read_body(space, scene)))
        count++;
    double start = now();
    for (int step = 0; step < 600; step++)
        cpSpaceStep(space, 1.0 / 60);
    double seconds = now() - start;
    for (int i = 0; i < count; i++) {
        cpVect at = cpBodyGetPosition(bodies[i]);
        fprintf(poses, "%.17g %.17g %.17g\n", at.x, at.y, cpBodyGetAngle(bodies[i]));
    }
    return seconds;
}

int main(int count, char **words) {
    // Chipmunk greets on the standard output.
    FILE *out = fdopen(dup(STDOUT_FILENO), "w");
    if (!out || !freopen("/dev/null", "w", stdout))
        exit(1);
    fprintf(out, "{\"context\": {}, \"benchmarks\": [");
    for (int i = 0; count == 4 && i < atoi(words[3]); i++) {
        FILE *scene = fopen(words[1], "r"), *poses = fopen(words[2], "w");
        if (!scene || !poses)
            exit(1);
        fprintf(out,
                "%s{\"name\": \"pile\", \"run_name\": \"pile\", \"run_type\": \"iteration\", "
                "\"real_time\": %g, \"time_unit\": \"s\"}",
                i ? ", " : "", simulate(scene, poses));
        fclose(scene);
        fclose(poses);
    }
    fputs("]}\n", out);
    return fclose(out);
}
