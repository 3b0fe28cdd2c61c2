/* What every presenter needs beside a result: what things are called, and which to show. */
#ifndef FLP_PRESENT_VIEW_H
#define FLP_PRESENT_VIEW_H

#include "model/features.h"
#include "model/labels.h"

struct flp_view {
    const struct flp_catalog *catalog;
    struct flp_labels labels;
    bool *stages, *sources; /* by catalog id, those to show; NULL for all */
    size_t runs;            /* whose digests were added up; 0 where one run's events were read */
    bool every_row;         /* in text, also the minor rows of long tables */
    bool windowed;          /* only a stretch of the input was read */
    bool damaged;           /* part of the input could not be read */
};

static inline const char *flp_view_label(const struct flp_view *view, uint32_t id)
{
    return view->labels.at[id];
}

/* The same, but `none` for id 0. */
static inline const char *flp_view_label_or(const struct flp_view *view, uint32_t id,
                                            const char *none)
{
    return id ? flp_view_label(view, id) : none;
}

/* How many rows a long table may have: `most`, unless every row is asked for. */
static inline size_t flp_view_rows(const struct flp_view *view, size_t most)
{
    return view->every_row ? SIZE_MAX : most;
}

static inline bool flp_view_shows_stage(const struct flp_view *view, uint32_t id)
{
    return !view->stages || view->stages[id];
}

static inline bool flp_view_shows_source(const struct flp_view *view, uint32_t id)
{
    return !view->sources || view->sources[id];
}

/* FLP_UNKNOWN where none were counted and the input would not have told of any. */
static inline int64_t flp_view_lost_events(const struct flp_view *view, uint64_t counted)
{
    const bool unknown = counted == 0 && flp_catalog_metadata(view->catalog, FLP_FEATURE_LOSSES);
    return unknown ? FLP_UNKNOWN : (int64_t)FLP_MIN(counted, (uint64_t)INT64_MAX);
}

/* The sentence of metadata pair `index`, or NULL if that is no caveat. */
static inline const char *flp_view_caveat(const struct flp_view *view, size_t index)
{
    const struct flp_pair *pair = &view->catalog->metadata.at[index];
    return flp_is_caveat(pair->key) ? pair->value : NULL;
}

#endif
