#include "support/mesh_files.h"

#include <stdio.h>
#include <string.h>

static void put_word(FILE *out, uint32_t word, bool big) {
    word = big ? __builtin_bswap32(word) : word;
    fwrite(&word, 4, 1, out);
}

static void put_point(FILE *out, dialect form, const char *prefix, mmk_vec3 point) {
    fputs(form < STL_BINARY ? prefix : "", out);
    for (int axis = 0; axis < 3; axis++) {
        float value = (float)point.at[axis];
        uint32_t word;
        memcpy(&word, &value, 4);
        if (form < STL_BINARY)
            fprintf(out, "%.17g%c", value, axis < 2 ? ' ' : '\n');
        else
            put_word(out, word, form >= PLY_BIG);
    }
}

static void write_stl(FILE *out, const mmk_mesh *mesh, dialect form) {
    bool text = form == STL_TEXT;
    fprintf(out, text ? "%s\n" : "%-80s", "solid part");
    if (!text)
        put_word(out, (uint32_t)mesh->triangle_count, false);
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        put_point(out, form, "facet normal ", mmk_vec(0, 0, 0));
        fputs(text ? "outer loop\n" : "", out);
        for (int i = 0; i < 3; i++)
            put_point(out, form, "  vertex ", mesh->vertices[mesh->triangles[t].corner[i]]);
        fwrite(text ? "endloop\nendfacet\n" : "\0", 1, text ? 17 : 2, out);
    }
    fputs(text ? "endsolid part\n" : "", out);
}

static void write_header(FILE *out, const mmk_mesh *mesh, dialect form) {
    if (form == OFF_TEXT) {
        fprintf(out, "OFF\n%zu %zu 0\n", mesh->vertex_count, mesh->triangle_count);
    } else if (form == OFF_BINARY) {
        fputs("OFF BINARY\n", out);
        put_word(out, (uint32_t)mesh->vertex_count, true);
        put_word(out, (uint32_t)mesh->triangle_count, true);
        put_word(out, 0, true);
    } else if (form != OBJ_TEXT) {
        fprintf(out,
                "ply\nformat %s 1.0\nelement vertex %zu\nproperty float x\nproperty float y\n"
                "property float z\nelement face %zu\nproperty list %s int vertex_indices\n"
                "end_header\n",
                form == PLY_LITTLE ? "binary_little_endian"
                : form == PLY_BIG  ? "binary_big_endian"
                                   : "ascii",
                mesh->vertex_count, mesh->triangle_count, form == PLY_LITTLE ? "uchar" : "int");
    }
}

static void write_indexed(FILE *out, const mmk_mesh *mesh, dialect form) {
    write_header(out, mesh, form);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        put_point(out, form, form == OBJ_TEXT ? "v " : "", mesh->vertices[v]);
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *c = mesh->triangles[t].corner, words[] = {3, c[0], c[1], c[2], 0};
        if (form == OBJ_TEXT && t % 2)
            fprintf(out, "f %u %u %u\n", c[0] + 1, c[1] + 1, c[2] + 1);
        else if (form == OBJ_TEXT)
            fprintf(out, "f %u %u/1 %ld//1\n", c[0] + 1, c[1] + 1,
                    (long)c[2] - (long)mesh->vertex_count);
        else if (form < STL_BINARY)
            fprintf(out, "3 %u %u %u\n", c[0], c[1], c[2]);
        else if (form == PLY_LITTLE)
            fputc(3, out);
        for (int i = form == PLY_LITTLE; form > STL_BINARY && i < 4 + (form == OFF_BINARY); i++)
            put_word(out, words[i], form >= PLY_BIG);
    }
}

mesh_file write_mesh(const mmk_mesh *mesh, dialect form) {
    static const char *const names[] = {"a.obj", "a.stl", "a.ply", "a.off",
                                        "b.stl", "b.ply", "c.ply", "b.off"};
    mesh_file file = {names[form]};
    FILE *out = open_memstream(&file.bytes, &file.size);
    (form == STL_TEXT || form == STL_BINARY ? write_stl : write_indexed)(out, mesh, form);
    fclose(out);
    return file;
}
