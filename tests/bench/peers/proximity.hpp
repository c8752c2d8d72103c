// What adapters of proximity libraries share: their inputs, and timing them.
//
// Usage: adapter STATIC.obj MOVING.obj [NAME POSES ANSWERS]...
// A NAME starts with "distance" or "intersect"; POSES has lines of x y z qx qy qz qw.
#pragma once

#include <array>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <functional>
#include <vector>

using Pose = std::array<double, 7>;

struct Mesh {
    std::vector<std::array<double, 3>> vertices;
    std::vector<std::array<int, 3>> triangles;

    explicit Mesh(const char *path) {
        FILE *file = fopen(path, "r");
        double x, y, z;
        for (char kind; fscanf(file, " %c %lf %lf %lf", &kind, &x, &y, &z) == 4;)
            if (kind == 'v')
                vertices.push_back({x, y, z});
            else
                triangles.push_back({int(x) - 1, int(y) - 1, int(z) - 1});
        fclose(file);
    }
};

// Repeats the work while that is quick, and prints a row of Google Benchmark JSON for each time.
inline void timeRows(const char *name, const std::function<void()> &work, bool first = false) {
    double total = 0;
    for (int repeat = 0; repeat < 5 && total < 0.5; repeat++) {
        auto start = std::chrono::steady_clock::now();
        work();
        std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
        total += took.count();
        printf("%s{\"run_name\": \"%s\", \"real_time\": %g, \"time_unit\": \"s\"}",
               first && repeat == 0 ? "{\"benchmarks\": [" : ",\n", name, took.count());
    }
}

// `Peer` has build(fixed, moving), distance(pose) and intersects(pose).
template <class Peer> int measure(int count, char **words) {
    Peer peer;
    Mesh fixed(words[1]), moving(words[2]);
    timeRows(
        "build", [&] { peer.build(fixed, moving); }, true);
    for (int i = 3; i + 2 < count; i += 3) {
        std::vector<Pose> poses;
        FILE *file = fopen(words[i + 1], "r");
        for (Pose p; fscanf(file, "%lf %lf %lf %lf %lf %lf %lf", &p[0], &p[1], &p[2], &p[3], &p[4],
                            &p[5], &p[6]) == 7;)
            poses.push_back(p);
        fclose(file);
        std::vector<double> answers(poses.size());
        bool measures = strncmp(words[i], "distance", 8) == 0;
        timeRows(words[i], [&] {
            for (size_t k = 0; k < poses.size(); k++)
                answers[k] = measures ? peer.distance(poses[k]) : !peer.intersects(poses[k]);
        });
        file = fopen(words[i + 2], "w");
        for (double answer : answers)
            fprintf(file, "%.17g\n", answer);
        fclose(file);
    }
    puts("]}");
    return 0;
}
