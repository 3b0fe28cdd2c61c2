#include "present/html/timeline_data.h"

#include "base/json_writer.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>

#define MAX_NAME_BYTES 160
#define USE_LEVELS 25 /* from "a" to "z" */

/* The maps number their keys from 1, in the order of their first use. */
struct writer {
    FILE *out;
    const struct flp_view *view;
    const struct flp_survey *survey;
    const struct flp_shape *shapes;
    size_t drawn, count; /* the rest are links */
    struct flp_map ids, names, items;
};

static const char *comma(size_t index)
{
    return index ? "," : "";
}

static void put_name(FILE *out, const char *name)
{
    char cut[MAX_NAME_BYTES + sizeof "…"];
    const struct flp_bytes prefix = flp_text_prefix(name, MAX_NAME_BYTES);
    snprintf(cut, sizeof cut, "%.*s%s", (int)prefix.size, name, name[prefix.size] ? "…" : "");
    flp_json_quote(out, cut);
}

/* 0 if it has none. */
static size_t number_of(const struct flp_map *map, uint64_t key)
{
    const struct flp_map_entry *entry = key ? flp_map_find(map, key) : NULL;
    return entry ? entry->index : 0;
}

static bool give_number(struct flp_map *map, uint64_t key)
{
    struct flp_map_entry *entry = flp_map_insert(map, key);
    if (entry)
        entry->index = map->count;
    return entry != NULL;
}

static bool put_names(struct writer *writer)
{
    fputs(",\"names\":[\"\"", writer->out);
    for (size_t i = 0; i < writer->drawn; i++) {
        const uint32_t place = writer->shapes[i].place;
        if (!place || number_of(&writer->names, place))
            continue;
        if (!give_number(&writer->names, place))
            return false;
        putc(',', writer->out);
        put_name(writer->out, flp_view_label(writer->view, place));
    }
    putc(']', writer->out);
    return true;
}

/* As text, since a script's numbers cannot hold 64 bits. */
static bool put_items(struct writer *writer)
{
    uint64_t previous = 0;
    fputs(",\"items\":\"0", writer->out);
    for (size_t i = 0; i < writer->count; i++) {
        const uint64_t item = writer->shapes[i].item;
        if (!item || number_of(&writer->items, item))
            continue;
        if (!give_number(&writer->items, item))
            return false;
        fprintf(writer->out, " %" PRId64, (int64_t)(item - previous));
        previous = item;
    }
    putc('"', writer->out);
    return true;
}

enum column { LANE, START, LENGTH, DEPTH, KIND, REASON, NAME, ITEM, COLUMNS };

static int64_t value_in(const struct writer *writer, enum column column, size_t index)
{
    const struct flp_shape *shape = &writer->shapes[index];
    const int64_t values[COLUMNS] = {
        [LANE] = shape->lane,   [START] = shape->start, [LENGTH] = shape->end - shape->start,
        [DEPTH] = shape->depth, [KIND] = shape->kind,   [REASON] = shape->reason,
    };
    return column == NAME   ? (int64_t)number_of(&writer->names, shape->place)
           : column == ITEM ? (int64_t)number_of(&writer->items, shape->item)
                            : values[column];
}

static void put_shapes(const struct writer *writer)
{
    static const char *const keys[COLUMNS] = { "lane", "start",  "length", "depth",
                                               "kind", "reason", "name",   "item" };
    for (enum column column = LANE; column < COLUMNS; column++) {
        const bool is_of_steps = column == LANE || column == START || column == ITEM;
        int64_t previous = 0;
        fprintf(writer->out, ",\n\"%s\":[", keys[column]);
        for (size_t i = 0; i < writer->drawn; i++) {
            const int64_t value = value_in(writer, column, i);
            fprintf(writer->out, "%s%" PRId64, comma(i), value - previous);
            previous = is_of_steps ? value : 0;
        }
        putc(']', writer->out);
    }
}

static bool put_links(struct writer *writer)
{
    for (size_t i = 0; i < writer->drawn; i++)
        if (!give_number(&writer->ids, writer->shapes[i].id))
            return false;
    fputs(",\n\"links\":[", writer->out);
    for (size_t i = writer->drawn, written = 0; i < writer->count; i++) {
        const struct flp_shape *link = &writer->shapes[i];
        const size_t from = number_of(&writer->ids, link->from);
        const size_t to = number_of(&writer->ids, link->id);
        if (from && to)
            fprintf(writer->out, "%s%zu,%zu,%zu", comma(written++), from - 1, to - 1,
                    number_of(&writer->items, link->item));
    }
    putc(']', writer->out);
    return true;
}

static void put_use(const struct writer *writer, uint32_t lane)
{
    char levels[FLP_OVERVIEW_BINS];
    int first = 0, end = 0;
    for (int bin = 0; bin < FLP_OVERVIEW_BINS; bin++) {
        const double use =
            flp_overview_use(&writer->survey->overview, lane, (size_t)bin, writer->survey->end);
        /* A little work does not look like none. */
        levels[bin] = (char)('a' + FLP_MAX(lround(use * USE_LEVELS), use > 0));
        first = end == 0 && use > 0 ? bin : first;
        end = use > 0 ? bin + 1 : end;
    }
    fprintf(writer->out, "%d,\"%.*s\"", first, end - first, levels + first);
}

static void put_lane(const struct writer *writer, uint32_t index, bool has_ranks)
{
    const struct flp_overview_lane *lane = &writer->survey->overview.lanes.at[index];
    const struct flp_track *track = &writer->view->catalog->tracks.at[lane->track];
    char group[MAX_NAME_BYTES * 2] = "", name[48] = "any thread";
    if (lane->stage)
        strcpy(group, "asynchronous");
    else if (lane->track && has_ranks)
        snprintf(group, sizeof group, "rank %u", track->rank);
    else if (lane->track)
        snprintf(group, sizeof group, "%.200s (%" PRIu64 ")",
                 *track->process ? track->process : "process", track->pid);
    if (lane->track)
        snprintf(name, sizeof name, "%s %" PRIu64,
                 track->flags & FLP_TRACK_DEVICE ? "stream" : "thread", track->tid);
    fprintf(writer->out, "%s\n[", comma(index));
    put_name(writer->out, group);
    putc(',', writer->out);
    put_name(writer->out, lane->stage                   ? flp_view_label(writer->view, lane->stage)
                          : lane->track && *track->name ? track->name
                                                        : name);
    putc(',', writer->out);
    put_use(writer, index);
    putc(']', writer->out);
}

static void put_lanes(const struct writer *writer)
{
    const struct flp_catalog *catalog = writer->view->catalog;
    bool has_ranks = false;
    for (size_t i = 0; i < catalog->tracks.count; i++)
        has_ranks |= catalog->tracks.at[i].rank > 0;
    fputs(",\"lanes\":[", writer->out);
    for (uint32_t i = 0; i < writer->survey->overview.lanes.count; i++)
        put_lane(writer, i, has_ranks);
    putc(']', writer->out);
}

static void put_held(const struct writer *writer)
{
    const struct flp_detail *detail = &writer->survey->detail;
    fputs(",\"held\":[", writer->out);
    if (flp_detail_is_whole(detail))
        fprintf(writer->out, "[0,%" PRId64 "]", writer->survey->end);
    for (size_t i = 0; !flp_detail_is_whole(detail) && i < detail->window_count; i++)
        fprintf(writer->out, "%s[%" PRId64 ",%" PRId64 "]", comma(i), detail->windows[i].start,
                detail->windows[i].end);
    fputs("],\"drops\":[", writer->out);
    for (uint32_t reason = 0; reason <= FLP_DROP_ERROR; reason++)
        fprintf(writer->out, "%s\"%s\"", comma(reason), flp_drop_reason_name(reason));
    putc(']', writer->out);
}

bool flp_timeline_write_data(FILE *out, const struct flp_report_input *input)
{
    const struct flp_survey *survey = &input->report->survey;
    struct writer writer = { .out = flp_html_open_data(out, "timeline-data"),
                             .view = input->view,
                             .survey = survey,
                             .shapes = survey->detail.shapes.at,
                             .count = survey->detail.shapes.count };
    if (!writer.out)
        return false;
    while (writer.drawn < writer.count && writer.shapes[writer.drawn].kind != FLP_SHAPE_LINK)
        writer.drawn++;
    fprintf(writer.out, "{\"end\":%" PRId64 ",\"skipped\":%" PRId64 ",\"bin\":%" PRId64,
            survey->end, input->skipped_ns, INT64_C(1) << survey->overview.bin_shift);
    put_held(&writer);
    put_lanes(&writer);
    const bool ok = put_names(&writer) && put_items(&writer) && put_links(&writer);
    put_shapes(&writer);
    putc('}', writer.out);
    flp_map_free(&writer.ids);
    flp_map_free(&writer.names);
    flp_map_free(&writer.items);
    return fclose(writer.out) == 0 && ok;
}
