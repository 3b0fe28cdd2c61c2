#include "present/html/graph/sheet.h"

/* Graphviz takes a second for these, and nobody reads more. */
#define MAX_MEMBERS 150
#define MAX_BOXES 180
#define MAX_ARROWS 350

static int by_interest(const void *left, const void *right)
{
    const struct outline_part *a = *(const struct outline_part *const *)left;
    const struct outline_part *b = *(const struct outline_part *const *)right;
    return a->is_critical != b->is_critical ? FLP_COMPARE(b->is_critical, a->is_critical)
           : a->ns != b->ns                 ? FLP_COMPARE(b->ns, a->ns)
                                            : FLP_COMPARE(a, b);
}

static bool add_box(struct sheet *sheet, uint32_t part, bool is_outside)
{
    struct sheet_box *box = flp_keyed_get(&sheet->boxes, part);
    if (box)
        *box = (struct sheet_box){ .part = part, .is_outside = is_outside };
    return box != NULL;
}

static bool add_members(struct sheet *sheet, const struct outline *outline)
{
    const struct outline_part *parts = outline->parts.at;
    const struct outline_part **members = calloc(outline->parts.count, sizeof *members);
    bool ok = members != NULL;
    size_t count = 0;
    for (size_t i = 1; ok && i < outline->parts.count; i++)
        if (parts[i].parent == sheet->group && !parts[i].is_dissolved)
            members[count++] = &parts[i];
    if (count > MAX_MEMBERS) {
        flp_sort(members, count, sizeof *members, by_interest);
        sheet->boxes_left_out = count - MAX_MEMBERS;
    }
    for (size_t i = 0; ok && i < count - sheet->boxes_left_out; i++)
        ok = add_box(sheet, (uint32_t)(members[i] - parts), false);
    free(members);
    return ok;
}

/* The outermost part that holds the place but not the group. */
static uint32_t seen_from(const struct outline *outline, uint32_t group, uint32_t place)
{
    const struct outline_part *parts = outline->parts.at;
    uint32_t part = outline->part_of[place];
    while (parts[part].parent != group) {
        if (parts[part].parent > group)
            part = parts[part].parent;
        else
            group = parts[group].parent;
    }
    return part;
}

static void add_wire(struct sheet_arrow *arrow, const struct flp_wire *wire, bool is_critical)
{
    const bool is_first = arrow->wires++ == 0;
    *(wire->kind == FLP_EDGE_CALLS ? &arrow->calls : &arrow->items) += wire->count;
    arrow->drops += wire->drops;
    if (is_first || isnan(arrow->per_second) || wire->per_second > arrow->per_second)
        arrow->per_second = wire->per_second;
    if (is_first || isnan(arrow->fullest->depth) || wire->depth > arrow->fullest->depth)
        arrow->fullest = wire;
    arrow->is_critical |= is_critical;
    arrow->leads_back = wire->leads_back && (is_first || arrow->leads_back);
}

static bool take_wire(struct sheet *sheet, const struct outline *outline, size_t index)
{
    const struct flp_wire *wire = &outline->wiring->wires.at[index];
    const uint32_t from = seen_from(outline, sheet->group, wire->from);
    const uint32_t to = seen_from(outline, sheet->group, wire->to);
    const bool starts_outside = outline->parts.at[from].parent != sheet->group;
    const bool ends_outside = outline->parts.at[to].parent != sheet->group;
    if (from == to || (starts_outside && ends_outside))
        return true;
    if ((starts_outside || ends_outside) && sheet->boxes.count < MAX_BOXES &&
        !add_box(sheet, starts_outside ? from : to, true))
        return false;
    const struct flp_map_entry *tail = flp_map_find(&sheet->boxes.index, from);
    const struct flp_map_entry *head = flp_map_find(&sheet->boxes.index, to);
    if (!tail || !head ||
        (sheet->arrows.count >= MAX_ARROWS &&
         !flp_sheet_arrow(sheet, (uint32_t)tail->index, (uint32_t)head->index))) {
        sheet->wires_left_out++;
        return true;
    }
    struct sheet_arrow *arrow =
        flp_keyed_get(&sheet->arrows, flp_map_pair((uint32_t)tail->index, (uint32_t)head->index));
    if (!arrow)
        return false;
    arrow->from = (uint32_t)tail->index;
    arrow->to = (uint32_t)head->index;
    add_wire(arrow, wire, outline->is_critical[index]);
    return true;
}

bool flp_sheet_make(struct sheet *sheet, const struct outline *outline, uint32_t group)
{
    *sheet = (struct sheet){ .group = group };
    bool ok = add_members(sheet, outline);
    for (size_t i = 0; ok && i < outline->wiring->wires.count; i++)
        ok = take_wire(sheet, outline, i);
    return ok;
}

void flp_sheet_free(struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->arrows.count; i++)
        free(sheet->arrows.at[i].curve.at);
    flp_keyed_free(&sheet->boxes);
    flp_keyed_free(&sheet->arrows);
}

struct sheet_arrow *flp_sheet_arrow(const struct sheet *sheet, uint32_t from, uint32_t to)
{
    return flp_keyed_find(&sheet->arrows, flp_map_pair(from, to));
}
