// Assimp's import, with identical vertices joined. Usage: MESH
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <stdio.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int count, char **words) {
    printf("{\"context\": {}, \"benchmarks\": [");
    for (int i = 0; count == 2 && i < 3; i++) {
        double start = now();
        const struct aiScene *scene = aiImportFile(words[1], aiProcess_JoinIdenticalVertices);
        if (!scene)
            return 1;
        printf("%s{\"name\": \"load\", \"run_name\": \"load\", \"run_type\": \"iteration\", "
               "\"real_time\": %g, \"time_unit\": \"s\"}",
               i ? ", " : "", now() - start);
        aiReleaseImport(scene);
    }
    puts("]}");
    return 0;
}
