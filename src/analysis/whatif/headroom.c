/* How many copies of a source fit. */
#include "analysis/whatif/forecast.h"

#include <stdlib.h>

/* A copy that falls short of its rate by less is within the effect of the run's edges. */
#define NEARLY_ITS_RATE 0.98

struct search {
    const struct flp_predictor *predictor;
    struct flp_changes changes;
    struct flp_change *copies; /* among them */
    struct flp_outcome alone;
    struct flp_error *err;
};

/* NULL unless there is just one. */
static struct flp_change *find_copies(struct flp_change *changes, size_t count)
{
    struct flp_change *found = NULL;
    for (size_t i = 0; i < count; i++) {
        if (changes[i].kind == FLP_CHANGE_COPIES && found)
            return NULL;
        found = changes[i].kind == FLP_CHANGE_COPIES ? &changes[i] : found;
    }
    return found;
}

static enum flp_status try_copies(const struct search *search, uint32_t copies,
                                  struct flp_outcome *out)
{
    search->copies->value = copies;
    return search->predictor->predict(search->predictor, search->changes, out, NULL, search->err);
}

/* The copies must not slow other sources either. */
static bool all_fit(const struct search *search, const struct flp_outcome *run, uint32_t copies)
{
    for (size_t i = 0; i < search->alone.paths.count; i++) {
        const struct flp_path_row *alone = &search->alone.paths.at[i];
        const struct flp_path_row *path = flp_outcome_path(run, alone);
        const double fps = alone->fps * (alone->source == search->copies->subject ? copies : 1);
        if (!path || path->fps < NEARLY_ITS_RATE * fps ||
            (path->latency_grows && !alone->latency_grows))
            return false;
    }
    return true;
}

static double fastest_path(const struct flp_outcome *run, uint32_t source)
{
    double fps = NAN;
    for (size_t i = 0; i < run->paths.count; i++)
        fps = run->paths.at[i].source == source ? fmax(fps, run->paths.at[i].fps) : fps;
    return fps;
}

static enum flp_status find_headroom(struct search *search, struct flp_forecast *forecast)
{
    const uint32_t source = search->copies->subject, asked = (uint32_t)search->copies->value;
    enum flp_status status = try_copies(search, 1, &search->alone);
    const double fps_alone = fastest_path(&search->alone, source);
    if (status != FLP_OK || !(fps_alone > 0))
        return status;
    uint32_t fit = all_fit(search, &forecast->predicted, asked) ? asked : 1;
    for (uint32_t too_many = asked; status == FLP_OK && fit + 1 < too_many;) {
        const uint32_t middle = (fit + too_many) / 2;
        struct flp_outcome run = { 0 };
        status = try_copies(search, middle, &run);
        *(all_fit(search, &run, middle) ? &fit : &too_many) = middle;
        flp_outcome_free(&run);
    }
    forecast->headroom =
        (struct flp_headroom){ source, asked, fit, fps_alone,
                               fastest_path(&forecast->predicted, source) / asked };
    return status;
}

enum flp_status flp_forecast_headroom(struct flp_forecast *forecast,
                                      const struct flp_predictor *predictor,
                                      struct flp_changes changes, struct flp_error *err)
{
    struct flp_change *own = calloc(changes.count, sizeof *own);
    if (!own)
        return flp_fail_memory(err);
    memcpy(own, changes.at, changes.count * sizeof *own);
    struct search search = { .predictor = predictor,
                             .changes = { own, changes.count },
                             .copies = find_copies(own, changes.count),
                             .err = err };
    const enum flp_status status =
        search.copies && search.copies->value > 1 ? find_headroom(&search, forecast) : FLP_OK;
    flp_outcome_free(&search.alone);
    free(own);
    return status;
}
