#include "analysis/check/repair.h"

#include "analysis/check/deduce.h"
#include "analysis/check/job_rules.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct flp_rule stray_end = { .title = "ends with no span to close, dropped" };
static const struct flp_rule new_id = { .title = "nodes that shared an id, renumbered" };
static const struct flp_rule dropped_links[] = {
    [FLP_LINK_DANGLES] = { .title = "dependencies on nodes that do not exist, dropped" },
    [FLP_LINK_LOOPS] = { .title = "dependencies of nodes on themselves, dropped" },
    [FLP_LINK_REPEATS] = { .title = "dependencies listed twice, listed once" },
};

/* The second pass, which knows what each event became in the job. */
struct replay {
    struct flp_repairer *repairer;
    uint8_t *flaws;       /* by link */
    uint8_t *deduced;     /* by exchange: a bit for each enum flp_fact */
    struct flp_map named; /* the ids that links name, if any id is shared */
    uint64_t spare_id;
    uint32_t nodes, links; /* how many have passed */
    struct flp_event batch[FLP_EVENT_BATCH];
    size_t batched;
};

/* Ids may differ and share a key, which only makes the repair more careful. */
static uint64_t key_of(const struct flp_job *job, uint32_t node)
{
    return (job->nodes.at[node].id * FLP_MAP_SPREAD +
            flp_job_rank_of(job, node) * UINT64_C(0xd6e8feb86659fd93)) |
           1;
}

static bool note_ids(struct replay *replay, const struct flp_job *job)
{
    bool any_is_shared = false;
    for (uint32_t node = 0; node < job->nodes.count; node++) {
        replay->spare_id = FLP_MAX(replay->spare_id, flp_add_saturating(job->nodes.at[node].id, 1));
        any_is_shared |= (job->nodes.at[node].flags & FLP_NODE_DUPLICATE) != 0;
    }
    for (size_t at = 0; any_is_shared && at < job->links.count; at++)
        if (job->links.at[at].node != FLP_NO_NODE &&
            !flp_map_insert(&replay->named, key_of(job, job->links.at[at].node)))
            return false;
    return true;
}

static enum flp_status flush(struct replay *replay, struct flp_error *err)
{
    const size_t count = replay->batched;
    replay->batched = 0;
    return count ? flp_consume(replay->repairer->next, replay->batch, count, err) : FLP_OK;
}

/* Which of two namesakes a link means is not for us to say. */
static void renumber(struct replay *replay, uint32_t node, struct flp_event *event)
{
    const struct flp_job *job = &replay->repairer->job;
    if (!(job->nodes.at[node].flags & FLP_NODE_DUPLICATE) || replay->spare_id == UINT64_MAX ||
        flp_map_find(&replay->named, key_of(job, node)))
        return;
    event->value = replay->spare_id++;
    flp_findings_add(replay->repairer->mended, &new_id, 1, flp_site_of(job, node),
                     "node %s is now %" PRIu64, flp_mention_of(job, node).text, event->value);
}

static void add_facts(struct replay *replay, uint32_t index, struct flp_event event)
{
    const struct flp_exchange *exchange = &replay->repairer->job.exchanges.at[index];
    const int64_t values[] = { [FLP_FACT_OPERATION] = exchange->operation,
                               [FLP_FACT_BYTES] = exchange->bytes,
                               [FLP_FACT_PEER] = exchange->peer,
                               [FLP_FACT_TAG] = exchange->tag };
    event.kind = FLP_EVENT_FACT;
    for (event.detail = 0; event.detail < FLP_COUNT(values); event.detail++) {
        event.value = (uint64_t)values[event.detail];
        if (replay->deduced[index] >> event.detail & 1)
            replay->batch[replay->batched++] = event;
    }
}

/* Links of a newer release pass untouched. */
static bool is_known_link(const struct flp_event *event)
{
    return event->kind == FLP_EVENT_LINK && flp_link_kind_of(event->detail) <= FLP_LINK_AWAIT;
}

/* Such as one that says "unknown", where the fact is now deduced. */
static bool is_outdated_fact(const struct replay *replay, const struct flp_event *event)
{
    if (event->kind != FLP_EVENT_FACT || event->detail > FLP_FACT_TAG || replay->nodes == 0)
        return false;
    const uint32_t exchange = replay->repairer->job.nodes.at[replay->nodes - 1].exchange;
    return exchange != FLP_NO_NODE && replay->deduced[exchange] >> event->detail & 1;
}

static void pass(struct replay *replay, const struct flp_event *event)
{
    const struct flp_job *job = &replay->repairer->job;
    if (is_known_link(event) && replay->flaws[replay->links++] != FLP_LINK_SOUND) {
        flp_report_link(job, replay->nodes - 1, &job->links.at[replay->links - 1],
                        &dropped_links[replay->flaws[replay->links - 1]], replay->repairer->mended);
        return;
    }
    if (is_outdated_fact(replay, event))
        return;
    replay->batch[replay->batched++] = *event;
    if (event->kind != FLP_EVENT_NODE)
        return;
    const uint32_t node = replay->nodes++;
    renumber(replay, node, &replay->batch[replay->batched - 1]);
    if (job->nodes.at[node].exchange != FLP_NO_NODE)
        add_facts(replay, job->nodes.at[node].exchange, *event);
}

static enum flp_status replay_all(struct replay *replay, struct flp_error *err)
{
    enum { MOST_PER_EVENT = 2 + FLP_FACT_TAG };
    struct flp_cursor held = flp_cursor_over(flp_buffer_bytes(&replay->repairer->spool.bytes));
    enum flp_status status = FLP_OK;
    for (struct flp_event event = { 0 }; status == FLP_OK && flp_spool_next(&held, &event);) {
        pass(replay, &event);
        if (replay->batched + MOST_PER_EVENT > FLP_EVENT_BATCH)
            status = flush(replay, err);
    }
    return status == FLP_OK ? flush(replay, err) : status;
}

enum flp_status flp_repairer_finish(struct flp_repairer *repairer, struct flp_error *err)
{
    struct flp_job *job = &repairer->job;
    enum flp_status status = flp_job_finish(job, err);
    if (status != FLP_OK)
        return status;
    struct replay replay = { .repairer = repairer,
                             .flaws = flp_find_link_flaws(job),
                             .deduced = flp_deduce_facts(job, repairer->mended) };
    status = replay.flaws && replay.deduced && note_ids(&replay, job) ? replay_all(&replay, err)
                                                                      : flp_fail_memory(err);
    free(replay.flaws);
    free(replay.deduced);
    flp_map_free(&replay.named);
    return status == FLP_OK && repairer->mended->failed ? flp_fail_memory(err) : status;
}

/* A node or a link that belongs to no span is not kept, so that the replay can count them off. */
static enum flp_status hold(struct flp_repairer *repairer, const struct flp_event *event,
                            struct flp_error *err)
{
    struct flp_job *job = &repairer->job;
    const size_t before = job->nodes.count + job->links.count;
    const enum flp_status status = flp_consume(&job->consumer, event, 1, err);
    const bool is_void = (event->kind == FLP_EVENT_NODE || is_known_link(event)) &&
                         job->nodes.count + job->links.count == before;
    return status != FLP_OK || is_void || flp_spool_add(&repairer->spool, event)
               ? status
               : flp_fail_memory(err);
}

static enum flp_status hand_on(struct flp_repairer *repairer, const struct flp_event *events,
                               size_t count, struct flp_error *err)
{
    if (count && !flp_catalog_is_execution(repairer->job.catalog))
        return flp_consume(repairer->next, events, count, err);
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < count; i++)
        status = hold(repairer, &events[i], err);
    return status;
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_repairer *repairer = (struct flp_repairer *)self;
    enum flp_status status = FLP_OK;
    size_t first = 0;
    for (size_t i = 0; status == FLP_OK && i < count; i++) {
        if (!flp_audit_take(&repairer->audit, &events[i]))
            return flp_fail_memory(err);
        if (!repairer->audit.is_stray)
            continue;
        flp_audit_report(&repairer->audit, repairer->mended, &stray_end, 1, &events[i]);
        status = hand_on(repairer, events + first, i - first, err);
        first = i + 1;
    }
    return status == FLP_OK ? hand_on(repairer, events + first, count - first, err) : status;
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    struct flp_repairer *repairer = (struct flp_repairer *)self;
    flp_audit_reach(&repairer->audit, time);
    return repairer->spool.bytes.size ? FLP_OK : flp_consume_watermark(repairer->next, time, err);
}

void flp_repairer_init(struct flp_repairer *repairer, const struct flp_catalog *catalog,
                       struct flp_findings *mended, struct flp_consumer *next)
{
    *repairer = (struct flp_repairer){
        .consumer = { on_events, on_watermark, next->ignores_attributes, false, NULL },
        .next = next,
        .mended = mended,
        .audit = { .catalog = catalog, .findings = &repairer->unheeded },
    };
    flp_job_init(&repairer->job, catalog);
}

void flp_repairer_free(struct flp_repairer *repairer)
{
    flp_audit_free(&repairer->audit);
    flp_findings_free(&repairer->unheeded);
    flp_job_free(&repairer->job);
    flp_buffer_free(&repairer->spool.bytes);
}
