/* A thread's ring: the block that it is writing, and the way to the next one. */
#ifndef FLP_RECORD_RING_H
#define FLP_RECORD_RING_H

#include "record/shared.h"

#include <stdbool.h>

struct flp_ring {
    struct flp_block *block;
    uint32_t used;       /* words of the block */
    uint32_t fast_limit; /* 0 without a block or a CPU counter, which forces the slow path */
    uint32_t epoch;      /* the high half of the latest stamp */
    uint32_t thread, sequence;
    uint32_t spare_ids;
    uint64_t next_id;
    uint64_t lost; /* since the last record that was written */
    uint32_t tid;
    char thread_name[16];
    uint64_t named_at; /* a stamp */
};

/* glibc keeps room for a little initial-exec storage in libraries loaded by dlopen(). */
#ifdef __GLIBC__
#define FLP_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define FLP_THREAD_LOCAL _Thread_local
#endif
extern FLP_THREAD_LOCAL struct flp_ring flp_ring;

/* Writes any record in any state of the ring, or counts it as lost. */
void flp_ring_write(enum flp_record_type type, uint32_t id, const uint64_t *words, uint32_t count);

/* The same for flp_ring_emit(), whose arguments then stay in registers. */
void flp_ring_emit_slowly(enum flp_record_type type, uint32_t id, uint32_t count, uint64_t item,
                          uint64_t value, uint64_t detail);

/* Writes a record with the first `count` of its three words. With `count` constant this is a
 * counter read, two compares and a few stores. */
static FLP_ALWAYS_INLINE void flp_ring_emit(enum flp_record_type type, uint32_t id, uint32_t count,
                                            uint64_t item, uint64_t value, uint64_t detail)
{
    struct flp_ring *ring = &flp_ring;
    const uint32_t start = ring->used, end = start + 1 + count;
    if (FLP_LIKELY(end <= ring->fast_limit)) {
        const uint64_t stamp = flp_read_counter();
        if (FLP_LIKELY(stamp >> 32 == ring->epoch)) {
            struct flp_block *block = ring->block;
            uint64_t *record = block->words + start;
            record[0] = flp_head(type, count, id, (uint32_t)stamp);
            if (count > 0)
                record[1] = item;
            if (count > 1)
                record[2] = value;
            if (count > 2)
                record[3] = detail;
            ring->used = end;
            atomic_store_explicit(&block->committed, end, memory_order_release);
            return;
        }
    }
    flp_ring_emit_slowly(type, id, count, item, value, detail);
}

/* Arranges for threads to give their blocks back as they end. Returns an errno. */
int flp_ring_watch_threads(void);

/* In a forked child: lets go of the parent's memory without touching it. */
void flp_ring_forget(void);

#endif
