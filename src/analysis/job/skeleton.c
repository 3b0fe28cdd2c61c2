#include "analysis/job/skeleton.h"

#include "base/row_sort.h"
#include "model/launches.h"

#include <stdlib.h>

enum need { NOT_NEEDED, NEEDED, NEEDED_WITH_LAUNCH };

void flp_skeleton_init(struct flp_skeleton *skeleton, struct flp_catalog *catalog)
{
    *skeleton = (struct flp_skeleton){ .catalog = catalog };
    flp_job_init(&skeleton->job, catalog);
}

void flp_skeleton_free(struct flp_skeleton *skeleton)
{
    flp_job_free(&skeleton->job);
    free(skeleton->ties.at);
}

static void need(uint8_t *needs, uint32_t node)
{
    if (node != FLP_NO_NODE && needs[node] == NOT_NEEDED)
        needs[node] = NEEDED;
}

static void need_with_launch(uint8_t *needs, const struct flp_job *job, uint32_t node)
{
    const struct flp_link *launch = flp_node_launch(job, node);
    const struct flp_link *issue = flp_node_issuing_link(job, node);
    needs[node] = NEEDED_WITH_LAUNCH;
    need(needs, launch ? launch->node : FLP_NO_NODE);
    need(needs, issue ? issue->node : FLP_NO_NODE);
}

static void find_needs(uint8_t *needs, const struct flp_world *world)
{
    const struct flp_job *job = world->job;
    for (uint32_t i = 0; i < job->nodes.count; i++) {
        const struct flp_node *node = &job->nodes.at[i];
        if (i == 0 || node->role == FLP_NODE_STEP || node->role == FLP_NODE_STEP_END)
            need(needs, i);
        if (node->role == FLP_NODE_STEP)
            need(needs, node->last_child); /* which tells it from a stub */
        if (node->role == FLP_NODE_EXCHANGE)
            need_with_launch(needs, job, i);
    }
    for (size_t i = 0; i < world->steps.laps.count; i++)
        need_with_launch(needs, job, flp_point_node(world->steps.laps.at[i].last_point));
}

/* A message that a kernel carries beside its own has no length, and stays with that kernel. */
static int64_t tie_of(const struct flp_job *job, uint32_t index)
{
    const struct flp_node *node = &job->nodes.at[index];
    const struct flp_link *launch = flp_node_launch(job, index);
    if (node->flags & FLP_NODE_UNTIMED && launch &&
        job->nodes.at[launch->node].start == node->start &&
        job->nodes.at[launch->node].role == FLP_NODE_EXCHANGE)
        node = &job->nodes.at[launch->node];
    if (node->flags & FLP_NODE_UNTIMED)
        return INT64_MAX;
    return node->flags & FLP_NODE_UNENDED ? INT64_MIN : node->start - node->end;
}

static bool copy_links(struct flp_job *to, const struct flp_job *from, uint32_t node)
{
    const struct flp_link *launch = flp_node_launch(from, node);
    const struct flp_link *issue = flp_node_issuing_link(from, node);
    if (!flp_array_reserve_raw(&to->links, to->links.count + 2))
        return false;
    if (launch)
        to->links.at[to->links.count++] = *launch;
    if (issue && issue != launch)
        to->links.at[to->links.count++] = *issue;
    return true;
}

static bool copy_node(struct flp_skeleton *skeleton, const struct flp_job *from, uint32_t index)
{
    struct flp_job *job = &skeleton->job;
    struct flp_node *node = flp_array_push_raw(&job->nodes);
    int64_t *tie = flp_array_push_raw(&skeleton->ties);
    if (!node || !tie)
        return false;
    *node = from->nodes.at[index];
    node->parent = node->previous = FLP_NO_NODE;
    node->first_link = (uint32_t)job->links.count;
    *tie = tie_of(from, index);
    if (node != job->nodes.at && node[-1].start == node->start)
        *tie = FLP_MAX(*tie, tie[-1]); /* so that a rank keeps its own order */
    if (node->exchange == FLP_NO_NODE)
        return true;
    struct flp_exchange *exchange = flp_array_push_raw(&job->exchanges);
    if (exchange) {
        *exchange = from->exchanges.at[node->exchange];
        exchange->node = (uint32_t)job->nodes.count - 1;
    }
    return exchange != NULL;
}

static void renumber_children(struct flp_job *job, const uint32_t *places)
{
    for (size_t i = 0; i < job->nodes.count; i++) {
        struct flp_node *node = &job->nodes.at[i];
        const bool is_kept = node->role == FLP_NODE_STEP && node->last_child != FLP_NO_NODE;
        node->last_child = is_kept ? places[node->last_child] : FLP_NO_NODE;
    }
}

bool flp_skeleton_draw(struct flp_skeleton *skeleton, const struct flp_world *world)
{
    const struct flp_job *whole = world->job;
    uint8_t *needs = calloc(whole->nodes.count + 1, sizeof *needs);
    uint32_t *places = calloc(whole->nodes.count + 1, sizeof *places);
    bool ok = needs && places;
    if (ok)
        find_needs(needs, world);
    for (uint32_t i = 0; ok && i < whole->nodes.count; i++) {
        if (needs[i] == NOT_NEEDED)
            continue;
        places[i] = (uint32_t)skeleton->job.nodes.count;
        ok = copy_node(skeleton, whole, i) &&
             (needs[i] != NEEDED_WITH_LAUNCH || copy_links(&skeleton->job, whole, i));
    }
    if (ok)
        renumber_children(&skeleton->job, places);
    free(needs);
    free(places);
    return ok;
}

/* One for the rank's host, and the next for its devices. */
static enum flp_status add_tracks(struct flp_catalog *catalog, uint32_t rank, struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    for (int is_device = 0; status == FLP_OK && is_device <= 1; is_device++) {
        uint32_t id = 0;
        status = flp_catalog_set_track(catalog, &id, 0, 0, flp_bytes_of(""), flp_bytes_of(""), err);
        if (status == FLP_OK)
            flp_catalog_place_track(catalog, id, rank,
                                    FLP_TRACK_UNORDERED | (is_device ? FLP_TRACK_DEVICE : 0));
    }
    return status;
}

static enum flp_status adopt_name(struct flp_skeleton *skeleton, const struct flp_skeleton *rank,
                                  uint32_t *id, struct flp_error *err)
{
    return *id ? flp_catalog_adopt(skeleton->catalog, rank->catalog, *id, id, err) : FLP_OK;
}

static uint32_t moved(uint32_t index, size_t by)
{
    return index == FLP_NO_NODE ? index : index + (uint32_t)by;
}

static enum flp_status add_nodes(struct flp_skeleton *skeleton, const struct flp_skeleton *rank,
                                 int64_t shift_ns, struct flp_error *err)
{
    struct flp_job *job = &skeleton->job;
    const size_t first = job->nodes.count;
    const uint32_t host = (uint32_t)skeleton->catalog->tracks.count;
    enum flp_status status = add_tracks(skeleton->catalog, flp_job_rank_of(&rank->job, 0), err);
    for (uint32_t i = 0; status == FLP_OK && i < rank->job.nodes.count; i++) {
        struct flp_node *node = &job->nodes.at[job->nodes.count++];
        *node = rank->job.nodes.at[i];
        node->start += shift_ns;
        node->end += shift_ns;
        node->track = host + flp_job_is_on_device(&rank->job, i);
        node->last_child = moved(node->last_child, first);
        node->first_link = moved(node->first_link, job->links.count);
        node->exchange = moved(node->exchange, job->exchanges.count);
        node->stage = node->role == FLP_NODE_STEP ? node->stage : 0;
        status = adopt_name(skeleton, rank, &node->stage, err);
        skeleton->ties.at[skeleton->ties.count++] = rank->ties.at[i];
    }
    return status;
}

enum flp_status flp_skeleton_add(struct flp_skeleton *skeleton, const struct flp_skeleton *rank,
                                 int64_t shift_ns, struct flp_error *err)
{
    struct flp_job *job = &skeleton->job;
    const struct flp_job *more = &rank->job;
    const size_t nodes = job->nodes.count + more->nodes.count;
    if (nodes > FLP_MAX_NODES)
        return flp_fail(err, FLP_ERR_LIMIT, "more than %u nodes", FLP_MAX_NODES);
    if (!flp_array_reserve_raw(&job->nodes, nodes) ||
        !flp_array_reserve_raw(&skeleton->ties, nodes) ||
        !flp_array_reserve_raw(&job->links, job->links.count + more->links.count) ||
        !flp_array_reserve_raw(&job->exchanges, job->exchanges.count + more->exchanges.count))
        return flp_fail_memory(err);
    enum flp_status status = more->nodes.count ? add_nodes(skeleton, rank, shift_ns, err) : FLP_OK;
    for (size_t i = 0; i < more->links.count; i++)
        job->links.at[job->links.count++] = more->links.at[i];
    for (size_t i = 0; status == FLP_OK && i < more->exchanges.count; i++) {
        struct flp_exchange *exchange = &job->exchanges.at[job->exchanges.count++];
        *exchange = more->exchanges.at[i];
        status = adopt_name(skeleton, rank, &exchange->group, err);
    }
    return status;
}

/* Uses up the ties. */
static bool find_order(struct flp_skeleton *skeleton, bool longest_first, uint32_t *order)
{
    const size_t count = skeleton->job.nodes.count;
    int64_t *keys = skeleton->ties.at;
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    if (longest_first && !flp_sort_rows(order, count, keys))
        return false;
    for (size_t i = 0; i < count; i++)
        keys[i] = skeleton->job.nodes.at[i].start;
    return flp_sort_rows(order, count, keys);
}

/* Puts the links and the exchanges in the order that their nodes are about to have. */
static bool reorder_details(struct flp_job *job, const uint32_t *order, uint32_t *first_links)
{
    struct flp_link *links = calloc(job->links.count + 1, sizeof *links);
    struct flp_exchange *exchanges = calloc(job->exchanges.count + 1, sizeof *exchanges);
    if (!links || !exchanges) {
        free(links);
        free(exchanges);
        return false;
    }
    for (uint32_t i = 0, link = 0, exchange = 0; i < job->nodes.count; i++) {
        struct flp_node *node = &job->nodes.at[order[i]];
        first_links[order[i]] = link;
        for (uint32_t at = node->first_link; at < flp_job_links_end(job, order[i]); at++)
            links[link++] = job->links.at[at];
        if (node->exchange == FLP_NO_NODE)
            continue;
        exchanges[exchange] = job->exchanges.at[node->exchange];
        exchanges[exchange].node = i;
        node->exchange = exchange++;
    }
    for (size_t i = 0; i < job->nodes.count; i++)
        job->nodes.at[i].first_link = first_links[i];
    free(job->links.at);
    free(job->exchanges.at);
    job->links.at = links;
    job->links.capacity = job->links.count;
    job->exchanges.at = exchanges;
    job->exchanges.capacity = job->exchanges.count;
    return true;
}

/* In place, since the nodes are most of a skeleton. */
static void reorder_nodes(struct flp_job *job, const uint32_t *order, uint32_t *places)
{
    for (uint32_t i = 0; i < job->nodes.count; i++)
        places[order[i]] = i;
    renumber_children(job, places);
    for (uint32_t i = 0; i < job->nodes.count; i++)
        for (uint32_t to; (to = places[i]) != i;) {
            const struct flp_node displaced = job->nodes.at[to];
            job->nodes.at[to] = job->nodes.at[i];
            job->nodes.at[i] = displaced;
            places[i] = places[to];
            places[to] = to;
        }
}

static void lift_above_zero(struct flp_job *job)
{
    const int64_t lift = job->nodes.count ? FLP_MAX(-job->nodes.at[0].start, 0) : 0;
    for (size_t i = 0; lift && i < job->nodes.count; i++) {
        job->nodes.at[i].start += lift;
        job->nodes.at[i].end += lift;
    }
}

bool flp_skeleton_finish(struct flp_skeleton *skeleton, bool longest_first)
{
    struct flp_job *job = &skeleton->job;
    uint32_t *order = calloc(job->nodes.count + 1, sizeof *order);
    uint32_t *spare = calloc(job->nodes.count + 1, sizeof *spare);
    bool ok = order && spare && find_order(skeleton, longest_first, order);
    free(skeleton->ties.at);
    memset(&skeleton->ties, 0, sizeof skeleton->ties);
    ok = ok && reorder_details(job, order, spare);
    if (ok) {
        reorder_nodes(job, order, spare);
        lift_above_zero(job);
    }
    free(order);
    free(spare);
    return ok && flp_job_finish(job, NULL) == FLP_OK;
}

struct flp_stretch *flp_stretch_by_rank(const struct flp_world *world, struct flp_stretch stretch)
{
    struct flp_stretch *by_rank = calloc(world->job->ranks.count + 1, sizeof *by_rank);
    /* Backwards, so that each rank's first node has the last word. */
    for (uint32_t i = (uint32_t)world->job->nodes.count; by_rank && i-- > 0;) {
        const int64_t start = flp_world_time(world, flp_start_of(i));
        by_rank[flp_world_rank(world, i)] =
            (struct flp_stretch){ stretch.from - start, stretch.to - start };
    }
    return by_rank;
}

bool flp_ranks_adopt(struct flp_ranks *ranks, const struct flp_ranks *alone)
{
    if (alone->ranks.count == 0)
        return true;
    const uint32_t index = flp_job_find_rank(ranks->world->job, alone->ranks.at[0].rank);
    const uint32_t *first_lap = ranks->world->steps.first_lap;
    if (index == FLP_NO_NODE || alone->laps.count != first_lap[index + 1] - first_lap[index])
        return false;
    ranks->ranks.at[index] = alone->ranks.at[0];
    for (size_t i = 0; i < alone->laps.count; i++)
        ranks->laps.at[first_lap[index] + i] = alone->laps.at[i];
    ranks->nodes += alone->nodes;
    ranks->host_exchanges += alone->host_exchanges;
    return true;
}
