// Named parts: from the marks that a reader left, to runs of triangles.
#include "core/text.h"
#include "mesh/soup.h"

// The names follow the parts in one block.
static mmk_mesh_part *allocate_parts(mmk_task *task, size_t count, size_t name_bytes,
                                     char **names) {
    mmk_mesh_part *parts = mmk_alloc(task, 1, count * sizeof *parts + name_bytes);
    *names = parts ? (char *)(parts + count) : NULL;
    return parts;
}

bool mmk_chunk_mark(mmk_chunk *chunk, const char *name, bool is_group, size_t face) {
    mmk_mark *mark = mmk_array_push(chunk->soup->task, &chunk->marks, 1, sizeof *mark);
    if (!mark)
        return false;
    name = mmk_skip_blanks(name);
    const char *end = mmk_next_line(name) - 1;
    while (end > name && mmk_is_blank(end[-1]))
        end--;
    *mark = (mmk_mark){name, (size_t)(end - name), face, is_group};
    return true;
}

#define FOR_EACH_MARK(mark, soup)                                                                  \
    for (const mmk_chunk *chunk = (soup)->chunks; chunk < (soup)->chunks + (soup)->chunk_count;    \
         chunk++)                                                                                  \
        for (size_t i = 0;                                                                         \
             i < chunk->marks.count && ((mark) = (mmk_mark *)chunk->marks.items + i); i++)

bool mmk_soup_name_parts(mmk_soup *soup) {
    size_t counts[2] = {0}, name_bytes = 0;
    const mmk_mark *mark;
    FOR_EACH_MARK (mark, soup) {
        counts[mark->is_group]++;
        name_bytes += mark->length + 1;
    }
    if (name_bytes == 0)
        return true;
    // Where there are several objects, their groups are only materials or patches.
    bool by_group = counts[false] < 2 && counts[true] > 0;
    char *names;
    soup->parts = allocate_parts(soup->task, counts[by_group], name_bytes, &names);
    if (!soup->parts)
        return false;
    FOR_EACH_MARK (mark, soup) {
        if (mark->is_group != by_group)
            continue;
        soup->parts[soup->part_count++] = (mmk_mesh_part){names, mark->face};
        names = mempcpy(names, mark->name, mark->length);
        *names++ = '\0';
    }
    return true;
}

size_t mmk_close_parts(mmk_mesh_part *parts, size_t count, size_t triangle_count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        parts[i].count = (i + 1 < count ? parts[i + 1].first : triangle_count) - parts[i].first;
        if (parts[i].count > 0 && *parts[i].name)
            parts[kept++] = parts[i];
    }
    return kept;
}

bool mmk_mesh_name_parts(mmk_task *task, mmk_mesh *mesh, const mmk_mesh_part *parts, size_t count) {
    size_t name_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].first > (i + 1 < count ? parts[i + 1].first : mesh->triangle_count))
            return mmk_fail(task, MMK_BAD_INPUT, "the part \"%s\" is out of order", parts[i].name);
        name_bytes += strlen(parts[i].name) + 1;
    }
    char *names;
    mmk_mesh_part *copy = allocate_parts(task, count, name_bytes, &names);
    if (!copy)
        return false;
    for (size_t i = 0; i < count; i++) {
        copy[i] = (mmk_mesh_part){names, parts[i].first};
        names = stpcpy(names, parts[i].name) + 1;
    }
    mmk_free(mesh->parts);
    mesh->parts = copy;
    mesh->part_count = mmk_close_parts(copy, count, mesh->triangle_count);
    return true;
}

const char *mmk_mesh_part_name(const mmk_mesh *mesh, size_t triangle) {
    for (size_t low = 0, high = mesh->part_count; low < high;) {
        size_t middle = (low + high) / 2;
        const mmk_mesh_part *part = &mesh->parts[middle];
        if (triangle < part->first)
            high = middle;
        else if (triangle >= part->first + part->count)
            low = middle + 1;
        else
            return part->name;
    }
    return NULL;
}
