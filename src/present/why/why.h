/* The causes of latency as text and as JSON. */
#ifndef FLP_PRESENT_WHY_WHY_H
#define FLP_PRESENT_WHY_WHY_H

#include "analysis/why/why.h"
#include "present/text/page.h"
#include "present/view.h"

/* The journeys to show, which belong to the result. */
struct flp_journey_picks {
    struct flp_journey *at;
    size_t count, capacity;
};

void flp_why_print(struct flp_page *page, const struct flp_why *why, const struct flp_view *view);
void flp_why_write_json(FILE *out, const struct flp_why *why, const struct flp_journey_picks *picks,
                        const struct flp_view *view);

/* A table of journeys, each with its main cause. */
void flp_slowest_print(struct flp_page *page, const struct flp_journey_picks *picks,
                       const struct flp_view *view);

void flp_waterfall_print(struct flp_page *page, const struct flp_journey *journey,
                         const struct flp_view *view);

/* Parts of flp_why_print(). */
void flp_causes_print(struct flp_page *page, const struct flp_why_path *path,
                      const struct flp_view *view);
void flp_cpu_print(struct flp_page *page, const struct flp_why *why, const struct flp_view *view);

/* The paths to show, the worst first. The caller frees `at`. */
struct flp_why_order {
    const struct flp_why_path **at;
    size_t count, capacity;
};
struct flp_why_order flp_why_paths_in_order(struct flp_page *page, const struct flp_why *why,
                                            const struct flp_view *view);

/* The sentences that open the text. */
void flp_why_print_lead(struct flp_page *page, const struct flp_why *why,
                        const struct flp_view *view);

/* "waiting for `detect`", to follow "is spent". The text lasts as long as the returned struct. */
struct flp_phrase {
    char text[2200];
};
struct flp_phrase flp_phrase_of_cause(const struct flp_view *view, struct flp_cause cause);

/* "90 items, 3 over the deadline" */
struct flp_phrase flp_phrase_of_items(const struct flp_why *why, const struct flp_why_path *path);

/* What comes before the name at `index` in "a, b and c". */
static inline const char *flp_list_joint(size_t index, size_t count)
{
    return index == 0 ? "" : index + 1 == count ? " and " : ", ";
}

/* `opening`, then the notable names of a split, as in "in a, b and c"; empty if it has none. */
struct flp_phrase flp_phrase_of_split(const struct flp_view *view, const char *opening,
                                      const struct flp_split *split, uint64_t total_ns);

#endif
