#include "present/html/graph/outline.h"

#include "analysis/report/route.h"
#include "present/why/why.h"

#define MAX_GROUPS 2000
#define LEAST_MEMBERS_FOLDED 3

/* Turns `*group` into the one of that name in it. The room for that is there. */
static void descend(struct outline *outline, uint32_t *group, struct flp_bytes name)
{
    struct outline_part *parts = outline->parts.at;
    uint32_t inner = parts[*group].last_group;
    while (inner && (parts[inner].name.size != name.size ||
                     memcmp(parts[inner].name.data, name.data, name.size) != 0))
        inner = parts[inner].next_group;
    if (!inner && outline->groups < MAX_GROUPS) {
        outline->groups++;
        inner = (uint32_t)outline->parts.count++;
        parts[inner] = (struct outline_part){ .name = name,
                                              .parent = *group,
                                              .next_group = parts[*group].last_group };
        parts[*group].last_group = inner;
    }
    *group = inner ? inner : *group;
}

/* A scope that repeats the type, such as "graph input", is no group. A stream goes with the stage
 * that it feeds. */
static const char *scope_of(const struct flp_name *names, uint32_t id)
{
    const struct flp_name *name = &names[id];
    if (name->kind == FLP_NAME_STREAM && name->traits.to)
        name = &names[name->traits.to];
    return strcmp(name->scope, name->type) == 0 ? "" : name->scope;
}

static void add_place(struct outline *outline, uint32_t id)
{
    uint32_t group = 0;
    for (const char *scope = scope_of(outline->view->catalog->names.at, id); *scope;) {
        const size_t length = strcspn(scope, "/");
        descend(outline, &group, (struct flp_bytes){ (const uint8_t *)scope, length });
        scope += length + (scope[length] == '/');
    }
    outline->part_of[id] = (uint32_t)outline->parts.count;
    outline->parts.at[outline->parts.count++] =
        (struct outline_part){ .place = id,
                               .parent = group,
                               .stages =
                                   outline->view->catalog->names.at[id].kind != FLP_NAME_STREAM,
                               .drops = outline->wiring->places.at[id].drops };
}

static void charge(struct outline *outline, uint32_t stage, uint64_t ns)
{
    struct outline_part *part = &outline->parts.at[outline->part_of[stage]];
    part->ns = flp_add_saturating(part->ns, ns);
    outline->whole_ns = flp_add_saturating(outline->whole_ns, ns);
}

static void weigh(struct outline *outline, const struct flp_summary *summary,
                  const struct flp_why_path *path)
{
    for (size_t i = 0; path && i < path->causes.count; i++)
        charge(outline, path->causes.at[i].stage, path->causes.at[i].total_ns);
    outline->path = outline->whole_ns ? path : NULL;
    for (size_t i = 0; i < summary->stages.count; i++) {
        const struct flp_stage_row *row = &summary->stages.at[i];
        struct outline_part *part = &outline->parts.at[outline->part_of[row->stage]];
        if (part->place) {
            part->row = row;
            part->self_ns = row->self_ns;
        }
        if (!outline->path)
            charge(outline, row->stage, row->self_ns);
    }
}

static const struct flp_journey *slowest_of(const struct flp_report *report,
                                            const struct flp_why_path *path)
{
    const struct flp_path_history *history =
        flp_history_of(&report->histories, path->source, path->sink);
    const struct flp_journey *slowest = NULL;
    for (size_t i = 0; history && i < history->bins.count; i++) {
        const struct flp_journey *rival = &history->bins.at[i].slowest;
        if (rival->part_count && (!slowest || rival->latency > slowest->latency))
            slowest = rival;
    }
    return slowest;
}

static bool mark_critical(struct outline *outline, const struct flp_journey *journey)
{
    if (!journey)
        return true;
    if (!flp_route_mark(outline->wiring, journey, outline->is_critical))
        return false;
    for (size_t i = 0; i < outline->wiring->wires.count; i++) {
        const struct flp_wire *wire = &outline->wiring->wires.at[i];
        if (!outline->is_critical[i])
            continue;
        outline->parts.at[outline->part_of[wire->from]].is_critical = true;
        outline->parts.at[outline->part_of[wire->to]].is_critical = true;
        outline->has_critical_path = true;
    }
    return true;
}

/* What is dropped between two members of a group is dropped in that group. */
static void add_drops_on_wires(struct outline *outline)
{
    struct outline_part *parts = outline->parts.at;
    for (size_t i = 0; i < outline->wiring->wires.count; i++) {
        const struct flp_wire *wire = &outline->wiring->wires.at[i];
        uint32_t a = outline->part_of[wire->from], b = outline->part_of[wire->to];
        while (wire->drops && a != b) {
            uint32_t *later = a > b ? &a : &b;
            *later = parts[*later].parent;
        }
        parts[a].drops += wire->drops;
    }
}

static void sum_groups(struct outline *outline)
{
    for (size_t i = outline->parts.count; i-- > 1;) {
        struct outline_part *part = &outline->parts.at[i];
        struct outline_part *parent = &outline->parts.at[part->parent];
        part->is_dissolved = !part->place && part->members < LEAST_MEMBERS_FOLDED;
        parent->members += part->is_dissolved ? part->members : 1;
        parent->stages += part->stages;
        parent->drops += part->drops;
        parent->ns = flp_add_saturating(parent->ns, part->ns);
        parent->self_ns = flp_add_saturating(parent->self_ns, part->self_ns);
        parent->is_critical |= part->is_critical;
    }
}

/* An overview of one or two boxes would tell nothing, so it shows what is in them. */
static void skip_dissolved(struct outline *outline)
{
    struct outline_part *parts = outline->parts.at;
    for (size_t i = 1; i < outline->parts.count; i++)
        if (parts[parts[i].parent].is_dissolved)
            parts[i].parent = parts[parts[i].parent].parent;
    if (parts[0].members >= LEAST_MEMBERS_FOLDED)
        return;
    for (size_t i = outline->parts.count; i-- > 1;) {
        if (parts[i].parent == 0)
            parts[i].is_dissolved = !parts[i].place;
        else if (parts[parts[i].parent].parent == 0)
            parts[i].parent = 0;
    }
}

bool flp_outline_make(struct outline *outline, struct flp_page *page,
                      const struct flp_report_input *input)
{
    const struct flp_report *report = input->report;
    const struct flp_wiring *wiring = &report->wiring;
    *outline = (struct outline){ .view = input->view, .wiring = wiring };
    size_t most_parts = 1 + MAX_GROUPS;
    for (uint32_t id = 0; id < wiring->places.count; id++)
        most_parts += wiring->places.at[id].is_shown;
    outline->part_of = calloc(wiring->places.count + 1, sizeof *outline->part_of);
    outline->is_critical = calloc(wiring->wires.count + 1, sizeof *outline->is_critical);
    if (!outline->part_of || !outline->is_critical ||
        !flp_array_reserve(&outline->parts, most_parts))
        return false;
    outline->parts.count = 1;
    for (uint32_t id = 0; id < wiring->places.count; id++)
        if (wiring->places.at[id].is_shown)
            add_place(outline, id);
    const struct flp_why_order paths = flp_why_paths_in_order(page, &report->why, input->view);
    weigh(outline, &report->why.summary, paths.count ? paths.at[0] : NULL);
    const bool ok = !outline->path || mark_critical(outline, slowest_of(report, outline->path));
    free(paths.at);
    add_drops_on_wires(outline);
    sum_groups(outline);
    skip_dissolved(outline);
    return ok;
}

void flp_outline_free(struct outline *outline)
{
    free(outline->parts.at);
    free(outline->part_of);
    free(outline->is_critical);
}

double flp_outline_share(const struct outline *outline, const struct outline_part *part)
{
    const bool is_untimed = part->row && !flp_stage_time_is_known(part->row);
    return is_untimed && !part->ns ? (double)NAN : flp_ratio(part->ns, outline->whole_ns);
}
