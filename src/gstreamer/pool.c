#include "gstreamer/pool.h"

#define SET_BITS 9
#define WAYS 4

struct slot {
    _Atomic(const void *) successor; /* the next buffer that the same element filled */
    _Atomic uint64_t serial;         /* among those */
    _Atomic int64_t filled_at, until;
    _Atomic flp_stream stream, slowest_stream;
    _Atomic int64_t entered, longest_stay;
};

/* A cache without a lock: an eviction or a race loses one wait, which then counts as work. */
static struct set {
    _Atomic(const void *) buffers[WAYS];
    struct slot slots[WAYS];
} sets[1 << SET_BITS];

static struct set *set_for(const void *buffer)
{
    return &sets[(uintptr_t)buffer * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SET_BITS)];
}

static struct slot *watched(const void *buffer)
{
    struct set *set = set_for(buffer);
    for (size_t way = 0; buffer && way < WAYS; way++)
        if (set->buffers[way] == buffer)
            return &set->slots[way];
    return NULL;
}

static struct slot *start_watching(const void *buffer)
{
    struct set *set = set_for(buffer);
    size_t oldest = 0;
    for (size_t way = 1; way < WAYS; way++)
        if (set->slots[way].filled_at < set->slots[oldest].filled_at)
            oldest = way;
    set->buffers[oldest] = buffer;
    return &set->slots[oldest];
}

bool pool_is_bounded(struct port *outlet, GstBuffer *buffer)
{
    if (!buffer || !buffer->pool || outlet->element->traits.prompt || !outlet->element->stage)
        return false;
    if (G_UNLIKELY(outlet->out.pool.address != buffer->pool)) {
        g_autoptr(GstStructure) config = gst_buffer_pool_get_config(buffer->pool);
        guint size = 0;
        gst_structure_get_uint(config, "max-buffers", &size);
        outlet->out.pool.size = size;
        outlet->out.pool.address = buffer->pool;
    }
    return outlet->out.pool.size > 0;
}

static void end_stay(struct slot *slot, int64_t now)
{
    if (slot->stream && now - slot->entered >= slot->longest_stay) {
        slot->longest_stay = now - slot->entered;
        slot->slowest_stream = slot->stream;
    }
}

/* Sinks and mixers keep a buffer until the next one comes. That is believed only of a pool that
 * has been gone through entirely, and that is too large for the next one to be always in use. */
static struct pool_use previous_use(struct slot *slot, const struct outlet_pool *pool, int64_t now)
{
    const struct slot *successor = watched(slot->successor);
    const bool ran_out = pool->size > 2 && pool->filled - slot->serial >= pool->size;
    const int64_t seen = slot->until, replaced = successor && ran_out ? successor->until : seen;
    end_stay(slot, MIN(seen, now));
    return (struct pool_use){ MAX(seen, replaced), slot->slowest_stream };
}

struct pool_use pool_reuse(struct port *outlet, const void *buffer, int64_t now)
{
    struct outlet_pool *pool = &outlet->out.pool;
    struct slot *slot = watched(buffer), *predecessor = watched(pool->latest);
    pool->filled++;
    pool->latest = buffer;
    const struct pool_use use = slot ? previous_use(slot, pool, now) : (struct pool_use){ 0 };
    if (predecessor)
        predecessor->successor = buffer;
    if (!slot)
        slot = start_watching(buffer);
    slot->filled_at = now;
    slot->successor = NULL;
    slot->serial = pool->filled;
    slot->stream = slot->slowest_stream = 0;
    slot->longest_stay = 0;
    return use;
}

void pool_note_seen(const void *buffer, int64_t until)
{
    struct slot *slot = watched(buffer);
    if (slot)
        slot->until = until;
}

void pool_note_stream(const void *buffer, flp_stream stream, int64_t now)
{
    struct slot *slot = watched(buffer);
    if (!slot)
        return;
    end_stay(slot, now);
    slot->stream = stream;
    slot->entered = now;
}
