#include "present/tables/csv.h"

#include <unistd.h>

struct flp_csv flp_csv_for(FILE *out)
{
    return (struct flp_csv){ out, isatty(fileno(out)) };
}

static bool needs_apostrophe(const char *text)
{
    const char first = text[strspn(text, " ")];
    return first == '\0' || strchr("=+-@\t\r\n'", first);
}

/* Some spreadsheets also split at a semicolon or a tab, behind which a formula could begin. */
static void put_text(struct flp_csv csv, const char *text)
{
    FILE *out = csv.out;
    const bool is_quoted = strpbrk(text, "\",;\t\r\n") != NULL;
    if (is_quoted)
        putc_unlocked('"', out);
    if (needs_apostrophe(text))
        putc_unlocked('\'', out);
    while (*text) {
        if (*text == '"')
            putc_unlocked('"', out);
        if (csv.is_terminal)
            fputs_unlocked(flp_next_glyph(&text).bytes, out);
        else
            putc_unlocked(*text++, out);
    }
    if (is_quoted)
        putc_unlocked('"', out);
}

void flp_csv_write_row(struct flp_csv csv, const struct flp_cell *cells, size_t count)
{
    FILE *out = csv.out;
    for (size_t i = 0; i < count; i++) {
        if (cells[i].type == FLP_CELL_TEXT)
            put_text(csv, cells[i].text);
        else if (cells[i].type != FLP_CELL_NULL)
            fputs_unlocked(flp_numeral_of(&cells[i]).text, out);
        else if (count == 1)
            fputs_unlocked("\"\"", out); /* readers skip an empty line */
        putc_unlocked(i + 1 < count ? ',' : '\n', out);
    }
}

void flp_csv_write_header(struct flp_csv csv, enum flp_table_id table)
{
    struct flp_cell names[FLP_MAX_COLUMNS];
    for (size_t i = 0; i < flp_schema[table].column_count; i++)
        names[i] = flp_text_cell(flp_schema[table].columns[i].name);
    flp_csv_write_row(csv, names, flp_schema[table].column_count);
}
