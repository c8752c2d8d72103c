// OpenVDB's narrow-band level set, on meshmark's lattice. Usage: MESH.obj RESOLUTION BAND
#include <openvdb/openvdb.h>
#include <openvdb/tools/MeshToVolume.h>

#include <chrono>
#include <cstdio>

int main(int, char **words) {
    std::vector<openvdb::Vec3s> points;
    std::vector<openvdb::Vec3I> triangles;
    FILE *file = fopen(words[1], "r");
    float x, y, z;
    unsigned a, b, c;
    while (fscanf(file, " v %f %f %f", &x, &y, &z) == 3)
        points.emplace_back(x, y, z);
    while (fscanf(file, " f %u %u %u", &a, &b, &c) == 3)
        triangles.emplace_back(a - 1, b - 1, c - 1);
    openvdb::BBoxd box;
    for (const auto &triangle : triangles)
        for (int i = 0; i < 3; i++)
            box.expand(points[triangle[i]]);

    openvdb::initialize();
    double size = box.extents()[box.maxExtent()] / atoi(words[2]);
    auto transform = openvdb::math::Transform::createLinearTransform(size);
    transform->postTranslate(box.min() + size / 2);
    printf("{\"context\": {}, \"benchmarks\": [");
    for (int repeat = 0; repeat < 2; repeat++) {
        auto start = std::chrono::steady_clock::now();
        auto grid = openvdb::tools::meshToLevelSet<openvdb::FloatGrid>(*transform, points,
                                                                       triangles, atof(words[3]));
        std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
        printf("%s{\"name\": \"band\", \"run_name\": \"band\", \"run_type\": \"iteration\", "
               "\"real_time\": %g, \"time_unit\": \"s\"}",
               repeat ? ", " : "", time.count());
    }
    puts("]}");
}
