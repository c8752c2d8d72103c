// The body of a PLY file, as text or in either byte order.
#include "mesh/formats.h"
#include "mesh/lines.h"
#include "mesh/ply_header.h"

enum { RECORDS_A_CHUNK = 16384 };

static uint32_t shape_of(const ply_element *element) {
    return element->content == PLY_STRIPS ? MMK_STRIP : MMK_POLYGON;
}

// ---- Text: a record a line

static const char *skip_value(mmk_chunk *chunk, const char *at) {
    at = mmk_skip_blanks(at);
    return mmk_ends_word(*at) ? mmk_expected(chunk, at, "another value") : mmk_skip_word(at);
}

static const char *skip_list(mmk_chunk *chunk, const char *at) {
    int64_t count;
    at = mmk_skip_blanks(at);
    const char *end = mmk_scan_integer(at, &count);
    if (!end)
        return mmk_expected(chunk, at, "the length of a list");
    while (end && count-- > 0)
        end = skip_value(chunk, end);
    return end;
}

static inline const char *read_record(mmk_chunk *chunk, const char *at, int kind, size_t number) {
    (void)kind;
    const ply_header *header = chunk->soup->reader;
    const ply_element *element = header->elements, *end = element + header->element_count;
    for (; element < end && number >= element->count; element++)
        number -= element->count;
    if (element == end)
        return mmk_read_surplus(chunk, at);
    if (element->content == PLY_OTHER)
        return at;

    // What follows the last property that we need is not read at all.
    int needed = element->content == PLY_VERTICES ? 3 : 1;
    for (const ply_property *property = element->properties; at && needed > 0; property++) {
        needed -= property->role != PLY_UNUSED;
        if (property->role <= PLY_Z)
            at = mmk_read_coordinate(chunk, at, &chunk->soup->vertices[number].at[property->role]);
        else if (property->role == PLY_CORNERS)
            at = mmk_read_counted_face(chunk, at, shape_of(element), element->first_face + number);
        else
            at = property->count_type ? skip_list(chunk, at) : skip_value(chunk, at);
    }
    return at;
}

static void parse_chunk(mmk_chunk *chunk) {
    mmk_parse_lines(chunk, mmk_classify_record, read_record);
}

static bool read_text(mmk_soup *soup, const ply_header *header) {
    size_t lines[2], promised = 0;
    if (!mmk_split_lines(soup, header->body, mmk_count_records, lines))
        return false;
    for (int i = 0; i < header->element_count; i++)
        promised += header->elements[i].count;
    if (promised > lines[0])
        return mmk_fail_at_line(soup->task, soup->source, soup->source->end - 1,
                                "the file is cut short: its header promises %zu records, but only "
                                "%zu lines follow",
                                promised, lines[0]);
    return mmk_soup_reserve(soup, header->vertex_count, header->face_count) &&
           mmk_soup_parse(soup, parse_chunk);
}

// ---- Binary

// Reads eight bytes whatever the type, which the source's padding allows.
static inline double decode(const char *at, ply_type type, ply_encoding encoding) {
    union {
        uint64_t bits;
        float single;
        double real;
    } value;
    memcpy(&value, at, sizeof value);
    if (encoding == PLY_BIG_ENDIAN)
        value.bits = __builtin_bswap64(value.bits) >> (64 - 8 * ply_type_bytes(type));
    if (type == PLY_FLOAT32)
        return value.single;
    if (type == PLY_FLOAT64)
        return value.real;
    int unused = 64 - 8 * (int)ply_type_bytes(type);
    bool is_signed = (type - PLY_INT8) % 2 == 0;
    uint64_t high = value.bits << unused;
    return (double)(is_signed ? (int64_t)high >> unused : (int64_t)(high >> unused));
}

// The position after the property, or NULL if it does not fit before `end`.
static inline const char *skip_property(const char *at, const char *end,
                                        const ply_property *property, ply_encoding encoding) {
    double count = property->count_type ? decode(at, property->count_type, encoding) : 1;
    if (!(count >= 0 && count <= UINT32_MAX))
        return NULL;
    size_t bytes =
        ply_type_bytes(property->count_type) + (uint32_t)count * ply_type_bytes(property->type);
    return bytes <= (size_t)(end - at) ? at + bytes : NULL;
}

static inline bool decode_face(mmk_chunk *chunk, const char *at, const char *end,
                               const ply_element *element, const ply_property *list,
                               size_t number) {
    const ply_header *header = chunk->soup->reader;
    mmk_face face = {0};
    for (at += ply_type_bytes(list->count_type); at < end; at += ply_type_bytes(list->type)) {
        int64_t index = (int64_t)mmk_clamp(decode(at, list->type, header->encoding), -1e18, 1e18);
        bool restarts = element->content == PLY_STRIPS && (index == -1 || index == UINT32_MAX);
        if (!(restarts || mmk_check_corner(chunk, at, index)) ||
            !mmk_face_add(chunk, &face, (uint32_t)index))
            return false;
    }
    return mmk_face_end(chunk, face, shape_of(element), element->first_face + number);
}

// Nearly every file stores a face as a byte that says 3 and three 32-bit indices, and nothing else.
// Copies such faces for as long as they last, and returns the first that needs more care.
static const char *copy_triangles(const mmk_chunk *chunk, const ply_element *element,
                                  size_t *number) {
    const ply_header *header = chunk->soup->reader;
    const ply_property *list = element->properties;
    const char *at = chunk->begin;
    if (header->encoding != PLY_LITTLE_ENDIAN || element->content != PLY_FACES ||
        element->property_count != 1 || ply_type_bytes(list->count_type) != 1 ||
        (list->type != PLY_INT32 && list->type != PLY_UINT32))
        return at;
    mmk_triangle *first = chunk->soup->faces + element->first_face + *number, *face = first;
    size_t limit = MMK_MIN(chunk->soup->vertex_count, INT32_MAX);
    for (const char *end = chunk->end; at < end && *at == 3; at += 1 + sizeof *face, face++) {
        mmk_triangle read;
        memcpy(&read, at + 1, sizeof read);
        if (read.corner[0] >= limit || read.corner[1] >= limit || read.corner[2] >= limit)
            break;
        *face = read;
    }
    *number += (size_t)(face - first);
    return at;
}

// A chunk's `next` holds its first record and its element.
static void decode_chunk(mmk_chunk *chunk) {
    const ply_header *header = chunk->soup->reader;
    const ply_element *element = &header->elements[chunk->next[1]];
    size_t number = chunk->next[0];
    for (const char *at = copy_triangles(chunk, element, &number); at < chunk->end; number++)
        for (int i = 0; i < element->property_count; i++) {
            const ply_property *property = &element->properties[i];
            const char *after = skip_property(at, chunk->end, property, header->encoding);
            if (property->role <= PLY_Z) {
                double value = decode(at, property->type, header->encoding);
                if (!mmk_check_coordinate(chunk, at, value))
                    return;
                chunk->soup->vertices[number].at[property->role] = value;
            } else if (property->role == PLY_CORNERS &&
                       !decode_face(chunk, at, after, element, property, number)) {
                return;
            }
            at = after;
        }
}

// Whether every list of the next `count` records is as long as in the first. It nearly always is,
// and checking that is much quicker than walking from record to record.
static bool records_are_alike(const char *first, size_t stride, size_t count, const char *end,
                              const ply_element *element, ply_encoding encoding) {
    if (stride * count > (size_t)(end - first))
        return false;
    uint64_t differences = 0;
    for (int i = 0; i < element->property_count; i++) {
        const ply_property *property = &element->properties[i];
        for (size_t byte = 0; byte < ply_type_bytes(property->count_type); byte++)
            for (size_t record = 1; record < count; record++)
                differences |= (uint8_t)(first[record * stride + byte] ^ first[byte]);
        first = skip_property(first, end, property, encoding);
    }
    return differences == 0;
}

static const char *skip_records(const char *at, size_t count, const char *end,
                                const ply_element *element, ply_encoding encoding) {
    const char *first = at;
    for (size_t record = 0; record < count && at; record++) {
        for (int i = 0; i < element->property_count && at; i++)
            at = skip_property(at, end, &element->properties[i], encoding);
        if (record == 0 && at &&
            records_are_alike(first, (size_t)(at - first), count, end, element, encoding))
            return first + count * (size_t)(at - first);
    }
    return at;
}

static bool find_chunks(mmk_soup *soup, const ply_header *header) {
    const mmk_source *source = soup->source;
    const char *at = header->body;
    mmk_chunk *chunk = soup->chunks;
    for (int e = 0; e < header->element_count; e++) {
        const ply_element *element = &header->elements[e];
        for (size_t first = 0; first < element->count; first += RECORDS_A_CHUNK, chunk++) {
            size_t count = MMK_MIN(element->count - first, RECORDS_A_CHUNK);
            chunk->next[0] = first;
            chunk->next[1] = (size_t)e;
            chunk->begin = at;
            chunk->end = at = skip_records(at, count, source->end, element, header->encoding);
            if (!at)
                return mmk_fail(soup->task, MMK_BAD_INPUT,
                                "%s, offset %zu: the file is cut short: its header promises %zu "
                                "of %s",
                                source->name, mmk_source_size(source), element->count,
                                mmk_quote_word(element->line).text);
        }
    }
    return true;
}

static bool read_binary(mmk_soup *soup, const ply_header *header) {
    size_t chunk_count = 0;
    for (int e = 0; e < header->element_count; e++)
        chunk_count += mmk_ceil_div(header->elements[e].count, RECORDS_A_CHUNK);
    return mmk_soup_make_chunks(soup, chunk_count) && find_chunks(soup, header) &&
           mmk_soup_reserve(soup, header->vertex_count, header->face_count) &&
           mmk_soup_parse(soup, decode_chunk);
}

static bool read_ply(mmk_soup *soup) {
    ply_header *header = soup->reader = mmk_alloc_zeroed(soup->task, 1, sizeof *header);
    bool done = header && mmk_read_ply_header(soup->task, soup->source, header) &&
                (header->encoding == PLY_TEXT ? read_text : read_binary)(soup, header);
    mmk_free(header);
    return done;
}

static bool recognizes(const mmk_source *source) {
    const char *after = mmk_scan_keyword(mmk_first_content(source), "ply");
    return after && *mmk_skip_blanks(after) == '\n';
}

const mmk_format mmk_format_ply = {"ply", ".ply", 1, recognizes, read_ply};
