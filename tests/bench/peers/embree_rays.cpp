// Embree 4 on all cores: embree_rays MESH.obj RAYS.npy [WIDTH]. With a width, the rays are a
// camera's, row by row. Tries every builder and packet size, and gives a row for each repeat.
#include <embree4/rtcore.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

static std::vector<float> vertices, rays, depths;
static std::vector<unsigned> corners, primitives;
static size_t width;

static double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

static void read_inputs(const char *mesh, const char *npy) {
    FILE *file = fopen(mesh, "r");
    for (char line[256]; fgets(line, sizeof line, file);) {
        char *at = line + 1;
        for (int i = 0; i < 3; i++)
            if (*line == 'v')
                vertices.push_back(strtof(at, &at));
            else
                corners.push_back(strtoul(at, &at, 10) - 1);
    }
    vertices.resize(vertices.size() + 3); // Embree reads past the last
    fclose(file);
    file = fopen(npy, "rb");
    fseek(file, 128, SEEK_SET);
    for (float ray[6]; fread(ray, sizeof ray, 1, file) == 1;)
        rays.insert(rays.end(), ray, ray + 6);
    fclose(file);
    depths.resize(rays.size() / 6);
    primitives.resize(depths.size());
}

static RTCScene build(RTCDevice device, RTCBuildQuality quality) {
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneBuildQuality(scene, quality);
    RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetGeometryBuildQuality(mesh, quality);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, vertices.data(),
                               0, 12, vertices.size() / 3 - 1);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, corners.data(), 0,
                               12, corners.size() / 3);
    rtcCommitGeometry(mesh);
    rtcAttachGeometry(scene, mesh);
    rtcReleaseGeometry(mesh);
    rtcCommitScene(scene);
    return scene;
}

// Sixteen rays, as packets of N: a square of pixels, or the next in the list.
template <int N> static void trace_group(RTCScene scene, size_t group) {
    RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.flags = width ? RTC_RAY_QUERY_FLAG_COHERENT : RTC_RAY_QUERY_FLAG_INCOHERENT;
    arguments.feature_mask = RTC_FEATURE_FLAG_TRIANGLE;
    size_t corner = width ? group / (width / 4) * 4 * width + group % (width / 4) * 4 : 16 * group;
    for (int first = 0; first < 16; first += N) {
        alignas(64) RTCRayHitNt<N> packet;
        alignas(64) int valid[N];
        auto index = [&](int i) {
            return corner + (first + i) / 4 * (width ? width : 4) + (first + i) % 4;
        };
        for (int i = 0; i < N; i++) {
            const float *from = &rays[6 * index(i)];
            auto &ray = packet.ray;
            ray.org_x[i] = from[0], ray.org_y[i] = from[1], ray.org_z[i] = from[2];
            ray.dir_x[i] = from[3], ray.dir_y[i] = from[4], ray.dir_z[i] = from[5];
            ray.tnear[i] = ray.time[i] = 0, ray.tfar[i] = INFINITY, ray.flags[i] = 0;
            ray.mask[i] = packet.hit.geomID[i] = packet.hit.primID[i] = valid[i] = -1;
        }
        if (N == 1)
            rtcIntersect1(scene, (RTCRayHit *)&packet, &arguments);
        else if (N == 8)
            rtcIntersect8(valid, scene, (RTCRayHit8 *)&packet, &arguments);
        else
            rtcIntersect16(valid, scene, (RTCRayHit16 *)&packet, &arguments);
        for (int i = 0; i < N; i++) {
            depths[index(i)] = packet.ray.tfar[i];
            primitives[index(i)] = packet.hit.primID[i];
        }
    }
}

static void trace(RTCScene scene, void (*trace_one)(RTCScene, size_t)) {
    std::atomic<size_t> next(0);
    auto work = [&] {
        for (size_t first; (first = next.fetch_add(128)) < depths.size() / 16;)
            for (size_t group = first; group < std::min(first + 128, depths.size() / 16); group++)
                trace_one(scene, group);
    };
    std::vector<std::thread> helpers;
    for (unsigned i = 1; i < std::thread::hardware_concurrency(); i++)
        helpers.emplace_back(work);
    work();
    for (auto &helper : helpers)
        helper.join();
}

int main(int count, char **words) {
    read_inputs(words[1], words[2]);
    width = count > 3 ? atoi(words[3]) : 0;
    RTCDevice device = rtcNewDevice("hugepages=1");
    const char *qualities[] = {"low", "medium", "high"}, *separator = "";
    const int sizes[] = {1, 8, 16};
    void (*const tracers[])(RTCScene, size_t) = {trace_group<1>, trace_group<8>, trace_group<16>};
    printf("{\"benchmarks\": [");
    // Everything is tried once, and then the best a few times more.
    double least = INFINITY;
    for (int round = 0, best = 0; round < 13; round++) {
        int choice = round < 9 ? round : best;
        if (round >= 6 && round < 9 && best < 3)
            continue; // if the medium tree did not pay, the best will not
        double start = now();
        RTCScene scene = build(device, RTCBuildQuality(choice / 3));
        double built = now();
        trace(scene, tracers[choice % 3]);
        double seconds = now() - start;
        if (seconds < least)
            least = seconds, best = choice;
        printf("%s{\"run_name\": \"embree\", \"real_time\": %g, \"time_unit\": \"s\", \"build_s\": "
               "%g, "
               "\"setting\": \"%s, %d\", \"hits\": %zd}",
               separator, seconds, built - start, qualities[choice / 3], sizes[choice % 3],
               std::count_if(depths.begin(), depths.end(), [](float t) { return t < INFINITY; }));
        separator = ",";
        rtcReleaseScene(scene);
    }
    puts("]}");
}
