#include "present/tables/run.h"

#include "analysis/digest/restore.h"
#include "present/tables/spool.h"
#include "present/view.h"

/* A filter before the sink: it numbers the run, turns ids into text, and mends that. */
struct delivery {
    struct flp_row_sink filter;
    struct flp_row_sink *sink;
    const struct flp_tabulated_run *run;
    flp_table_set wanted;
    struct flp_view view;
    struct flp_buffer mended[FLP_MAX_COLUMNS];
};

#define DELIVER(delivery, err, ID, name, ...)                                                      \
    pass_on(&(delivery)->filter, FLP_TABLE_##ID, (union flp_row){ .name = { __VA_ARGS__ } }.cells, \
            err)

static struct flp_cell unless_empty(const char *text)
{
    return flp_text_cell(*text ? text : NULL);
}

static struct flp_cell spell_out(const struct flp_view *view, struct flp_cell cell)
{
    switch (cell.type) {
    case FLP_CELL_LABEL:
        return flp_text_cell(flp_view_label(view, (uint32_t)cell.integer));
    case FLP_CELL_THREAD:
        return unless_empty(view->catalog->tracks.at[cell.integer].name);
    case FLP_CELL_PROCESS:
        return unless_empty(view->catalog->tracks.at[cell.integer].process);
    default:
        return cell;
    }
}

static enum flp_status pass_on(struct flp_row_sink *self, enum flp_table_id table,
                               const struct flp_cell *cells, struct flp_error *err)
{
    struct delivery *delivery = (struct delivery *)self;
    if (!flp_tables_have(delivery->wanted, table))
        return FLP_OK;
    struct flp_cell plain[FLP_MAX_COLUMNS];
    plain[0] = flp_sum_cell(delivery->run->number);
    for (size_t i = 1; i < flp_schema[table].column_count; i++) {
        plain[i] = spell_out(&delivery->view, cells[i]);
        if (plain[i].type == FLP_CELL_TEXT &&
            !(plain[i].text = flp_mend_text(plain[i].text, &delivery->mended[i])))
            return flp_fail_memory(err);
    }
    return delivery->sink->take(delivery->sink, table, plain, err);
}

static enum flp_status add_run(struct delivery *delivery, const struct flp_summary *summary,
                               struct flp_error *err)
{
    const struct flp_run *run = delivery->run->run;
    const struct flp_verdict *verdict = &summary->verdict;
    const bool is_damaged = flp_pairs_get(&run->metadata, FLP_FEATURE_DAMAGE) != NULL;
    const int64_t lost = flp_view_lost_events(&delivery->view, summary->health.lost_events);
    return DELIVER(
        delivery, err, RUNS, runs, .name = flp_text_cell(run->name),
        .format = flp_text_cell(run->format), .weight = flp_sum_cell(run->weight),
        .summary_only = flp_integer_cell(run->is_summary), .damaged = flp_integer_cell(is_damaged),
        .duration_ns = flp_figure_cell(flp_summary_duration(summary)),
        .lost_events = flp_figure_cell(lost),
        .bottleneck = flp_label_cell(flp_verdict_has_bottleneck(verdict) ? verdict->stage : 0));
}

static struct flp_cell time_if(bool is_known, uint64_t ns)
{
    return is_known ? flp_sum_cell(ns) : (struct flp_cell){ 0 };
}

static enum flp_status add_stage(struct delivery *delivery, const struct flp_stage_row *row,
                                 struct flp_error *err)
{
    const struct flp_name *name = &delivery->view.catalog->names.at[row->stage];
    const bool is_timed = flp_stage_time_is_known(row);
    return DELIVER(
        delivery, err, STAGES, stages, .stage = flp_label_cell(row->stage),
        .scope = unless_empty(name->scope), .type = unless_empty(name->type),
        .calls = flp_sum_cell(row->calls), .total_ns = time_if(is_timed, row->total_ns),
        .self_ns = time_if(is_timed, row->self_ns), .p50_ns = flp_figure_cell(row->self.p50),
        .p99_ns = flp_figure_cell(row->self.p99), .max_ns = flp_figure_cell(row->self.max),
        .open_ns = time_if(!row->open_is_unknown, row->open_ns),
        .close_ns = time_if(!row->close_is_unknown, row->close_ns));
}

static enum flp_status add_path(struct delivery *delivery, const struct flp_path_row *row,
                                struct flp_error *err)
{
    return DELIVER(delivery, err, PATHS, paths, .source = flp_label_cell(row->source),
                   .sink = flp_label_cell(row->sink), .items = flp_sum_cell(row->items),
                   .fps = flp_real_cell(row->fps),
                   .latency_mean_ns = flp_figure_cell(row->latency.mean),
                   .latency_p50_ns = flp_figure_cell(row->latency.p50),
                   .latency_p99_ns = flp_figure_cell(row->latency.p99),
                   .latency_max_ns = flp_figure_cell(row->latency.max));
}

static enum flp_status add_summary(struct delivery *delivery, struct flp_error *err)
{
    const struct flp_catalog *catalog = delivery->view.catalog;
    struct flp_summary summary;
    enum flp_status status = flp_summary_of_digest(&summary, &catalog->digest, catalog, err);
    if (status == FLP_OK)
        status = add_run(delivery, &summary, err);
    for (size_t i = 0; status == FLP_OK && i < summary.stages.count; i++)
        status = add_stage(delivery, &summary.stages.at[i], err);
    for (size_t i = 0; status == FLP_OK && i < summary.paths.count; i++)
        status = add_path(delivery, &summary.paths.at[i], err);
    flp_summary_free(&summary);
    return status;
}

enum flp_status flp_deliver_rows(const struct flp_tabulated_run *run, flp_table_set wanted,
                                 struct flp_row_sink *sink, struct flp_error *err)
{
    struct delivery delivery = { { pass_on }, sink, run, wanted, .view.catalog = run->catalog };
    const struct flp_pairs *metadata = &run->run->metadata;
    enum flp_status status = flp_labels_make(&delivery.view.labels, run->catalog, err);
    if (status == FLP_OK)
        status = add_summary(&delivery, err);
    for (size_t i = 0; status == FLP_OK && i < metadata->count; i++)
        status =
            DELIVER(&delivery, err, METADATA, metadata, .key = flp_text_cell(metadata->at[i].key),
                    .value = flp_text_cell(metadata->at[i].value));
    if (status == FLP_OK && run->spool)
        status = flp_spool_replay(run->spool, &delivery.filter, run->replayed, err);
    flp_labels_free(&delivery.view.labels);
    for (size_t i = 0; i < FLP_COUNT(delivery.mended); i++)
        flp_buffer_free(&delivery.mended[i]);
    return status;
}
