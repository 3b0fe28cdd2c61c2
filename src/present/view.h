/* What every presenter needs beside a result: what things are called, and which to show. */
#ifndef FLP_PRESENT_VIEW_H
#define FLP_PRESENT_VIEW_H

#include "model/labels.h"

struct flp_view {
    const struct flp_catalog *catalog;
    struct flp_labels labels;
    bool *stages, *sources; /* by catalog id, those to show; NULL for all */
    bool every_row;         /* in text, also the minor rows of long tables */
    bool windowed;          /* only a stretch of the input was read */
    bool damaged;           /* part of the input could not be read */
};

static inline const char *flp_view_label(const struct flp_view *view, uint32_t id)
{
    return view->labels.at[id];
}

static inline bool flp_view_shows_stage(const struct flp_view *view, uint32_t id)
{
    return !view->stages || view->stages[id];
}

static inline bool flp_view_shows_source(const struct flp_view *view, uint32_t id)
{
    return !view->sources || view->sources[id];
}

#endif
