#include "collect/sentry.h"

#include "model/labels.h"

#define QUIET_NS FLP_SECOND
#define SLOTS 20
#define DROPS_WINDOW_NS FLP_SECOND
/* A rate is taken over this long, or as long as this many items should take if that is more. */
#define FPS_WINDOW_NS (2 * FLP_SECOND)
#define FPS_WINDOW_ITEMS 4
#define SWEEP_NS (FPS_WINDOW_NS / SLOTS / 2)

/* Counts in the latest SLOTS whole slots of time, and in the one that is filling. */
struct tally {
    int64_t slot_ns;
    int64_t first, latest; /* slots */
    uint64_t total;
    uint64_t counts[SLOTS + 1];
};

/* One condition, for one source. */
struct flp_post {
    const struct flp_condition *condition;
    uint32_t source;
    bool applies, has_held;
    bool counts_arrivals; /* and no longer births */
    int64_t held_at;
    struct tally tally;
};

static void tally_restart(struct tally *tally, int64_t time)
{
    const int64_t slot = time / tally->slot_ns;
    *tally = (struct tally){ .slot_ns = tally->slot_ns, .first = slot, .latest = slot };
}

static void tally_add(struct tally *tally, int64_t time, uint64_t count)
{
    const int64_t slot = time / tally->slot_ns;
    tally->latest = FLP_MAX(tally->latest, slot - (SLOTS + 1));
    while (tally->latest < slot) {
        uint64_t *stale = &tally->counts[++tally->latest % (SLOTS + 1)];
        tally->total -= *stale;
        *stale = 0;
    }
    tally->counts[tally->latest % (SLOTS + 1)] += count;
    tally->total += count;
}

/* NAN until the whole slots lie after the first, which was only partly seen. */
static double tally_per_second(const struct tally *tally)
{
    const uint64_t count = tally->total - tally->counts[tally->latest % (SLOTS + 1)];
    return tally->latest - tally->first > SLOTS
               ? flp_ratio(count, (uint64_t)tally->slot_ns * SLOTS) * FLP_SECOND
               : (double)NAN;
}

static int64_t slot_ns_of(const struct flp_condition *condition)
{
    if (condition->kind != FLP_WHEN_FPS)
        return DROPS_WINDOW_NS / (SLOTS + 1);
    const int64_t for_items = (int64_t)(FPS_WINDOW_ITEMS * FLP_SECOND / condition->amount);
    return FLP_MAX(for_items, FPS_WINDOW_NS) / SLOTS;
}

/* NULL for want of memory. Source 0 stands for all together. */
static struct flp_post *post_for(struct flp_sentry *sentry, size_t index, uint32_t source,
                                 int64_t time)
{
    struct flp_post *post = flp_keyed_get(&sentry->posts, flp_map_pair((uint32_t)index, source));
    if (!post || post->condition)
        return post;
    const struct flp_catalog *catalog = sentry->summarizer.catalog;
    const struct flp_condition *condition = &sentry->conditions[index];
    *post = (struct flp_post){ condition, source, .tally.slot_ns = slot_ns_of(condition) };
    post->applies =
        source == 0 || (flp_catalog_is_source(catalog, source) &&
                        (!*condition->source ||
                         flp_name_answers_to(&catalog->names.at[source], condition->source)));
    tally_restart(&post->tally, time);
    return post;
}

static void note_held(struct flp_sentry *sentry, struct flp_post *post, struct flp_breach breach)
{
    const bool is_new = !post->has_held || breach.time - post->held_at > QUIET_NS;
    post->has_held = true;
    post->held_at = breach.time;
    breach.condition = post->condition;
    breach.source = post->source;
    if (is_new && post->applies)
        sentry->listener->breached(sentry->listener, &breach);
}

static void count_arrival(struct flp_post *post, int64_t time)
{
    if (!post->counts_arrivals)
        tally_restart(&post->tally, time);
    post->counts_arrivals = true;
    tally_add(&post->tally, time, 1);
}

static bool on_arrival(struct flp_arrival_listener *self, const struct flp_strand *strand,
                       uint32_t sink, int64_t time)
{
    struct flp_sentry *sentry = (void *)((char *)self - offsetof(struct flp_sentry, arrivals));
    const struct flp_origin *origin = strand->origin;
    const int64_t latency = time - origin->born;
    for (size_t i = 0; i < sentry->condition_count; i++) {
        const struct flp_condition *condition = &sentry->conditions[i];
        const bool is_late = condition->kind == FLP_WHEN_LATENCY && latency > condition->ns;
        if (!is_late && (condition->kind != FLP_WHEN_FPS || sink != origin->first_sink))
            continue;
        struct flp_post *post = post_for(sentry, i, origin->source, time);
        if (!post)
            return false;
        if (is_late)
            note_held(sentry, post,
                      (struct flp_breach){ .time = time,
                                           .place = sink,
                                           .item = origin->id,
                                           .born = origin->born,
                                           .ns = latency });
        else
            count_arrival(post, time);
    }
    return true;
}

static bool take_birth(struct flp_sentry *sentry, size_t index, const struct flp_event *event)
{
    const struct flp_condition *condition = &sentry->conditions[index];
    const int64_t lag = (int64_t)event->value;
    const bool is_late = condition->kind == FLP_WHEN_LAG && event->detail && lag > condition->ns;
    if (!event->subject || (!is_late && condition->kind != FLP_WHEN_FPS))
        return true;
    struct flp_post *post = post_for(sentry, index, event->subject, event->time);
    if (post && is_late)
        note_held(sentry, post,
                  (struct flp_breach){
                      .time = event->time, .item = event->item, .born = event->time, .ns = lag });
    else if (post && !post->counts_arrivals)
        tally_add(&post->tally, event->time, 1);
    return post != NULL;
}

static bool count_drop(struct flp_sentry *sentry, size_t index, uint32_t source,
                       const struct flp_origin *origin, const struct flp_event *event)
{
    struct flp_post *post = post_for(sentry, index, source, event->time);
    if (!post)
        return false;
    tally_add(&post->tally, event->time, 1);
    const double drops = (double)post->tally.total;
    if (drops > post->condition->amount)
        note_held(sentry, post,
                  (struct flp_breach){ .time = event->time,
                                       .place = event->subject,
                                       .item = origin ? origin->id : 0,
                                       .born = origin ? origin->born : 0,
                                       .ns = DROPS_WINDOW_NS,
                                       .amount = drops });
    return true;
}

static bool take_drop(struct flp_sentry *sentry, size_t index, const struct flp_event *event)
{
    const struct flp_condition *condition = &sentry->conditions[index];
    if (condition->kind != FLP_WHEN_DROPS || flp_drop_is_by_design(event->detail))
        return true;
    const struct flp_live_item *item =
        flp_lineage_find(&sentry->summarizer.flow.lineage, event->item);
    const uint32_t origins = item ? item->strand_count : 0;
    if (!*condition->source)
        return count_drop(sentry, index, 0, origins ? item->strands[0].origin : NULL, event);
    bool ok = true;
    for (uint32_t i = 0; ok && i < origins; i++) {
        const struct flp_origin *origin = item->strands[i].origin;
        ok = !origin->source || count_drop(sentry, index, origin->source, origin, event);
    }
    return ok;
}

/* Items may have passed unseen, so no rate is known until a whole window has gone by. */
static void forget_rates(struct flp_sentry *sentry, int64_t time)
{
    for (size_t i = 0; i < sentry->posts.count; i++) {
        struct flp_post *post = &sentry->posts.at[i];
        if (post->condition->kind == FLP_WHEN_FPS && post->tally.total)
            tally_restart(&post->tally, time);
    }
}

static bool is_of_interest(const struct flp_event *event)
{
    return event->kind == FLP_EVENT_BORN || event->kind == FLP_EVENT_DROPPED ||
           event->kind == FLP_EVENT_GAP_END;
}

static bool look_at(struct flp_sentry *sentry, const struct flp_event *event)
{
    if (event->kind == FLP_EVENT_GAP_END) {
        forget_rates(sentry, event->time);
        return true;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < sentry->condition_count; i++)
        ok = event->kind == FLP_EVENT_BORN ? take_birth(sentry, i, event)
                                           : take_drop(sentry, i, event);
    return ok;
}

/* An event of interest is looked at before the summarizer takes it, and forgets a dropped item. */
static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_sentry *sentry = (struct flp_sentry *)self;
    bool ok = count == 0 || flp_summarizer_prepare(&sentry->summarizer, events[0].time);
    for (size_t first = 0, end; ok && first < count; first = end) {
        for (end = first + 1; end < count && !is_of_interest(&events[end]);)
            end++;
        ok = (!is_of_interest(&events[first]) || look_at(sentry, &events[first])) &&
             flp_summarizer_take(&sentry->summarizer, events + first, end - first);
    }
    return ok ? FLP_OK : flp_fail_memory(err);
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    struct flp_sentry *sentry = (struct flp_sentry *)self;
    (void)err;
    if (time - sentry->swept_at < SWEEP_NS || sentry->summarizer.open_gaps.count)
        return FLP_OK;
    sentry->swept_at = time;
    for (size_t i = 0; i < sentry->posts.count; i++) {
        struct flp_post *post = &sentry->posts.at[i];
        if (post->condition->kind != FLP_WHEN_FPS)
            continue;
        tally_add(&post->tally, time, 0);
        const double fps = tally_per_second(&post->tally);
        if (fps < post->condition->amount)
            note_held(sentry, post,
                      (struct flp_breach){
                          .time = time, .ns = post->tally.slot_ns * SLOTS, .amount = fps });
    }
    return FLP_OK;
}

void flp_sentry_init(struct flp_sentry *sentry, const struct flp_catalog *catalog,
                     const struct flp_condition *conditions, size_t count,
                     struct flp_breach_listener *listener)
{
    *sentry = (struct flp_sentry){
        .consumer = { .events = on_events, .watermark = on_watermark },
        .arrivals = { on_arrival },
        .listener = listener,
        .conditions = conditions,
        .condition_count = count,
    };
    flp_summarizer_init(&sentry->summarizer, catalog);
    sentry->summarizer.flow.listener = &sentry->arrivals;
}

void flp_sentry_free(struct flp_sentry *sentry)
{
    flp_summarizer_free(&sentry->summarizer);
    flp_keyed_free(&sentry->posts);
}
