#include "cli/cli.h"

#include <string.h>

enum { MOST_COLUMNS = 16 };

void add_row(cJSON *rows, const phrase *cells, int count) {
    cJSON *row = cJSON_CreateArray();
    for (int i = 0; i < count && i < MOST_COLUMNS; i++)
        cJSON_AddItemToArray(row, cJSON_CreateString(cells[i].text));
    cJSON_AddItemToArray(rows, row);
}

// Prints the cell if `shown`, and returns its width. Names come from users, so nothing in them may
// act as markup, or as a terminal's control code.
static int put_cell(const char *text, bool as_markdown, bool shown) {
    int width = 0;
    for (; *text; text++) {
        bool is_markup = as_markdown && strchr("\\|`*_[]<>&~!", *text);
        if (shown)
            printf(is_markup ? "\\%c" : "%c", (unsigned char)*text < ' ' ? ' ' : *text);
        width += is_markup + ((*text & 0xc0) != 0x80);
    }
    return width;
}

void print_table(cJSON *rows, bool as_markdown) {
    int widths[MOST_COLUMNS] = {0};
    for (int shown = 0; shown < 2; shown++)
        for (const cJSON *row = rows->child; row; row = row->next) {
            int column = 0;
            for (const cJSON *cell = row->child; cell; cell = cell->next, column++) {
                fputs(!shown ? "" : as_markdown ? "| " : "  ", stdout);
                int width = put_cell(cell->valuestring, as_markdown, shown);
                widths[column] = width > widths[column] ? width : widths[column];
                if (shown && (cell->next || as_markdown))
                    printf("%*s", widths[column] - width + as_markdown, "");
            }
            if (shown)
                puts(as_markdown ? "|" : "");
            while (shown && as_markdown && row == rows->child && column-- > 0)
                fputs(column ? "| --- " : "| --- |\n", stdout);
        }
    cJSON_Delete(rows);
}
