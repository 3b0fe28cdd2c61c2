#include "present/html/graph/captions.h"

#include <stdarg.h>

/* A queue that is emptier than this is not worth the room. */
#define LEAST_DEPTH_SHOWN 0.1

const double flp_caption_heats[CAPTION_HEATS] = { 0, 0.01, 0.05, 0.2, 0.5 };

FLP_PRINTF(3, 4)
static void add_line(struct caption *caption, const char *style, const char *format, ...)
{
    struct caption_line *line = &caption->lines[caption->line_count++];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->text, sizeof line->text, format, arguments);
    va_end(arguments);
    line->style = style;
}

static void add_drops(struct caption *caption, uint64_t drops)
{
    if (drops)
        add_line(caption, "drops", "%s dropped", flp_show_count(drops).text);
}

static void add_depth(struct caption *caption, double depth, const struct flp_name *stream)
{
    if (!(depth >= LEAST_DEPTH_SHOWN))
        return;
    if (stream->traits.capacity)
        add_line(caption, "depth", "%.1f of %s queued", depth,
                 flp_show_count(stream->traits.capacity).text);
    else
        add_line(caption, "depth", "%.1f queued", depth);
}

/* MediaPipe puts a node's subgraphs before its name, as in "outer__inner__Node". */
static const char *short_name(const struct flp_name *name, const char *label)
{
    for (const char *joint; *name->scope && (joint = strstr(label, "__")) && joint[2];)
        label = joint + 2;
    return label;
}

static void describe_place(struct caption *caption, const struct outline *outline,
                           const struct outline_part *part)
{
    const struct flp_name *name = &outline->view->catalog->names.at[part->place];
    const char *label = flp_view_label(outline->view, part->place);
    snprintf(caption->name, sizeof caption->name, "%s", short_name(name, label));
    snprintf(caption->tip, sizeof caption->tip, "%s%s%s", label, *name->type ? ": " : "",
             name->type);
    if (name->kind == FLP_NAME_STREAM)
        add_depth(caption, outline->wiring->places.at[part->place].depth, name);
    else if (part->row && part->row->calls && part->row->self.mean != FLP_UNKNOWN)
        add_line(caption, "", "%s", flp_show_ns(part->row->self.mean).text);
}

static void describe_group(struct caption *caption, const struct outline_part *part)
{
    snprintf(caption->name, sizeof caption->name, "%.*s", (int)part->name.size, part->name.data);
    snprintf(caption->tip, sizeof caption->tip, "%s", caption->name);
    add_line(caption, "", "%s stage%s", flp_show_count(part->stages).text,
             flp_plural(part->stages));
    if (part->self_ns)
        add_line(caption, "", "%s in all", flp_show_ns(flp_figure(part->self_ns)).text);
}

struct caption flp_caption_of_part(const struct outline *outline, uint32_t index, bool is_outside)
{
    const struct outline_part *part = &outline->parts.at[index];
    struct caption caption = { 0 };
    if (part->place)
        describe_place(&caption, outline, part);
    else
        describe_group(&caption, part);
    if (is_outside) {
        caption.line_count = 0;
        return caption;
    }
    const double share = flp_outline_share(outline, part);
    if (share > 0)
        caption.share = flp_show_percent(share);
    while (caption.heat + 1 < CAPTION_HEATS && share >= flp_caption_heats[caption.heat + 1])
        caption.heat++;
    if (share > 0 && !caption.line_count)
        add_line(&caption, "", "%s", ""); /* for the share to stand on */
    add_drops(&caption, part->drops);
    return caption;
}

struct caption flp_caption_of_arrow(const struct outline *outline, const struct sheet_arrow *arrow)
{
    const uint32_t stream = arrow->fullest->stream;
    const uint64_t count = arrow->items ? arrow->items : arrow->calls;
    const char *noun = arrow->items || !count ? "item" : "call";
    struct caption caption = { 0 };
    if (!isnan(arrow->per_second))
        add_line(&caption, "", "%s%s/s", arrow->wires > 1 ? "≤ " : "",
                 flp_show_number(arrow->per_second).text);
    else if (count)
        add_line(&caption, "", "%s %s%s", flp_show_count(count).text, noun, flp_plural(count));
    add_depth(&caption, arrow->fullest->depth, &outline->view->catalog->names.at[stream]);
    add_drops(&caption, arrow->drops);
    snprintf(caption.tip, sizeof caption.tip, "%s %s%s seen on %s link%s%s%s",
             flp_show_count(count).text, noun, flp_plural(count), flp_show_count(arrow->wires).text,
             flp_plural(arrow->wires), stream ? ", through " : "",
             flp_view_label_or(outline->view, stream, ""));
    return caption;
}
