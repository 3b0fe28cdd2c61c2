/* A pipeline's stages in the bins and subgraphs that hold them, each with its share of the time. */
#ifndef FLP_PRESENT_HTML_GRAPH_OUTLINE_H
#define FLP_PRESENT_HTML_GRAPH_OUTLINE_H

#include "present/html/report.h"

/* A place, or a group of them. */
struct outline_part {
    struct flp_bytes name;           /* a group's */
    uint32_t place;                  /* 0 for a group */
    uint32_t parent;                 /* an earlier part */
    uint32_t last_group, next_group; /* the list of the groups in it, by scope */
    uint32_t members;                /* the parts whose parent it is */
    uint64_t stages, drops, ns;      /* with all that is in it */
    uint64_t self_ns;                /* the same */
    const struct flp_stage_row *row; /* or NULL */
    bool is_dissolved;               /* too small to fold: its members are its parent's */
    bool is_critical;
};

/* Part 0 is the whole. */
struct outline {
    const struct flp_view *view;
    const struct flp_wiring *wiring;
    FLP_ARRAY(struct outline_part) parts;
    uint32_t *part_of; /* by name; 0 if it is not shown */
    size_t groups;
    uint64_t whole_ns;
    const struct flp_why_path
        *path;         /* the worst, whose latency is shared out; NULL for self time */
    bool *is_critical; /* by wire: whether that path's slowest item took it */
    bool has_critical_path;
};

/* Fails only for want of memory. Free the outline even then. */
bool flp_outline_make(struct outline *outline, struct flp_page *page,
                      const struct flp_report_input *input);
void flp_outline_free(struct outline *outline);

/* NAN if it is unknown. */
double flp_outline_share(const struct outline *outline, const struct outline_part *part);

#endif
