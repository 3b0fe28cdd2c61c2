/* Turns the evidence into a result. */
#include "analysis/diff/metadata.h"

#include <math.h>

/* The chance of any false alarm is 5%. The figures that users ask about get most of it, however
 * many stages there are, and each group's part is split evenly among its figures (Bonferroni). */
enum group { MAIN, DETAIL, GROUPS };
static const double alarm_rates[GROUPS] = { 0.035, 0.015 };

struct plan {
    bool has_paths, has_steps; /* the steps on both sides */
    double tails[GROUPS];
};

/* How long a pipeline or a job's steps were recorded is neither better nor worse. */
static bool is_incidental(const struct plan *plan, enum flp_diff_measure measure)
{
    return measure == FLP_DIFF_DURATION && (plan->has_paths || plan->has_steps);
}

static enum group group_of(const struct plan *plan, uint32_t kind, enum flp_diff_measure measure)
{
    if (kind == FLP_FACET_RUN)
        return is_incidental(plan, measure) ? DETAIL : MAIN;
    return kind == FLP_FACET_PATH ? MAIN : DETAIL;
}

static struct plan plan_for(const struct flp_differ *differ)
{
    struct plan plan = { 0 };
    double counts[GROUPS] = { 0 };
    for (size_t i = 0; i < differ->evidence.count; i++) {
        const struct flp_sample *steps = differ->evidence.at[i].figures[FLP_DIFF_STEP];
        plan.has_paths |= differ->evidence.at[i].facet.kind == FLP_FACET_PATH;
        plan.has_steps |= steps[FLP_OLD].runs > 0 && steps[FLP_NEW].runs > 0;
    }
    for (size_t i = 0; i < differ->evidence.count; i++) {
        const struct flp_evidence *evidence = &differ->evidence.at[i];
        for (enum flp_diff_measure measure = 0; measure < FLP_DIFF_MEASURES; measure++)
            counts[group_of(&plan, evidence->facet.kind, measure)] +=
                evidence->figures[measure][FLP_OLD].runs > 0 &&
                evidence->figures[measure][FLP_NEW].runs > 0;
    }
    for (int group = 0; group < GROUPS; group++)
        plan.tails[group] = alarm_rates[group] / 2 / fmax(counts[group], 1);
    return plan;
}

/* A place has a row only in the runs where it dropped something. The run's evidence comes first. */
static void count_runs_without_drops(struct flp_differ *differ)
{
    const struct flp_evidence *run = differ->evidence.at;
    for (size_t i = 0; i < differ->evidence.count; i++) {
        struct flp_evidence *place = &differ->evidence.at[i];
        for (int side = 0; place->facet.kind == FLP_FACET_PLACE && side < FLP_SIDES; side++) {
            flp_sample_pad(&place->figures[FLP_DIFF_DROPS][side], &run->items[side]);
            place->items[side] = run->items[side];
        }
    }
}

/* One run among several says nothing of the noise between them, and its blocks may be another's. */
static void forget_jitter(struct flp_differ *differ, enum flp_side side)
{
    for (size_t i = 0; i < differ->evidence.count; i++)
        for (int measure = 0; measure < FLP_DIFF_MEASURES; measure++)
            differ->evidence.at[i].figures[measure][side].jitter = (struct flp_jitter){ 0 };
}

static int by_change(const void *left, const void *right)
{
    const struct flp_cause_shift *a = left, *b = right;
    const int order = FLP_COMPARE(fabs(b->change_ns), fabs(a->change_ns));
    return order ? order
                 : FLP_COMPARE(flp_map_pair(a->stage, a->kind), flp_map_pair(b->stage, b->kind));
}

static bool add_causes(struct flp_diff_row *row, const struct flp_evidence *evidence)
{
    if (!(evidence->explained[FLP_OLD] > 0 && evidence->explained[FLP_NEW] > 0))
        return true;
    if (!flp_array_reserve(&row->causes, evidence->causes.count))
        return false;
    double whole = 0;
    for (size_t i = 0; i < evidence->causes.count; i++) {
        const struct flp_cause_samples *cause = &evidence->causes.at[i];
        const double from = cause->ns[FLP_OLD] / evidence->explained[FLP_OLD];
        const double to = cause->ns[FLP_NEW] / evidence->explained[FLP_NEW];
        row->causes.at[row->causes.count++] =
            (struct flp_cause_shift){ cause->stage, cause->kind, { from, to }, to - from, NAN };
        whole += to - from;
    }
    for (size_t i = 0; fabs(whole) >= 1 && i < row->causes.count; i++)
        row->causes.at[i].share = row->causes.at[i].change_ns / whole;
    flp_array_sort(&row->causes, by_change);
    return true;
}

static double or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

static double impact_of(const struct flp_diff_row *row)
{
    const double *mean = row->shifts[FLP_DIFF_MEAN].value;
    return or_zero((or_zero(mean[FLP_NEW]) - or_zero(mean[FLP_OLD])) *
                   fmax(row->items[FLP_OLD], row->items[FLP_NEW]));
}

static bool add_row(struct flp_diff *out, const struct flp_evidence *evidence,
                    const struct plan *plan)
{
    const uint32_t kind = evidence->facet.kind;
    struct flp_diff_row *row = flp_array_push(&out->rows[kind]);
    if (!row)
        return false;
    row->facet = evidence->facet;
    for (int side = 0; side < FLP_SIDES; side++) {
        row->runs[side] =
            kind == FLP_FACET_RUN ? out->sides[side].runs : (size_t)evidence->items[side].runs;
        row->silent_runs[side] = evidence->silent_runs[side];
        row->items[side] = flp_sample_mean(&evidence->items[side]);
    }
    for (enum flp_diff_measure measure = 0; measure < FLP_DIFF_MEASURES; measure++) {
        row->shifts[measure] = flp_sample_compare(evidence->figures[measure], measure,
                                                  plan->tails[group_of(plan, kind, measure)]);
        if (!is_incidental(plan, measure))
            row->verdict = FLP_MAX(row->verdict, row->shifts[measure].verdict);
    }
    row->impact_ns = impact_of(row);
    out->is_different |= flp_shift_is_certain(row->verdict) || flp_diff_row_is_one_sided(row);
    return add_causes(row, evidence);
}

static int by_interest(const void *left, const void *right)
{
    const struct flp_diff_row *a = left, *b = right;
    int order = FLP_COMPARE(flp_shift_is_certain(b->verdict), flp_shift_is_certain(a->verdict));
    if (!order)
        order = FLP_COMPARE(fabs(b->impact_ns), fabs(a->impact_ns));
    return order ? order : FLP_COMPARE(flp_facet_key(a->facet), flp_facet_key(b->facet));
}

/* The least that a change can be, so that a wild figure does not outrank a firm one. */
static double least_change(const struct flp_shift *shift)
{
    return fmax(fmax(shift->relative.low, -shift->relative.high), 0);
}

static void offer_headline(struct flp_diff *diff, const struct flp_diff_row *row,
                           enum flp_diff_measure measure)
{
    const struct flp_shift *shift = &row->shifts[measure];
    const bool is_larger =
        diff->headline && shift->verdict == diff->verdict &&
        least_change(shift) > least_change(&diff->headline->shifts[diff->headline_measure]);
    if (shift->verdict > diff->verdict || is_larger) {
        diff->verdict = shift->verdict;
        diff->headline = row;
        diff->headline_measure = measure;
    }
}

static void choose_headline(struct flp_diff *diff, const struct plan *plan)
{
    const struct flp_diff_rows *paths = &diff->rows[FLP_FACET_PATH];
    const struct flp_diff_rows *stages = &diff->rows[FLP_FACET_STAGE];
    for (size_t i = 0; i < paths->count; i++)
        for (enum flp_diff_measure measure = 0; measure < FLP_DIFF_MEASURES; measure++)
            offer_headline(diff, &paths->at[i], measure);
    offer_headline(diff, diff->rows[FLP_FACET_RUN].at, FLP_DIFF_DROPS);
    if (plan->has_paths)
        return;
    offer_headline(diff, diff->rows[FLP_FACET_RUN].at,
                   plan->has_steps ? FLP_DIFF_STEP : FLP_DIFF_DURATION);
    /* Stages come by impact, so the first with a certain change matters most. */
    for (size_t i = 0; i < stages->count && !flp_shift_is_certain(diff->verdict); i++)
        for (enum flp_diff_measure measure = 0; measure < FLP_DIFF_MEASURES; measure++)
            offer_headline(diff, &stages->at[i], measure);
}

enum flp_status flp_differ_finish(struct flp_differ *differ, struct flp_diff *out,
                                  struct flp_error *err)
{
    *out = (struct flp_diff){ .clash = differ->clash };
    if (!differ->sides[FLP_OLD].runs || !differ->sides[FLP_NEW].runs)
        return flp_fail(err, FLP_ERR_ARGUMENT, "a diff needs a run on each side");
    count_runs_without_drops(differ);
    for (enum flp_side side = 0; side < FLP_SIDES; side++) {
        out->sides[side] = differ->sides[side];
        differ->sides[side].caveats = (struct flp_pairs){ 0 };
        if (out->sides[side].runs > 1)
            forget_jitter(differ, side);
    }
    const struct plan plan = plan_for(differ);
    bool ok = flp_differ_report_metadata(differ, out);
    for (size_t i = 0; ok && i < differ->evidence.count; i++)
        ok = add_row(out, &differ->evidence.at[i], &plan);
    if (!ok)
        return flp_fail_memory(err);
    for (int kind = 0; kind < FLP_FACET_KINDS; kind++)
        flp_array_sort(&out->rows[kind], by_interest);
    choose_headline(out, &plan);
    return FLP_OK;
}
