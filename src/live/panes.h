/* A snapshot as the tables that `top` shows, on a screen or as lines, and `serve` a browser. */
#ifndef FLP_LIVE_PANES_H
#define FLP_LIVE_PANES_H

#include "analysis/live/snapshot.h"
#include "base/units.h"
#include "present/text/page.h"

enum flp_pane_kind {
    FLP_PANE_SOURCES,
    FLP_PANE_PATHS,
    FLP_PANE_STAGES,
    FLP_PANE_QUEUES,
    FLP_PANE_DROPS,
    FLP_PANE_MODELS,
    FLP_PANE_FEEDS,
    FLP_PANE_GPUS,
    FLP_PANES
};

#define FLP_PANE_FIGURES 5

enum flp_unit { FLP_UNIT_RATE, FLP_UNIT_NS, FLP_UNIT_SHARE, FLP_UNIT_COUNT, FLP_UNIT_BYTES };

struct flp_pane_layout {
    const char *title;
    const char *partner; /* what a row's second name is; NULL if it has none */
    const char *trend;   /* what its sparkline shows */
    struct flp_pane_column {
        const char *title;
        enum flp_unit unit;
    } figures[FLP_PANE_FIGURES]; /* the least important last */
    size_t first_order;          /* see flp_pane_order */
};

extern const struct flp_pane_layout flp_pane_layouts[FLP_PANES];

struct flp_pane_row {
    const char *name, *partner;
    const char *remark; /* "stalled" or the like, or NULL */
    bool is_alarming;
    double figures[FLP_PANE_FIGURES]; /* NAN where unknown */
    const float *trend;               /* FLP_HISTORY_POINTS of them */
    double full_scale;                /* of the trend; 0 for its highest point */
    double key;                       /* for sorting */
};

/* Column 0 is the name, with alarming rows first; the figures follow, the largest first. */
struct flp_pane_order {
    size_t column;
    bool reversed;
};

struct flp_pane {
    FLP_ARRAY(struct flp_pane_row) rows;
    struct flp_pane_order order;
};

struct flp_panes {
    const struct flp_snapshot *snapshot; /* held, since the rows point into it; or NULL */
    struct flp_pane at[FLP_PANES];
    struct flp_gpu_trend {
        struct flp_history history;
        char name[128];
    } gpus[FLP_MAX_GPUS];
};

void flp_panes_init(struct flp_panes *panes);

/* Orders by this column every pane that has one. False if none has. */
bool flp_panes_order_by(struct flp_panes *panes, const char *title);

/* Fails only for want of memory. */
bool flp_panes_fill(struct flp_panes *panes, const struct flp_snapshot *snapshot);

void flp_pane_sort(struct flp_pane *pane);

size_t flp_pane_figure_count(enum flp_pane_kind kind);
struct flp_shown flp_pane_show(enum flp_unit unit, double figure);

void flp_panes_say_verdict(struct flp_page *page, const struct flp_snapshot *snapshot);

/* The same sentences, a line each, to free(); NULL for want of memory. */
char *flp_panes_verdict(const struct flp_panes *panes, size_t width);

void flp_panes_free(struct flp_panes *panes);

#endif
