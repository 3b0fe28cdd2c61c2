/* Everything about a run that is not an event: its names, tracks, metadata and histograms. */
#ifndef FLP_MODEL_CATALOG_H
#define FLP_MODEL_CATALOG_H

#include "base/array.h"
#include "base/bytes.h"
#include "base/error.h"
#include "base/map.h"
#include "model/binned.h"
#include "model/digest.h"
#include "model/event.h"
#include "model/pairs.h"

#define FLP_MAX_NAMES (UINT32_C(1) << 20)
#define FLP_MAX_TRACKS (UINT32_C(1) << 22)
#define FLP_MAX_RANKS (UINT32_C(1) << 20)
#define FLP_MAX_HISTOGRAMS (UINT32_C(1) << 22)

/* The native format stores these numbers. */
enum flp_name_kind {
    FLP_NAME_UNKNOWN = 0, /* used by events, but its declaration was lost */
    FLP_NAME_STAGE = 1,
    FLP_NAME_STREAM = 2,
    FLP_NAME_KEY = 3,
};

enum flp_name_flag {
    FLP_NAME_SOURCE = 1,
    FLP_NAME_BACK_EDGE = 2,
    FLP_NAME_POOLED = 4, /* the stage takes one call at a time, on whichever thread is free */
};

struct flp_traits {
    uint32_t flags;     /* enum flp_name_flag */
    uint32_t when_full; /* enum flp_full_policy */
    uint32_t from, to;  /* a stream's stages, or 0; otherwise `from` is what it belongs to */
    uint64_t capacity, capacity_bytes, capacity_ns;
};

/* A name as a reader finds it. Its kind, scope and name identify it. */
struct flp_declaration {
    uint32_t kind; /* enum flp_name_kind */
    struct flp_bytes name, scope, type;
    struct flp_traits traits;
};

/* `revision` in each of the two below is the catalog's when that entry last changed. */
struct flp_name {
    uint32_t kind;
    char *name, *scope, *type; /* never NULL */
    struct flp_traits traits;
    uint64_t revision;
    uint32_t holders;  /* while collecting: the processes that declared it, and still run */
    bool is_abandoned; /* the last of them has gone */
};

enum flp_track_flag {
    FLP_TRACK_DEVICE = 1,    /* a stream of a GPU or another accelerator */
    FLP_TRACK_UNORDERED = 2, /* order and nesting on it mean nothing: only links do */
};

struct flp_track {
    uint64_t pid, tid;
    uint32_t rank;        /* of its process, in a distributed job */
    uint32_t flags;       /* enum flp_track_flag */
    char *name, *process; /* never NULL */
    uint64_t revision;
};

/* Entry 0 of `names` and of `tracks` stands for "none". Entries never move, and are used again
 * only if they were retired. */
struct flp_catalog {
    FLP_ARRAY(struct flp_name) names;
    FLP_ARRAY(struct flp_track) tracks;
    struct flp_pairs metadata;
    FLP_ARRAY(struct flp_binned) histograms;
    struct flp_digest digest; /* empty, unless the run was stored as this in place of its events */
    struct flp_map name_index;
    FLP_ARRAY(uint32_t) retired_names, retired_tracks;
    uint64_t revision;
    const char *format; /* of the input; NULL until it is known */
    bool has_pooled_stages;
    bool is_excerpt; /* only a stretch of the events is read, which no histogram describes */
};

enum flp_status flp_catalog_init(struct flp_catalog *catalog, struct flp_error *err);
void flp_catalog_free(struct flp_catalog *catalog);

/* Adds or updates a name and sets `*id`. If `*id` is a placeholder, that entry is filled in. */
enum flp_status flp_catalog_declare(struct flp_catalog *catalog,
                                    const struct flp_declaration *declaration, uint32_t *id,
                                    struct flp_error *err);

/* The same for name `other_id` of another catalog, with those that it refers to. */
enum flp_status flp_catalog_adopt(struct flp_catalog *catalog, const struct flp_catalog *other,
                                  uint32_t other_id, uint32_t *id, struct flp_error *err);

/* The id of the name with that kind, name and scope; or 0. */
uint32_t flp_catalog_find(const struct flp_catalog *catalog, const struct flp_declaration *wanted);

/* An entry for a name whose declaration has not been seen. */
enum flp_status flp_catalog_placeholder(struct flp_catalog *catalog, uint32_t *id,
                                        struct flp_error *err);

/* Updates track `*id`, or adds one and sets `*id` if it is 0. */
enum flp_status flp_catalog_set_track(struct flp_catalog *catalog, uint32_t *id, uint64_t pid,
                                      uint64_t tid, struct flp_bytes name, struct flp_bytes process,
                                      struct flp_error *err);

/* `rank` is below FLP_MAX_RANKS. */
void flp_catalog_place_track(struct flp_catalog *catalog, uint32_t id, uint32_t rank,
                             uint32_t flags);

enum flp_status flp_catalog_set_metadata(struct flp_catalog *catalog, struct flp_bytes key,
                                         struct flp_bytes value, struct flp_error *err);

enum flp_status flp_catalog_set_pairs(struct flp_catalog *catalog, const struct flp_pairs *pairs,
                                      struct flp_error *err);

/* The same for C strings, and for many pairs. They fail only for want of memory. */
bool flp_catalog_put(struct flp_catalog *catalog, const char *key, const char *value);
bool flp_catalog_put_all(struct flp_catalog *catalog, const struct flp_pairs *pairs);

/* Takes over the histogram's buckets, even if it fails. An excerpt keeps no histogram. */
enum flp_status flp_catalog_add_histogram(struct flp_catalog *catalog, struct flp_binned *histogram,
                                          struct flp_error *err);

/* Each frees an entry to which nothing refers any more, for a later one to take. No writer can
 * follow that. They fail only for want of memory. */
bool flp_catalog_retire_name(struct flp_catalog *catalog, uint32_t id);
bool flp_catalog_retire_track(struct flp_catalog *catalog, uint32_t id);

/* A process has declared the name, or has gone. Both accept 0. */
void flp_catalog_hold(struct flp_catalog *catalog, uint32_t id);
void flp_catalog_let_go(struct flp_catalog *catalog, uint32_t id);

/* NULL if the key is absent. */
const char *flp_catalog_metadata(const struct flp_catalog *catalog, const char *key);

/* It is a job's; see execution.h. */
bool flp_catalog_is_execution(const struct flp_catalog *catalog);

/* Its spans may include waiting. */
bool flp_catalog_is_profile(const struct flp_catalog *catalog);

/* Recorded by a program's own calls, and neither imported nor traced. */
bool flp_catalog_is_from_api(const struct flp_catalog *catalog);

static inline bool flp_catalog_is_source(const struct flp_catalog *catalog, uint32_t id)
{
    return (catalog->names.at[id].traits.flags & FLP_NAME_SOURCE) != 0;
}

static inline bool flp_catalog_is_stream(const struct flp_catalog *catalog, uint32_t id)
{
    return catalog->names.at[id].kind == FLP_NAME_STREAM;
}

/* The enum flp_drop_reason of FLP_EVENT_DROPPED. A stream that drops when it is full needs to give
 * none. */
static inline uint32_t flp_catalog_drop_reason(const struct flp_catalog *catalog,
                                               const struct flp_event *drop)
{
    const uint32_t reason = flp_drop_reason_known(drop->detail);
    const bool leaks = catalog->names.at[drop->subject].traits.when_full != FLP_FULL_BLOCKS;
    return reason == FLP_DROP_OTHER && leaks ? FLP_DROP_OVERFLOW : reason;
}

#endif
