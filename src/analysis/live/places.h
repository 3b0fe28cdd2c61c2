/* What the live figures keep about each name of the catalog. */
#ifndef FLP_ANALYSIS_LIVE_PLACES_H
#define FLP_ANALYSIS_LIVE_PLACES_H

#include "model/catalog.h"

struct flp_place_notes {
    uint64_t revision;    /* of the name, when the next two were worked out */
    bool is_model;        /* an inference stage */
    uint32_t mux_pad;     /* one more than its number, for an input of a DeepStream muxer */
    bool is_noticed;      /* as a source */
    bool has_pad;         /* a source whose number is that of a pad */
    bool has_receipts;    /* a stream whose consumer says when it takes an item */
    uint32_t number;      /* of a source */
    uint64_t version;     /* of the model that a meter's key names */
    int64_t first, last;  /* its first call not yet counted, or 0; its latest call */
    int64_t newest_taken; /* when the newest item that has left the stream was sent */
    int64_t longest_ns;   /* of its calls, in the latest window that had any */
    int64_t active;       /* the end of the latest step that tells of it */
};

/* A zeroed one is empty. */
struct flp_places {
    struct flp_place_notes *at; /* by catalog id */
    size_t count, capacity;
    uint32_t sources_noticed;
};

void flp_place_classify(struct flp_place_notes *notes, const struct flp_catalog *catalog,
                        uint32_t id);

/* The array must cover the id. */
static inline struct flp_place_notes *
flp_place_notes(const struct flp_places *places, const struct flp_catalog *catalog, uint32_t id)
{
    struct flp_place_notes *notes = &places->at[id];
    if (FLP_UNLIKELY(notes->revision != catalog->names.at[id].revision))
        flp_place_classify(notes, catalog, id);
    return notes;
}

/* "cars" of an inference stage called "pgie:cars"; NULL for any other name. */
const char *flp_model_of(const struct flp_name *stage);

#endif
