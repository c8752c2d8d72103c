#include "import/protocol.h"
#include "import/scene.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

static void limit(int resource, rlim_t most) {
    setrlimit(resource, &(struct rlimit){most, most}); // fails only if the limit is tighter already
}

int main(int count, char **words) {
    if (count < 3) {
        fputs(IMPORT_PROGRAM " is run by meshmark, to read glTF, 3MF, Collada and FBX files.\n",
              stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    limit(RLIMIT_CPU, IMPORT_SECONDS);
    limit(RLIMIT_CORE, 0);
#if !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__ // these map terabytes
    limit(RLIMIT_DATA, strtoull(words[2], NULL, 10));
#endif
    scene flat;
    scene_begin(&flat);
    if (strcmp(words[1], "3mf") == 0)
        read_3mf(&flat);
    else
        read_with_assimp(&flat, words[1], words[3]);
    scene_finish(&flat);
}
