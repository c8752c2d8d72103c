#include "history/chart.h"

#include "base/json.h"
#include "base/text.h"
#include "history/svg.h"

#include <string.h>

enum { WIDTH = 760, HEIGHT = 300, LEFT = 72, RIGHT = 740, TOP = 62, BOTTOM = 248 };
enum { MOST_LABELS = 7 };

static void sample_range(const cJSON *point, double *least, double *greatest) {
    *least = *greatest = json_number(point, "median_s");
    const cJSON *sample;
    cJSON_ArrayForEach (sample, json_get(point, "samples_s")) {
        *least = fmin(*least, sample->valuedouble);
        *greatest = fmax(*greatest, sample->valuedouble);
    }
}

// Cut at a character's boundary.
static phrase shortened(const char *text, size_t bytes) {
    if (strlen(text) <= bytes)
        return phrase_of("%s", text);
    while (bytes > 0 && (text[bytes] & 0xc0) == 0x80)
        bytes--;
    return phrase_of("%.*s…", (int)bytes, text);
}

static phrase point_name(const cJSON *point, size_t bytes) {
    if (json_text(point, "label"))
        return shortened(json_text(point, "label"), bytes);
    if (json_text(point, "job"))
        return phrase_of("job %s", json_text(point, "job"));
    return phrase_of("%.10s", json_text(point, "time"));
}

static svg_scale draw_time_axis(FILE *out, const cJSON *points) {
    // One slow repeat must not flatten all the medians.
    double top_median = 0, top_sample = 0, least, greatest;
    const cJSON *point;
    cJSON_ArrayForEach (point, points) {
        sample_range(point, &least, &greatest);
        top_median = fmax(top_median, json_number(point, "median_s"));
        top_sample = fmax(top_sample, greatest);
    }
    svg_scale scale = svg_round_scale(1.05 * fmin(top_sample, 2 * top_median), 5, BOTTOM, TOP);
    double unit = scale.high >= 1 ? 1 : scale.high >= 1e-3 ? 1e-3 : 1e-6;
    for (int tick = 0; tick <= lround(scale.high / scale.step); tick++) {
        double y = svg_place(&scale, tick * scale.step);
        svg_line(out, LEFT, y, RIGHT, y, "rule");
        svg_text(out, LEFT - 8, y + 4, "note", "end",
                 phrase_of("%g %s", tick * scale.step / unit,
                           unit == 1      ? "s"
                           : unit == 1e-3 ? "ms"
                                          : "µs")
                     .text);
    }
    return scale;
}

static void draw_point(FILE *out, const cJSON *point, double x, const svg_scale *times) {
    double median = json_number(point, "median_s"), least, greatest;
    bool disturbed = json_flag(point, "disturbed");
    sample_range(point, &least, &greatest);
    if (greatest > least)
        svg_line(out, x, svg_place(times, least), x, fmax(svg_place(times, greatest), TOP),
                 "spread");
    svg_dot(out, x, svg_place(times, median), disturbed ? "disturbed" : "point",
            phrase_of("%s: %s%s", point_name(point, 120).text, format_seconds(median).text,
                      disturbed ? " (other work ran beside it)" : "")
                .text);
}

// A job's series is named by its kind and inputs, and then its parameters.
static void draw_heading(FILE *out, const cJSON *series) {
    const char *name = json_text(series, "name"), *params = NULL;
    const cJSON *first = json_get(series, "params") ? json_get(series, "params")->child : NULL;
    if (first)
        params = strstr(name, phrase_of(" %s=", first->string).text);
    phrase subject = phrase_of("%.*s", params ? (int)(params - name) : 200, name);
    svg_text(out, 16, 22, "heading", "start", shortened(subject.text, 76).text);
    svg_text(out, 16, 40, "note", "start", shortened(params ? params + 1 : "", 104).text);
    svg_text(
        out, 16, HEIGHT - 10, "note", "start",
        phrase_of("Median of build + run, on %s", shortened(json_text(series, "machine"), 56).text)
            .text);
}

void write_history_chart(FILE *out, const cJSON *series, const cJSON *points) {
    int count = cJSON_GetArraySize(points), index = 0;
    svg_begin(out, WIDTH, HEIGHT, json_text(series, "name"));
    draw_heading(out, series);
    svg_scale times = draw_time_axis(out, points), runs = {-0.5, count - 0.5, 1, LEFT, RIGHT};
    bool any_disturbed = false;
    const cJSON *point;
    cJSON_ArrayForEach (point, points) {
        double x = svg_place(&runs, index);
        if (point->next)
            svg_line(out, x, svg_place(&times, json_number(point, "median_s")),
                     svg_place(&runs, index + 1),
                     svg_place(&times, json_number(point->next, "median_s")), "trend");
        draw_point(out, point, x, &times);
        if ((count - ++index) % ((count + MOST_LABELS - 1) / MOST_LABELS) == 0)
            svg_text(out, fmin(x, WIDTH - 44), BOTTOM + 20, "note", "middle",
                     point_name(point, 11).text);
        any_disturbed |= json_flag(point, "disturbed");
    }
    if (any_disturbed) {
        svg_dot(out, RIGHT - 148, HEIGHT - 14, "disturbed", "Disturbed");
        svg_text(out, RIGHT - 138, HEIGHT - 10, "note", "start", "other work ran beside it");
    }
    svg_end(out);
}
