#include "present/html/graph/layout.h"

#include "base/text_stream.h"

#define PIXELS_PER_INCH 72.0 /* so that a point of Graphviz's is a pixel */
#define MOST_INCHES 1e5
/* The page shrinks a drawing this wide to its own width, and it can still be read. */
#define WIDEST_ACROSS 1400

static void put_arrow(FILE *out, const struct sheet_arrow *arrow)
{
    fprintf(out, "%u->%u[weight=%d", arrow->from, arrow->to, arrow->is_critical ? 8 : 1);
    if (arrow->leads_back)
        fputs(",constraint=false", out);
    if (arrow->label_size.x > 0)
        fprintf(out,
                ",label=<<table border=\"0\" fixedsize=\"true\" width=\"%.0f\" height=\"%.0f\">"
                "<tr><td></td></tr></table>>",
                arrow->label_size.x, arrow->label_size.y);
    fputs("]\n", out);
}

static void put_sheet(FILE *out, const struct sheet *sheet, const char *direction)
{
    fprintf(out,
            "digraph{%s nslimit=20\n"
            "node[shape=box,fixedsize=true,label=\"\"] edge[arrowsize=0.7]\n",
            direction);
    for (size_t i = 0; i < sheet->boxes.count; i++)
        fprintf(out, "%zu[width=%.3f,height=%.3f]\n", i,
                sheet->boxes.at[i].size.x / PIXELS_PER_INCH,
                sheet->boxes.at[i].size.y / PIXELS_PER_INCH);
    for (size_t i = 0; i < sheet->arrows.count; i++)
        put_arrow(out, &sheet->arrows.at[i]);
    fputs("}\n", out);
}

/* Each sheet twice: across, and down. NULL for want of memory. */
static char *question_of(const struct sheet *sheets, size_t count)
{
    struct flp_text_stream stream;
    FILE *out = flp_text_stream_open(&stream);
    if (!out)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        put_sheet(out, &sheets[i], "rankdir=LR ranksep=0.17 nodesep=0.4");
        put_sheet(out, &sheets[i], "rankdir=TB ranksep=0.26 nodesep=0.25");
    }
    return flp_text_stream_close(&stream);
}

/* ---- The answer, in the format "plain" ---- */

static bool take_word(char **at, const char *word)
{
    const bool is_there = strncmp(*at, word, strlen(word)) == 0;
    *at += is_there ? strlen(word) : 0;
    return is_there;
}

static bool take_number(char **at, double *number)
{
    const char *start = *at;
    *number = strtod(start, at);
    return *at != start && *number > -MOST_INCHES && *number < MOST_INCHES;
}

static bool take_index(char **at, size_t limit, uint32_t *index)
{
    double number;
    const bool ok = take_number(at, &number) && number >= 0 && number < (double)limit;
    *index = ok ? (uint32_t)number : 0;
    return ok;
}

static bool take_pair(char **at, struct sheet_point *pair)
{
    double x, y;
    if (!take_number(at, &x) || !take_number(at, &y))
        return false;
    *pair = (struct sheet_point){ x * PIXELS_PER_INCH, y * PIXELS_PER_INCH };
    return true;
}

/* Graphviz counts from the bottom. */
static bool take_point(char **at, const struct sheet *sheet, struct sheet_point *point)
{
    const bool ok = take_pair(at, point);
    point->y = sheet->size.y - point->y;
    return ok;
}

static bool take_box(char *line, struct sheet *sheet)
{
    uint32_t box;
    return take_index(&line, sheet->boxes.count, &box) &&
           take_point(&line, sheet, &sheet->boxes.at[box].centre);
}

static enum flp_status take_arrow(char *line, struct sheet *sheet)
{
    uint32_t from, to, points;
    if (!take_index(&line, sheet->boxes.count, &from) ||
        !take_index(&line, sheet->boxes.count, &to) || !take_index(&line, strlen(line), &points))
        return FLP_ERR_FORMAT;
    struct sheet_arrow *arrow = flp_sheet_arrow(sheet, from, to);
    if (!arrow)
        return FLP_ERR_FORMAT;
    if (!flp_array_reserve(&arrow->curve, points))
        return FLP_ERR_MEMORY;
    for (arrow->curve.count = 0; arrow->curve.count < points; arrow->curve.count++)
        if (!take_point(&line, sheet, &arrow->curve.at[arrow->curve.count]))
            return FLP_ERR_FORMAT;
    char *label_end = strrchr(line, '>');
    if (!label_end)
        return FLP_OK;
    label_end += strspn(label_end, ">\""); /* only some releases quote it */
    return take_point(&label_end, sheet, &arrow->label_centre) ? FLP_OK : FLP_ERR_FORMAT;
}

/* Cuts the next graph off the answer. */
static char *take_graph(char **rest, struct sheet_point *size)
{
    char *graph = *rest, *stop = strstr(graph, "\nstop\n");
    double scale;
    if (!stop || !take_word(&graph, "graph ") || !take_number(&graph, &scale) ||
        !take_pair(&graph, size))
        return NULL;
    *stop = '\0';
    *rest = stop + strlen("\nstop\n");
    return graph;
}

static enum flp_status take_sheet(char **rest, struct sheet *sheet)
{
    struct sheet_point across_size, down_size;
    char *across = take_graph(rest, &across_size);
    char *down = across ? take_graph(rest, &down_size) : NULL;
    if (!down)
        return FLP_ERR_FORMAT;
    const bool goes_across = across_size.x <= FLP_MAX(down_size.x, WIDEST_ACROSS);
    char *lines = goes_across ? across : down;
    sheet->size = goes_across ? across_size : down_size;
    size_t boxes = 0;
    enum flp_status status = FLP_OK;
    for (char *line; status == FLP_OK && (line = strsep(&lines, "\n"));) {
        if (take_word(&line, "node ")) {
            status = take_box(line, sheet) ? FLP_OK : FLP_ERR_FORMAT;
            boxes++;
        } else if (take_word(&line, "edge ")) {
            status = take_arrow(line, sheet);
        }
    }
    return status == FLP_OK && boxes != sheet->boxes.count ? FLP_ERR_FORMAT : status;
}

enum flp_status flp_sheets_lay_out(struct sheet *sheets, size_t count, flp_graphviz *graphviz,
                                   struct flp_error *err)
{
    char *question = question_of(sheets, count), *answer = NULL;
    enum flp_status status = question ? graphviz(question, &answer, err) : flp_fail_memory(err);
    char *rest = answer;
    for (size_t i = 0; status == FLP_OK && i < count; i++) {
        status = take_sheet(&rest, &sheets[i]);
        if (status != FLP_OK)
            flp_error_set(err, status == FLP_ERR_MEMORY ? "out of memory" : "`dot` gave no layout");
    }
    free(question);
    free(answer);
    return status;
}
