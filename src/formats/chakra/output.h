/* Where nodes go, rank by rank: into a file for each, or into one JSON document. */
#ifndef FLP_FORMATS_CHAKRA_OUTPUT_H
#define FLP_FORMATS_CHAKRA_OUTPUT_H

#include "formats/chakra/node.h"
#include "formats/format.h"
#include "formats/gzip.h"

#define ET_GROUPS_ENDING ".comm_groups.json"

/* Set the first two and zero the rest. */
struct et_output {
    const struct flp_export *export;
    bool as_json;
    bool with_groups; /* set it to have the catalog's groups written too, as ASTRA-sim takes them */

    size_t ranks, nodes; /* so far; the second in the latest rank */
    FILE *file;
    bool is_packing;
    struct flp_gzip gzip;
    struct flp_buffer record, scratch;
};

/* Each rank comes once. `header` is a GlobalMetadata; if it is empty, a plain one is written. */
enum flp_status flp_et_begin_rank(struct et_output *output, uint32_t rank, struct flp_bytes header,
                                  struct flp_error *err);

enum flp_status flp_et_write_node(struct et_output *output, const struct et_node *node,
                                  struct flp_error *err);

enum flp_status flp_et_output_finish(struct et_output *output, struct flp_error *err);
void flp_et_output_free(struct et_output *output);

/* One way from a trace's events to its nodes. Embed it as the first member. */
struct et_maker {
    struct flp_consumer consumer;
    /* After the last event. */
    enum flp_status (*write)(struct et_maker *self, struct et_output *output,
                             struct flp_error *err);
    void (*free)(struct et_maker *self);
};

#endif
