/* Cuts each series of a run into blocks of neighbouring items. When a series has filled all its
 * blocks, they join in pairs, so memory does not grow with the run. */
#ifndef FLP_ANALYSIS_SUMMARY_BLOCKS_H
#define FLP_ANALYSIS_SUMMARY_BLOCKS_H

#include "analysis/figures.h"
#include "base/keyed.h"

struct flp_block_series;

/* A zeroed one is empty. The functions fail only for want of memory. */
struct flp_blocks {
    FLP_KEYED(struct flp_block_series) series;
    uint64_t births; /* of all sources so far, which the owner counts; they divide the drops */
};

bool flp_blocks_call(struct flp_blocks *blocks, uint32_t stage, uint64_t self_ns);

/* `arrivals` are the path's so far, this one included. */
bool flp_blocks_arrival(struct flp_blocks *blocks, uint32_t source, uint32_t sink, uint64_t latency,
                        const struct flp_rate *arrivals);

bool flp_blocks_drop(struct flp_blocks *blocks, uint32_t where, uint32_t reason);

/* What was dropped came from this source. */
bool flp_blocks_loss(struct flp_blocks *blocks, uint32_t source);

/* Call it once, after the last event. */
bool flp_blocks_store(struct flp_blocks *blocks, struct flp_digest *out);

void flp_blocks_free(struct flp_blocks *blocks);

#endif
