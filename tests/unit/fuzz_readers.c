// Seeded mutations of good files. Each must give a sound mesh or a clear error, in little memory;
// the sanitizers see to the rest.
#include "support/fixtures.h"
#include "support/mesh_files.h"

#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 4000, ROOM = 8192 };

static size_t mutate(char *bytes, size_t size, uint64_t *seed) {
    static const char *const words[] = {"\n",
                                        " ",
                                        "-",
                                        "/",
                                        "\\\n",
                                        "#",
                                        "nan",
                                        "1e999",
                                        "-1",
                                        "2000000000",
                                        "4294967295",
                                        "999999999999999999",
                                        "\xff\xff\xff\x7f",
                                        "list ",
                                        "double",
                                        "element face 3\n",
                                        "element tristrips 2\n",
                                        "property uchar w\n",
                                        "endloop\n",
                                        "solid a\n",
                                        "f 1 2 3 4 5 6 7\n",
                                        "g \n",
                                        "BINARY\n",
                                        "\r"};
    size_t at = random_bits(seed) % size, length = 1 + random_bits(seed) % 24;
    const char *word = words[random_bits(seed) % MMK_COUNT(words)];
    switch (random_bits(seed) % 6) {
    case 0:
        bytes[at] = (char)random_bits(seed);
        return size;
    case 1:
        bytes[at] = (char)('0' + random_bits(seed) % 10);
        return size;
    case 2:
        return at + 1;
    case 3:
        length = MMK_MIN(length, size - at - 1);
        memmove(bytes + at, bytes + at + length, size - at - length);
        return size - length;
    case 4:
        memmove(bytes + at + strlen(word), bytes + at, size - at);
        size += strlen(word);
        // fall through
    default:
        for (; *word && at < size; word++)
            bytes[at++] = *word;
        return size;
    }
}

static void assert_sound(const mmk_mesh *mesh) {
    assert_true(mesh->triangle_count > 0);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        assert_true(mesh->triangles[i / 3].corner[i % 3] < mesh->vertex_count);
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++)
        assert_true(fabs(mesh->vertices[i / 3].at[i % 3]) <= MMK_MAX_COORDINATE);
    for (size_t i = 0; i < mesh->part_count; i++)
        assert_true(mesh->parts[i].first + mesh->parts[i].count <= mesh->triangle_count);
}

static void mutated_files_are_read_or_refused(void **state) {
    const mmk_mesh *cube = mmk_mesh_sample(*state, "cube");
    mmk_task_options options = {.threads = 1, .budget = mmk_budget_create(1 << 20)};
    uint64_t seed = 8;
    for (dialect form = 0; form < DIALECT_COUNT; form++) {
        mesh_file file = write_mesh(cube, form);
        int read = 0;
        for (int round = 0; round < ROUNDS; round++) {
            char bytes[ROOM];
            size_t size = file.size;
            memcpy(bytes, file.bytes, size);
            for (int i = 0; i <= round % 4; i++)
                size = mutate(bytes, size, &seed);
            mmk_task *task = mmk_task_create(&options);
            const mmk_mesh *mesh = load_bytes(task, file.name, bytes, size);
            assert_int_equal(mmk_task_status(task), mesh ? MMK_OK : MMK_BAD_INPUT);
            if (mesh)
                assert_sound(mesh);
            else
                assert_non_null(strstr(mmk_task_error(task), file.name));
            read += mesh != NULL;
            mmk_task_destroy(task);
        }
        assert_in_range(read, 1, ROUNDS - 1);
        free(file.bytes);
    }
    mmk_budget_destroy(options.budget);
}

int main(void) {
    const struct CMUnitTest tests[] = {task_test(mutated_files_are_read_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
