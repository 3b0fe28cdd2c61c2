/* The terms of an exchange between ranks. Each event on the way to it tells some of them. */
#ifndef FLP_FORMATS_PYTORCH_TERMS_H
#define FLP_FORMATS_PYTORCH_TERMS_H

#include "formats/pytorch/names.h"
#include "formats/symbols.h"

/* Here and below, what is not told is FLP_UNKNOWN or symbol 0. */
struct flp_pt_group_terms {
    uint32_t name, list; /* symbols; the list is of ranks, as "[0, 1]" */
    int64_t size, first, stride;
};

struct flp_pt_terms {
    struct flp_pt_group_terms group;
    int64_t bytes, tag;
    int64_t peer;          /* in the whole job */
    int64_t rank_in_group; /* of a message's peer, a broadcast's root, or else the rank itself */
    int64_t sequence;      /* by which a wait names its exchange */
    uint32_t operation;    /* enum flp_operation */
    bool is_wait;
};

/* From the name and the args of a Kineto event or a host node. */
struct flp_pt_terms flp_pt_terms_of(struct flp_symbols *symbols, struct flp_bytes name,
                                    struct flp_bytes args);

/* From an entry of `pg_config` or `process_group:init`. */
struct flp_pt_group_terms flp_pt_group_terms_of(struct flp_symbols *symbols,
                                                struct flp_bytes object);

/* Takes from `other` whatever is still unknown. */
void flp_pt_fill_terms(struct flp_pt_terms *terms, const struct flp_pt_terms *other);

/* The rank in the whole job of the process that wrote them, or FLP_UNKNOWN. */
int64_t flp_pt_own_rank(const struct flp_symbols *symbols, const struct flp_pt_terms *terms);

#define FLP_PT_DEFAULT_GROUP "0"

#endif
