#include "analysis/whatif/forecast.h"

#include <stdlib.h>

/* Smaller changes are within the histograms' precision and the noise of a schedule. */
#define NOTABLE_GAIN 0.02
#define NEARLY_ALL 0.98
/* A small gain is whole once less than this is missing, which is noise. */
#define NEGLIGIBLE_GAIN 0.005
#define BISECTIONS 4

static const double factors[FLP_GAIN_POINTS] = { FLP_GAIN_FACTORS };

struct survey {
    const struct flp_predictor *predictor;
    bool keeps_up; /* so its rate is its sources', and a change in it only an effect of the edges */
    struct flp_doubts *doubts;
    flp_progress *progress;
    struct flp_error *err;
    enum flp_status status;
};

static struct flp_gain_point point_of(const struct flp_outcome *figures, double factor)
{
    return (struct flp_gain_point){ factor, flp_outcome_fps(figures),
                                    flp_outcome_latency(figures) };
}

/* The greatest factor stands for the others in what it gives cause to doubt. */
static struct flp_gain_point try_factor(struct survey *survey, const struct flp_gain *gain,
                                        double factor, uint32_t *bottleneck)
{
    const struct flp_change change = { gain->target.kind, gain->target.subject, factor };
    struct flp_outcome figures = { 0 };
    if (survey->status == FLP_OK)
        survey->status = survey->predictor->predict(
            survey->predictor, (struct flp_changes){ &change, 1 }, &figures,
            factor == factors[FLP_GAIN_AT_BEST] ? survey->doubts : NULL, survey->err);
    const struct flp_gain_point point = point_of(&figures, factor);
    if (bottleneck)
        *bottleneck = figures.bottleneck;
    flp_outcome_free(&figures);
    return point;
}

static double rate_gained(const struct flp_gain *gain, struct flp_gain_point point)
{
    return point.fps / gain->curve[0].fps - 1;
}

static double latency_saved(const struct flp_gain *gain, struct flp_gain_point point)
{
    return 1 - point.latency_ns / gain->curve[0].latency_ns;
}

static bool has_nearly_all(const struct flp_gain *gain, struct flp_gain_point point)
{
    const struct flp_gain_point best = gain->curve[FLP_GAIN_AT_BEST];
    const double some = gain->raises_rate ? rate_gained(gain, point) : latency_saved(gain, point);
    const double all = gain->raises_rate ? rate_gained(gain, best) : latency_saved(gain, best);
    return some >= fmin(NEARLY_ALL * all, all - NEGLIGIBLE_GAIN);
}

static double find_stop(struct survey *survey, const struct flp_gain *gain)
{
    size_t enough = 1;
    while (enough < FLP_GAIN_AT_BEST && !has_nearly_all(gain, gain->curve[enough]))
        enough++;
    if (enough == FLP_GAIN_AT_BEST)
        return NAN;
    double low = factors[enough - 1], high = factors[enough];
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = sqrt(low * high);
        *(has_nearly_all(gain, try_factor(survey, gain, middle, NULL)) ? &high : &low) = middle;
    }
    return high;
}

/* A stage that gains nothing when it takes no time gains nothing before. */
static void measure(struct survey *survey, struct flp_gain *gain)
{
    const size_t last = FLP_GAIN_AT_BEST;
    gain->curve[last] = try_factor(survey, gain, factors[last], &gain->next_bottleneck);
    if (gain->target.kind == FLP_CHANGE_SPEEDUP && gain->next_bottleneck == gain->target.subject)
        gain->next_bottleneck = 0; /* it is only the busiest of idle stages */
    gain->raises_rate = !survey->keeps_up && rate_gained(gain, gain->curve[last]) > NOTABLE_GAIN;
    gain->lowers_latency = latency_saved(gain, gain->curve[last]) > NOTABLE_GAIN;
    const bool gains = gain->raises_rate || gain->lowers_latency;
    for (size_t i = 1; i < last; i++)
        gain->curve[i] = gains ? try_factor(survey, gain, factors[i], NULL)
                               : (struct flp_gain_point){ factors[i], NAN, NAN };
    gain->stops_at = gains ? find_stop(survey, gain) : 1;
}

static double merit_of(const struct flp_gain *gain)
{
    const struct flp_gain_point best = gain->curve[FLP_GAIN_AT_BEST];
    return gain->raises_rate      ? 1 + rate_gained(gain, best)
           : gain->lowers_latency ? latency_saved(gain, best)
                                  : 0;
}

/* By insertion, since they are few and equals keep their order. */
static void rank_last(struct flp_gain *gains, size_t count)
{
    const struct flp_gain gain = gains[count - 1];
    size_t at = count - 1;
    for (; at > 0 && merit_of(&gains[at - 1]) < merit_of(&gain); at--)
        gains[at] = gains[at - 1];
    gains[at] = gain;
}

static void tell_progress(const struct survey *survey, size_t done, size_t all)
{
    if (survey->progress)
        survey->progress(done, all);
}

static enum flp_status rank_gains(struct flp_forecast *forecast, struct survey *survey,
                                  struct flp_changes targets)
{
    if (!flp_array_reserve(&forecast->gains, targets.count))
        return flp_fail_memory(survey->err);
    for (size_t i = 0; survey->status == FLP_OK && i < targets.count; i++) {
        struct flp_gain *gain = &forecast->gains.at[forecast->gains.count++];
        tell_progress(survey, i, targets.count);
        gain->target = targets.at[i];
        gain->curve[0] = point_of(&forecast->replayed, 1);
        measure(survey, gain);
        rank_last(forecast->gains.at, forecast->gains.count);
    }
    tell_progress(survey, targets.count, targets.count);
    return survey->status;
}

enum flp_status flp_forecast_complete(struct flp_forecast *forecast,
                                      const struct flp_predictor *predictor,
                                      struct flp_changes changes, struct flp_changes targets,
                                      flp_progress *progress, struct flp_error *err)
{
    forecast->replay_error = flp_outcome_compare(&forecast->replayed, &forecast->recorded);
    const enum flp_status status =
        predictor->predict(predictor, changes, &forecast->predicted, &forecast->doubts, err);
    if (status != FLP_OK || forecast->replayed.paths.count == 0)
        return status;
    if (changes.count)
        return flp_forecast_headroom(forecast, predictor, changes, err);
    struct survey survey = {
        predictor, forecast->replayed.keeps_up, &forecast->doubts, progress, err, FLP_OK
    };
    return rank_gains(forecast, &survey, targets);
}

void flp_forecast_free(struct flp_forecast *forecast)
{
    flp_outcome_free(&forecast->recorded);
    flp_outcome_free(&forecast->replayed);
    flp_outcome_free(&forecast->predicted);
    free(forecast->gains.at);
}
