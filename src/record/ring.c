#include "record/ring.h"

#include "record/copies.h"
#include "record/process.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

/* A block keeps room for an epoch and a last record: the start of a gap, or the thread's end. */
#define USABLE_WORDS ((uint32_t)FLP_BLOCK_WORDS - 3)
#define EPOCH_WORDS 2
/* A thread that fills its blocks faster than this does not ask for its name again each time. */
#define NAME_LASTS_TICKS (UINT64_C(1) << 20)

FLP_THREAD_LOCAL struct flp_ring flp_ring;

static pthread_key_t thread_watch;
static atomic_bool watching;
static _Atomic uint32_t threads_seen;
/* Blocks are taken lowest first, so those that have their pages form a prefix of the pool. */
static _Atomic uint32_t blocks_faulted_in;

static uint64_t read_stamp(uint32_t state)
{
    return state == FLP_SWITCH_COUNTER ? flp_read_counter()
                                       : (uint64_t)flp_clock_ns(CLOCK_MONOTONIC);
}

/* Asking for the pages turns a shortage into an error, where touching them could raise SIGBUS.
 * Kernels before 5.14 do not know the request; there the pages come as they are touched. */
static bool fault_in(struct flp_block *block, uint32_t index)
{
    if (index < atomic_load_explicit(&blocks_faulted_in, memory_order_relaxed))
        return true;
    if (madvise(block, sizeof *block, MADV_POPULATE_WRITE) != 0 &&
        (errno == ENOMEM || errno == EFAULT))
        return false;
    atomic_store_explicit(&blocks_faulted_in, index + 1, memory_order_relaxed);
    return true;
}

static struct flp_block *take_block(struct flp_control *control)
{
    const uint32_t count = control->block_count;
    for (uint32_t first = 0; first < count; first += 64) {
        _Atomic uint64_t *word = &control->taken[first / 64];
        uint64_t taken = atomic_load_explicit(word, memory_order_relaxed);
        while (~taken != 0) {
            const uint32_t index = first + (uint32_t)__builtin_ctzll(~taken);
            const uint64_t bit = UINT64_C(1) << index % 64;
            if (index >= count || !fault_in(&flp_shared_blocks(control)[index], index))
                return NULL;
            taken = atomic_fetch_or(word, bit);
            if (!(taken & bit))
                return &flp_shared_blocks(control)[index];
        }
    }
    return NULL;
}

/* The caller has made sure of the room. */
static void append(struct flp_ring *ring, uint64_t stamp, enum flp_record_type type, uint32_t id,
                   const uint64_t *words, uint32_t count)
{
    uint64_t *out = ring->block->words;
    if (stamp >> 32 != ring->epoch) {
        ring->epoch = (uint32_t)(stamp >> 32);
        out[ring->used++] = flp_head(FLP_RECORD_EPOCH, 1, 0, 0);
        out[ring->used++] = ring->epoch;
    }
    out[ring->used++] = flp_head(type, count, id, (uint32_t)stamp);
    for (uint32_t i = 0; i < count; i++)
        out[ring->used++] = words[i];
    atomic_store_explicit(&ring->block->committed, ring->used, memory_order_release);
}

static void seal_block(struct flp_ring *ring)
{
    atomic_store_explicit(&ring->block->sealed, 1, memory_order_release);
    ring->block = NULL;
    ring->fast_limit = 0;
}

static void identify_thread(struct flp_ring *ring, uint64_t stamp)
{
    if (!ring->thread) {
        ring->thread = atomic_fetch_add(&threads_seen, 1) + 1;
        ring->tid = (uint32_t)syscall(SYS_gettid);
        if (atomic_load(&watching))
            (void)pthread_setspecific(thread_watch, ring);
    }
    if (stamp - ring->named_at >= NAME_LASTS_TICKS) {
        ring->named_at = stamp;
        (void)prctl(PR_GET_NAME, ring->thread_name);
    }
}

static void open_block(struct flp_ring *ring, struct flp_block *block, uint64_t stamp)
{
    identify_thread(ring, stamp);
    ring->block = block;
    ring->used = 0;
    ring->epoch = (uint32_t)(stamp >> 32);
    block->thread = ring->thread;
    block->sequence = ring->sequence++;
    block->epoch = ring->epoch;
    block->tid = ring->tid;
    memcpy(block->thread_name, ring->thread_name, sizeof block->thread_name);
    if (ring->lost)
        append(ring, stamp, FLP_RECORD_GAP_END, 0, (const uint64_t[]){ 0, ring->lost }, 2);
    ring->lost = 0;
}

static bool move_to_next_block(struct flp_ring *ring, struct flp_control *control, uint32_t state)
{
    struct flp_block *next = take_block(control);
    if (ring->block) {
        if (!next)
            append(ring, read_stamp(state), FLP_RECORD_GAP_BEGIN, 0, NULL, 0);
        seal_block(ring);
    }
    if (next)
        open_block(ring, next, read_stamp(state));
    return next != NULL;
}

void flp_ring_write(enum flp_record_type type, uint32_t id, const uint64_t *words, uint32_t count)
{
    if (flp_leader) { /* this copy's rings never get a block, so every record comes this way */
        flp_leader->write(type, id, words, count);
        return;
    }
    const int saved_errno = errno;
    struct flp_ring *ring = &flp_ring;
    struct flp_control *control = flp_process_control();
    const uint32_t state = control ? atomic_load(&control->state) : FLP_SWITCH_OFF;
    if (state != FLP_SWITCH_OFF) {
        const bool fits = ring->block && ring->used + EPOCH_WORDS + 1 + count <= USABLE_WORDS;
        const uint32_t epoch = ring->epoch;
        if (fits || move_to_next_block(ring, control, state)) {
            append(ring, read_stamp(state), type, id, words, count);
            ring->fast_limit = state == FLP_SWITCH_COUNTER ? USABLE_WORDS : 0;
        } else {
            ring->lost++;
            atomic_fetch_add_explicit(&control->lost, 1, memory_order_relaxed);
        }
        if (!fits || ring->epoch != epoch)
            flp_process_check_collector();
    }
    errno = saved_errno;
}

void flp_ring_emit_slowly(enum flp_record_type type, uint32_t id, uint32_t count, uint64_t item,
                          uint64_t value, uint64_t detail)
{
    const uint64_t words[] = { item, value, detail };
    flp_ring_write(type, id, words, FLP_MIN(count, (uint32_t)FLP_COUNT(words)));
}

static void on_thread_end(void *thread_ring)
{
    struct flp_ring *ring = thread_ring;
    if (ring->block) {
        const uint32_t state = atomic_load(&flp_process_control()->state);
        if (state != FLP_SWITCH_OFF)
            append(ring, read_stamp(state), FLP_RECORD_THREAD_END, 0, NULL, 0);
        seal_block(ring);
    }
    *ring = (struct flp_ring){ 0 };
}

int flp_ring_watch_threads(void)
{
    const int error = pthread_key_create(&thread_watch, on_thread_end);
    atomic_store(&watching, error == 0);
    return error;
}

/* Linked statically into a plugin, this code can be unloaded while its threads live on. */
__attribute__((destructor)) static void stop_watching_threads(void)
{
    if (atomic_exchange(&watching, false))
        pthread_key_delete(thread_watch);
}

void flp_ring_forget(void)
{
    flp_ring = (struct flp_ring){ 0 };
    atomic_store(&blocks_faulted_in, 0);
}
