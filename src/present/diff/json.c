/* Scripts rely on these keys: add freely, but never rename or remove one. */
#include "analysis/why/cause.h"
#include "model/event.h"
#include "present/diff/diff.h"

static const char *const path_keys[] = {
    [FLP_DIFF_FPS] = "fps",
    [FLP_DIFF_P50] = "latency_p50_ns",
    [FLP_DIFF_P99] = "latency_p99_ns",
    [FLP_DIFF_MEAN] = "latency_mean_ns",
};

/* The words of the text, joined as in every other command's JSON. */
static void write_term(struct flp_json *json, const char *key, const char *words)
{
    flp_json_text(json, key, words && strcmp(words, "cannot tell") == 0 ? "cannot_tell" : words);
}

static void write_shift(struct flp_json *json, const char *key, const struct flp_shift *shift)
{
    flp_json_open(json, key, '{');
    flp_json_real(json, "old", shift->value[FLP_OLD]);
    flp_json_real(json, "new", shift->value[FLP_NEW]);
    flp_json_real(json, "change", shift->absolute.estimate);
    flp_json_real(json, "change_low", shift->absolute.low);
    flp_json_real(json, "change_high", shift->absolute.high);
    flp_json_real(json, "relative", shift->relative.estimate);
    flp_json_real(json, "relative_low", shift->relative.low);
    flp_json_real(json, "relative_high", shift->relative.high);
    write_term(json, "verdict", flp_shift_verdict_name(shift->verdict));
    flp_json_close(json, '}');
}

static void write_pair(struct flp_json *json, const char *key, double old, double new)
{
    flp_json_open(json, key, '{');
    flp_json_real(json, "old", old);
    flp_json_real(json, "new", new);
    flp_json_close(json, '}');
}

static void write_facet(struct flp_json *json, struct flp_facet facet, const struct flp_view *view)
{
    static const char *const keys[FLP_FACET_KINDS] = {
        [FLP_FACET_PATH] = "source",
        [FLP_FACET_STAGE] = "name",
        [FLP_FACET_SOURCE] = "name",
        [FLP_FACET_PLACE] = "where",
    };
    if (keys[facet.kind])
        flp_json_text(json, keys[facet.kind], flp_view_label(view, facet.name));
    if (facet.kind == FLP_FACET_PATH)
        flp_json_text(json, "sink", flp_view_label(view, facet.other));
    if (facet.kind == FLP_FACET_PLACE)
        flp_json_text(json, "reason", flp_drop_reason_name(facet.reason));
}

static void write_causes(struct flp_json *json, const struct flp_diff_row *path,
                         const struct flp_view *view)
{
    flp_json_open(json, "causes", '[');
    for (size_t i = 0; i < path->causes.count; i++) {
        const struct flp_cause_shift *cause = &path->causes.at[i];
        flp_json_open(json, NULL, '{');
        flp_json_text(json, "stage", flp_view_label_or(view, cause->stage, NULL));
        flp_json_text(json, "kind", flp_cause_kind_name(cause->kind));
        flp_json_real(json, "old_ns", cause->mean_ns[FLP_OLD]);
        flp_json_real(json, "new_ns", cause->mean_ns[FLP_NEW]);
        flp_json_real(json, "change_ns", cause->change_ns);
        flp_json_real(json, "share", cause->share);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
}

static void write_row(struct flp_json *json, const struct flp_diff_row *row,
                      const struct flp_view *view)
{
    const uint32_t kind = row->facet.kind;
    flp_json_open(json, NULL, '{');
    write_facet(json, row->facet, view);
    flp_json_text(json, "status",
                  !row->runs[FLP_OLD]   ? "added"
                  : !row->runs[FLP_NEW] ? "gone"
                                        : "both");
    write_pair(json, "runs", (double)row->runs[FLP_OLD], (double)row->runs[FLP_NEW]);
    write_pair(json, kind == FLP_FACET_STAGE ? "calls" : "items", row->items[FLP_OLD],
               row->items[FLP_NEW]);
    if (kind == FLP_FACET_PATH) {
        for (size_t measure = 0; measure < FLP_COUNT(path_keys); measure++)
            write_shift(json, path_keys[measure], &row->shifts[measure]);
        write_causes(json, row, view);
    } else if (kind == FLP_FACET_STAGE) {
        write_shift(json, "mean_ns", &row->shifts[FLP_DIFF_MEAN]);
        write_shift(json, "p50_ns", &row->shifts[FLP_DIFF_P50]);
        write_shift(json, "p99_ns", &row->shifts[FLP_DIFF_P99]);
    } else {
        write_shift(json, "dropped_share", &row->shifts[FLP_DIFF_DROPS]);
    }
    flp_json_close(json, '}');
}

static void write_rows(struct flp_json *json, const char *key, const struct flp_diff_rows *rows,
                       const struct flp_view *view)
{
    flp_json_open(json, key, '[');
    for (size_t i = 0; i < rows->count; i++)
        if (flp_view_shows_facet(view, rows->at[i].facet))
            write_row(json, &rows->at[i], view);
    flp_json_close(json, ']');
}

static void write_side(struct flp_json *json, const char *key, const struct flp_diff_side *side)
{
    flp_json_open(json, key, '{');
    flp_json_count(json, "runs", side->runs);
    flp_json_count(json, "weight", side->weight);
    flp_json_count(json, "damaged_runs", side->damaged_runs);
    flp_json_count(json, "runs_with_lost_events", side->lossy_runs);
    flp_json_close(json, '}');
}

static void write_key(struct flp_json *json, const struct flp_diff_key *key)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "key", key->key);
    for (int side = 0; side < FLP_SIDES; side++) {
        flp_json_open(json, flp_side_name(side), '[');
        for (size_t i = 0; i < key->sides[side].count; i++)
            flp_json_text(json, NULL, key->sides[side].at[i]);
        flp_json_close(json, ']');
    }
    flp_json_bool(json, "has_more", key->sides[FLP_OLD].has_more || key->sides[FLP_NEW].has_more);
    flp_json_close(json, '}');
}

static void write_check(struct flp_json *json, const struct flp_diff_check *check,
                        const struct flp_view *view)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "rule", check->rule->text);
    write_term(json, "outcome", flp_check_outcome_name(check->outcome));
    write_facet(json, check->facet, view);
    write_shift(json, "figure", &check->shift);
    flp_json_close(json, '}');
}

void flp_diff_write_json(FILE *out, const struct flp_diff *diff, const struct flp_view *view)
{
    const struct flp_diff_row *run = diff->rows[FLP_FACET_RUN].at;
    struct flp_json json = { .out = out };
    flp_json_open(&json, NULL, '{');
    write_term(&json, "verdict",
               flp_shift_verdict_name(diff->verdict ? diff->verdict : FLP_SHIFT_CANNOT_TELL));
    flp_json_bool(&json, "different", diff->is_different);
    flp_json_bool(&json, "failed", diff->has_failed);
    flp_json_text(&json, "noise",
                  flp_diff_is_of_single_runs(diff) ? "within_runs" : "between_runs");
    for (int side = 0; side < FLP_SIDES; side++)
        write_side(&json, flp_side_name(side), &diff->sides[side]);
    write_shift(&json, "duration_ns", &run->shifts[FLP_DIFF_DURATION]);
    write_shift(&json, "step_ns", &run->shifts[FLP_DIFF_STEP]);
    write_shift(&json, "dropped_share", &run->shifts[FLP_DIFF_DROPS]);
    write_rows(&json, "paths", &diff->rows[FLP_FACET_PATH], view);
    write_rows(&json, "stages", &diff->rows[FLP_FACET_STAGE], view);
    write_rows(&json, "sources", &diff->rows[FLP_FACET_SOURCE], view);
    write_rows(&json, "drops", &diff->rows[FLP_FACET_PLACE], view);
    flp_json_open(&json, "metadata", '[');
    for (size_t i = 0; i < diff->metadata.count; i++)
        write_key(&json, &diff->metadata.at[i]);
    flp_json_close(&json, ']');
    flp_json_open(&json, "rules", '[');
    for (size_t i = 0; i < diff->checks.count; i++)
        write_check(&json, &diff->checks.at[i], view);
    flp_json_close(&json, ']');
    flp_json_open(&json, "caveats", '[');
    flp_caveats_of_diff(&(struct flp_caveats){ .json = &json }, diff, view);
    flp_json_close(&json, ']');
    flp_json_close(&json, '}');
}
