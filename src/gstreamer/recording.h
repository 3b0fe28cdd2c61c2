/* Notices when a collector comes or goes. What was learnt about buffers in flight holds only
 * while the tracer sees every push, which is for one epoch. */
#ifndef FLP_GSTREAMER_RECORDING_H
#define FLP_GSTREAMER_RECORDING_H

#include <flowprof/flowprof.h>

#include <stdatomic.h>

/* Odd while recording. */
extern atomic_uint recording_epoch;

/* Some push went by while nothing recorded, so elements may hold inputs that were never seen. */
extern atomic_bool recording_missed_pushes;

static inline bool recording_is_on(void)
{
    const bool on = flp_recording();
    unsigned epoch = atomic_load_explicit(&recording_epoch, memory_order_relaxed);
    if (on != (epoch & 1))
        atomic_compare_exchange_strong(&recording_epoch, &epoch, epoch + 1);
    return on;
}

#endif
