#include "collect/producer.h"

#include "model/event.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_ATTEMPTS 20
#define LOCK_REST_NS (5 * FLP_MS)

static enum flp_status hold(struct flp_producer *producer, size_t size, struct flp_error *err)
{
    const struct flp_control *control = producer->control;
    if (control->magic != FLP_SHARED_MAGIC || control->version != FLP_SHARED_VERSION)
        return flp_fail(err, FLP_ERR_UNSUPPORTED,
                        "process %d uses the libflowprof of another release", producer->pid);
    producer->block_count = control->block_count;
    if (producer->block_count == 0 || producer->block_count > FLP_MAX_BLOCKS ||
        flp_shared_size(producer->block_count) > size)
        return flp_fail(err, FLP_ERR_FORMAT, "process %d has overwritten its control page",
                        producer->pid);
    producer->bookmarks = calloc(producer->block_count, sizeof *producer->bookmarks);
    return producer->bookmarks ? FLP_OK : flp_fail_memory(err);
}

static enum flp_status map(struct flp_producer *producer, int fd, struct flp_error *err)
{
    const pid_t pid = producer->pid;
    struct stat status;
    const int seals = fcntl(fd, F_GET_SEALS);
    /* Memory that could shrink under us would end the collector with SIGBUS. */
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &status) != 0 ||
        (size_t)status.st_size < flp_shared_size(1) ||
        (size_t)status.st_size > flp_shared_size(FLP_MAX_BLOCKS))
        return flp_fail(err, FLP_ERR_FORMAT, "process %d sent something other than its pool", pid);
    const size_t size = (size_t)status.st_size;
    void *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapping == MAP_FAILED)
        return flp_fail_errno(err, "cannot map the shared memory of process %d", pid);
    producer->control = mapping;
    producer->mapped_bytes = size;
    return hold(producer, size, err);
}

static void let_go(struct flp_producer *producer)
{
    if (producer->mapped_bytes)
        munmap(producer->control, producer->mapped_bytes);
    free(producer->names.at);
    free(producer->bookmarks);
    free(producer->pending.at);
    flp_map_free(&producer->tracks);
    flp_masker_free(&producer->masker);
    flp_meter_reader_free(producer->meters);
}

static enum flp_status keep_if(struct flp_producer *producer, enum flp_status status)
{
    if (status != FLP_OK)
        let_go(producer);
    return status;
}

enum flp_status flp_producer_map(struct flp_producer *producer, int fd, pid_t pid,
                                 struct flp_error *err)
{
    *producer = (struct flp_producer){ .pid = pid };
    const enum flp_status status = map(producer, fd, err);
    if (status == FLP_OK) {
        _Atomic uint32_t *owner = &producer->control->owner;
        atomic_store(owner, (atomic_load(owner) & FLP_OWNER_LOCKS) | (uint32_t)getpid());
    }
    return keep_if(producer, status);
}

static enum flp_status refuse_busy(const struct flp_producer *producer, struct flp_error *err)
{
    const uint32_t owner = atomic_load(&producer->control->owner) & ~FLP_OWNER_LOCKS;
    if (owner == 0 || owner == FLP_OWNER_UNNAMED)
        return flp_fail(err, FLP_ERR_BUSY, "process %d is already being recorded", producer->pid);
    return flp_fail(err, FLP_ERR_BUSY, "process %d is already being recorded, by process %u",
                    producer->pid, owner);
}

/* Whoever has the lock knows that an owner which had it has gone. */
static enum flp_status switch_on(struct flp_producer *producer, bool has_lock,
                                 enum flp_switch_state source, struct flp_error *err)
{
    struct flp_control *control = producer->control;
    uint32_t owner = atomic_load(&control->owner), clock = FLP_SWITCH_OFF;
    if (!atomic_compare_exchange_strong(&control->clock, &clock, source) && clock != source)
        return flp_fail(err, FLP_ERR_UNSUPPORTED,
                        "process %d was first recorded with another clock; %s", producer->pid,
                        source == FLP_SWITCH_COUNTER ? "set " FLP_ENV_CLOCK "=monotonic"
                                                     : "unset " FLP_ENV_CLOCK);
    const bool is_free = owner == 0 || (has_lock && owner & FLP_OWNER_LOCKS);
    const uint32_t self = (uint32_t)getpid() | (has_lock ? FLP_OWNER_LOCKS : 0);
    if (!is_free || !atomic_compare_exchange_strong(&control->owner, &owner, self))
        return refuse_busy(producer, err);
    producer->lost_reported = atomic_load(&control->lost);
    atomic_store(&control->state, source);
    return FLP_OK;
}

enum flp_status flp_producer_attach(struct flp_producer *producer, struct flp_control *control,
                                    pid_t pid, const struct flp_clock *clock, struct flp_error *err)
{
    *producer =
        (struct flp_producer){ .control = control, .pid = pid, .first_stamp = clock->latest.stamp };
    const enum flp_status status = hold(producer, SIZE_MAX, err);
    return keep_if(producer,
                   status == FLP_OK ? switch_on(producer, false, clock->source, err) : status);
}

/* The process itself holds the lock for a moment when it finds its collector gone, and a collector
 * that was killed holds it until the kernel has cleared up. Returns an errno. */
static int lock_patiently(int fd)
{
    int error = flp_shared_lock(fd, F_WRLCK);
    for (int i = 0; error == EAGAIN && i < LOCK_ATTEMPTS; i++) {
        nanosleep(&(struct timespec){ .tv_nsec = LOCK_REST_NS }, NULL);
        error = flp_shared_lock(fd, F_WRLCK);
    }
    return error;
}

enum flp_status flp_producer_take(struct flp_producer *producer, int fd, pid_t pid,
                                  const struct flp_clock *clock, struct flp_error *err)
{
    *producer = (struct flp_producer){ .pid = pid, .first_stamp = clock->latest.stamp };
    const enum flp_status status = map(producer, fd, err);
    if (status != FLP_OK)
        return keep_if(producer, status);
    const int error = lock_patiently(fd);
    return keep_if(producer, error == EAGAIN ? refuse_busy(producer, err)
                                             : switch_on(producer, error == 0, clock->source, err));
}

void flp_producer_switch_off(struct flp_producer *producer)
{
    atomic_store(&producer->control->state, FLP_SWITCH_OFF);
}

void flp_producer_close(struct flp_producer *producer)
{
    flp_producer_switch_off(producer);
    atomic_store(&producer->control->owner, 0);
    let_go(producer);
}

static uint32_t catalog_id(const struct flp_producer *producer, uint32_t id)
{
    return id < producer->names.count ? producer->names.at[id] : 0;
}

static enum flp_status enter_name(struct flp_producer *producer, const struct flp_entry *entry,
                                  const uint8_t *text, struct flp_catalog *catalog,
                                  struct flp_error *err)
{
    struct flp_declaration declaration = {
        .kind = entry->kind == FLP_ENTRY_STREAM ? FLP_NAME_STREAM
                : entry->kind == FLP_ENTRY_KEY  ? FLP_NAME_KEY
                                                : FLP_NAME_STAGE,
        .name = { text, entry->name_size },
        .scope = { text + entry->name_size, entry->scope_size },
        .type = { text + entry->name_size + entry->scope_size, entry->text_size },
        .traits = {
            .flags = (entry->kind == FLP_ENTRY_SOURCE ? FLP_NAME_SOURCE : 0U) |
                     (entry->back_edge ? FLP_NAME_BACK_EDGE : 0U),
            .when_full = entry->when_full,
            .from = catalog_id(producer, entry->from),
            .to = catalog_id(producer, entry->to),
            .capacity = entry->capacity,
            .capacity_bytes = entry->capacity_bytes,
            .capacity_ns = entry->capacity_ns,
        },
    };
    if (entry->kind == FLP_ENTRY_METADATA)
        return flp_enter_metadata(catalog, declaration.name, declaration.type, err);
    if (entry->id == 0 || entry->id >= FLP_RECORD_ID_LIMIT)
        return FLP_OK;
    uint32_t *id = flp_array_slot(&producer->names, entry->id);
    if (!id || !flp_masker_mask(&producer->masker, entry->id, &declaration))
        return flp_fail_memory(err);
    flp_catalog_let_go(catalog, *id);
    const enum flp_status status = flp_catalog_declare(catalog, &declaration, id, err);
    flp_catalog_hold(catalog, *id);
    return status == FLP_ERR_LIMIT ? FLP_OK : status; /* its events go under "(unknown)" */
}

static enum flp_status read_names(struct flp_producer *producer, struct flp_catalog *catalog,
                                  struct flp_error *err)
{
    const uint8_t *table = flp_shared_names(producer->control);
    const size_t claimed = atomic_load(&producer->control->names_used);
    const size_t used = FLP_MIN(claimed, FLP_NAMES_BYTES);
    enum flp_status status = FLP_OK;
    while (status == FLP_OK && producer->names_read + sizeof(struct flp_entry) <= used) {
        struct flp_entry entry;
        memcpy(&entry, table + producer->names_read, sizeof entry);
        const size_t end = producer->names_read + flp_entry_size(&entry);
        if (end > used)
            break;
        status =
            enter_name(producer, &entry, table + producer->names_read + sizeof entry, catalog, err);
        producer->names_read = end;
    }
    return status;
}

/* False for want of memory. */
static bool note_if_pending(struct flp_producer *producer, uint32_t index)
{
    const struct flp_block *block = &flp_shared_blocks(producer->control)[index];
    /* In this order: a block seen as sealed gains no more records. */
    const bool sealed = atomic_load_explicit(&block->sealed, memory_order_acquire);
    const uint32_t committed = atomic_load_explicit(&block->committed, memory_order_acquire);
    if (!sealed && committed <= producer->bookmarks[index].words_read)
        return true;
    struct flp_pending_block *pending = flp_array_push(&producer->pending);
    if (pending)
        *pending =
            (struct flp_pending_block){ block->thread, block->sequence, index,
                                        FLP_MIN(committed, (uint32_t)FLP_BLOCK_WORDS), sealed };
    return pending != NULL;
}

static int by_thread_and_sequence(const void *left, const void *right)
{
    const struct flp_pending_block *a = left, *b = right;
    /* Sequence numbers wrap, but those in the pool at one time lie close together. */
    return a->thread != b->thread ? FLP_COMPARE(a->thread, b->thread)
                                  : FLP_COMPARE((int32_t)(a->sequence - b->sequence), 0);
}

enum flp_status flp_producer_scan(struct flp_producer *producer, struct flp_catalog *catalog,
                                  struct flp_error *err)
{
    producer->pending.count = 0;
    for (uint32_t first = 0; first < producer->block_count; first += 64) {
        uint64_t taken = atomic_load(&producer->control->taken[first / 64]);
        for (; taken; taken &= taken - 1) {
            const uint32_t index = first + (uint32_t)__builtin_ctzll(taken);
            if (index < producer->block_count && !note_if_pending(producer, index))
                return flp_fail_memory(err);
        }
    }
    flp_array_sort(&producer->pending, by_thread_and_sequence);
    return read_names(producer, catalog, err);
}

enum flp_status flp_producer_track(struct flp_producer *producer,
                                   const struct flp_pending_block *pending,
                                   struct flp_catalog *catalog, uint32_t *track,
                                   struct flp_error *err)
{
    struct flp_map_entry *entry =
        flp_map_insert(&producer->tracks, flp_map_pair(0, pending->thread));
    if (!entry)
        return flp_fail_memory(err);
    const struct flp_control *control = producer->control;
    const struct flp_block *block = &flp_shared_blocks(producer->control)[pending->index];
    const struct flp_thread_name name = flp_mask_thread_name(
        (struct flp_bytes){ (const uint8_t *)block->thread_name, sizeof block->thread_name });
    const struct flp_bytes program = { (const uint8_t *)control->program, sizeof control->program };
    *track = (uint32_t)entry->index;
    const enum flp_status status = flp_catalog_set_track(
        catalog, track, (uint64_t)producer->pid, block->tid, flp_bytes_of(name.text), program, err);
    entry->index = *track;
    return status;
}

void flp_producer_free_block(struct flp_producer *producer, uint32_t index)
{
    struct flp_block *block = &flp_shared_blocks(producer->control)[index];
    producer->bookmarks[index] = (struct flp_bookmark){ 0 };
    atomic_store_explicit(&block->committed, 0, memory_order_relaxed);
    atomic_store_explicit(&block->sealed, 0, memory_order_relaxed);
    atomic_fetch_and(&producer->control->taken[index / 64], ~(UINT64_C(1) << index % 64));
}

bool flp_producer_stopped_losing(struct flp_producer *producer)
{
    const uint64_t before = producer->lost_last_round;
    producer->lost_last_round = atomic_load(&producer->control->lost);
    return producer->lost_last_round == before;
}

uint64_t flp_producer_take_lost(struct flp_producer *producer, uint64_t limit)
{
    const uint64_t lost = atomic_load(&producer->control->lost);
    const uint64_t unreported = lost > producer->lost_reported ? lost - producer->lost_reported : 0;
    const uint64_t taken = FLP_MIN(unreported, limit);
    producer->lost_reported += taken;
    producer->lost_unnoted += taken;
    return taken;
}
