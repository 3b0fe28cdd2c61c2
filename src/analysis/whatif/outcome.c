#include "analysis/whatif/outcome.h"

#include <stdlib.h>

void flp_outcome_of_summary(struct flp_outcome *out, struct flp_summary *summary)
{
    const bool is_limited = summary->verdict.kind == FLP_VERDICT_LIMITED;
    *out = (struct flp_outcome){
        .duration_ns = summary->duration_ns,
        .paths = { summary->paths.at, summary->paths.count, summary->paths.capacity },
        .drops = { summary->drops.at, summary->drops.count, summary->drops.capacity },
        .bottleneck = is_limited ? summary->verdict.stage : 0,
        .keeps_up = summary->verdict.kind == FLP_VERDICT_KEEPS_UP,
        .cpu_cores = NAN,
    };
    memset(&summary->paths, 0, sizeof summary->paths);
    memset(&summary->drops, 0, sizeof summary->drops);
}

void flp_outcome_free(struct flp_outcome *outcome)
{
    free(outcome->paths.at);
    free(outcome->drops.at);
    *outcome = (struct flp_outcome){ 0 };
}

const struct flp_path_row *flp_outcome_path(const struct flp_outcome *outcome,
                                            const struct flp_path_row *like)
{
    for (size_t i = 0; i < outcome->paths.count; i++)
        if (outcome->paths.at[i].source == like->source && outcome->paths.at[i].sink == like->sink)
            return &outcome->paths.at[i];
    return NULL;
}

static void keep_worse(double *worst, double error)
{
    if (isnan(*worst) || fabs(error) > fabs(*worst))
        *worst = error;
}

/* Beside a far slower path, a few microseconds say nothing of how good a replay is. */
static bool is_trifle(int64_t error_ns, const struct flp_path_row *path, int64_t slowest_ns)
{
    return llabs(error_ns) <= FLP_LATENCY_TOLERANCE_NS && path->latency.p50 < slowest_ns / 10;
}

struct flp_discrepancy flp_outcome_compare(const struct flp_outcome *outcome,
                                           const struct flp_outcome *truth)
{
    struct flp_discrepancy off = { NAN, NAN, false };
    int64_t slowest_ns = 0;
    for (size_t i = 0; i < truth->paths.count; i++)
        slowest_ns = FLP_MAX(slowest_ns, truth->paths.at[i].latency.p50);
    for (size_t i = 0; i < truth->paths.count; i++) {
        const struct flp_path_row *real = &truth->paths.at[i];
        const struct flp_path_row *path = flp_outcome_path(outcome, real);
        if (real->fps > 0)
            keep_worse(&off.fps, path && path->fps > 0 ? path->fps / real->fps - 1 : -1);
        if (!path || real->latency.p50 <= 0)
            continue;
        const int64_t ns = path->latency.p50 - real->latency.p50;
        const double error = (double)ns / (double)real->latency.p50;
        if (!is_trifle(ns, real, slowest_ns))
            keep_worse(&off.latency, error);
        off.is_notable |=
            fabs(error) > FLP_LATENCY_TOLERANCE && llabs(ns) > FLP_LATENCY_TOLERANCE_NS;
    }
    off.is_notable |= fabs(off.fps) > FLP_RATE_TOLERANCE;
    return off;
}

double flp_outcome_fps(const struct flp_outcome *outcome)
{
    double sum = 0;
    for (size_t i = 0; i < outcome->paths.count; i++)
        sum += outcome->paths.at[i].fps > 0 ? outcome->paths.at[i].fps : 0;
    return sum > 0 ? sum : (double)NAN;
}

double flp_outcome_latency(const struct flp_outcome *outcome)
{
    double sum = 0, items = 0;
    for (size_t i = 0; i < outcome->paths.count; i++) {
        sum += (double)outcome->paths.at[i].latency.p50 * (double)outcome->paths.at[i].items;
        items += (double)outcome->paths.at[i].items;
    }
    return items > 0 ? sum / items : (double)NAN;
}
