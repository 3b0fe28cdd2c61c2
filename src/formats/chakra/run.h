/* The graphs of one run, gathered from its files. A dependency may name a later node and the ranks
 * share a time line, so nothing can be delivered before the last file. Every layout is turned into
 * records of the current one on the way in. */
#ifndef FLP_FORMATS_CHAKRA_RUN_H
#define FLP_FORMATS_CHAKRA_RUN_H

#include "formats/chakra/decoder.h"
#include "formats/chakra/stages.h"
#include "formats/format.h"

#define ET_NO_RANK UINT32_MAX
#define ET_TIME_LIMIT_US (FLP_TIME_LIMIT / FLP_US)

/* What is needed of each node, whatever the consumer. */
struct et_row {
    uint64_t id;
    uint64_t start_us, duration_us;
    uint32_t first_dep, first_data_dep; /* its dependencies last until the next row's */
    uint32_t stage, thread;             /* symbols */
    uint32_t exchange;                  /* an index, if that is its role */
    uint8_t role;                       /* enum flp_node_role */
    bool is_settled, is_untimed;
};

/* Each may be FLP_UNKNOWN. */
struct et_exchange {
    int64_t operation, bytes, peer, tag;
    uint32_t group; /* a symbol; 0 for all ranks */
};

/* A thread of the host or a stream of a device. Its bytes are the text of a symbol. */
struct et_thread {
    int64_t process, id; /* or FLP_UNKNOWN */
    uint32_t graph;
    uint32_t is_host;
};

struct et_recent_thread {
    struct et_thread thread;
    uint32_t symbol;
};

struct et_graph {
    char *path;
    uint32_t rank;
    uint32_t first_row, end_row;
    struct flp_buffer header;
    bool has_starts, has_durations;
};

/* What the figures cannot tell by themselves, in numbers of nodes unless it says otherwise. */
struct et_doubts {
    uint64_t scheduled;     /* put after others, with no start time in their graph */
    uint64_t placed;        /* with none of their own, among nodes that have one */
    uint64_t untimed;       /* with no duration in their graph */
    uint64_t out_of_range;  /* with a time that cannot be one */
    uint64_t instantaneous; /* exchanges with no duration, among nodes that have one */
    uint64_t crowded;       /* scheduled while another of the stream that they name still runs */
    uint64_t loose_deps;    /* dependencies on no node, or on their own */
    bool has_cycle;
};

struct et_run {
    struct flp_catalog *catalog;
    bool keeps_records;
    FLP_ARRAY(struct et_graph) graphs;
    FLP_ARRAY(struct et_row) rows;
    FLP_ARRAY(uint64_t) deps;
    FLP_ARRAY(struct et_exchange) exchanges;
    struct et_stages stages;
    struct flp_symbols threads, groups;
    struct et_recent_thread recent[2]; /* by `is_host`; they save a lookup on most nodes */
    struct flp_buffer records;         /* as ET_RECORD_KEY has them, if they are kept */
    FLP_ARRAY(size_t) record_ends;     /* by row */
    char *groups_path;
    struct et_doubts doubts;
    struct et_decoder decoder;
};

/* The graph that takes the header and the nodes that follow. NULL for want of memory. */
struct et_graph *flp_et_add_graph(struct et_run *run, const char *path);

/* Takes back the latest, which must have no nodes. */
void flp_et_drop_graph(struct et_run *run);

/* header.c. Makes `record` the latest graph's header. */
enum flp_status flp_et_add_header(struct et_run *run, struct flp_bytes record,
                                  struct flp_error *err);

/* FLP_ERR_FORMAT if the record is malformed; that alone is left for the caller to word. */
enum flp_status flp_et_add_node(struct et_run *run, struct flp_bytes record, struct flp_error *err);

void flp_et_run_free(struct et_run *run);

static inline uint32_t et_deps_end(const struct et_run *run, uint32_t row)
{
    return row + 1 < run->rows.count ? run->rows.at[row + 1].first_dep : (uint32_t)run->deps.count;
}

static inline struct et_thread et_thread_of(const struct et_run *run, uint32_t symbol)
{
    struct et_thread thread;
    memcpy(&thread, flp_symbol_text(&run->threads, symbol).data, sizeof thread);
    return thread;
}

#endif
