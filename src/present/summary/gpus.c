#include "present/summary/gpus.h"

#include "model/gpu.h"
#include "present/text/table.h"

#include <inttypes.h>

struct gpu_row {
    bool is_present;
    const char *name; /* or NULL */
    double mean[FLP_GPU_FIGURES], max[FLP_GPU_FIGURES];
};

static bool parse(const struct flp_counter_row *row, const struct flp_view *view, uint32_t *index,
                  enum flp_gpu_figure *figure)
{
    return flp_gpu_counter_parse(view->catalog->names.at[row->key].name, index, figure);
}

bool flp_counter_is_of_gpu(const struct flp_counter_row *row, const struct flp_view *view)
{
    uint32_t index;
    enum flp_gpu_figure figure;
    return parse(row, view, &index, &figure);
}

static void find_gpus(struct gpu_row *gpus, const struct flp_summary *summary,
                      const struct flp_view *view)
{
    for (uint32_t i = 0; i < FLP_MAX_GPUS; i++) {
        gpus[i].name = flp_catalog_metadata(view->catalog, flp_gpu_name_key(i).text);
        gpus[i].is_present = gpus[i].name != NULL;
        for (size_t figure = 0; figure < FLP_GPU_FIGURES; figure++)
            gpus[i].mean[figure] = gpus[i].max[figure] = (double)NAN;
    }
    for (size_t i = 0; i < summary->counters.count; i++) {
        const struct flp_counter_row *row = &summary->counters.at[i];
        uint32_t index;
        enum flp_gpu_figure figure;
        if (!parse(row, view, &index, &figure))
            continue;
        gpus[index].is_present = true;
        gpus[index].mean[figure] = row->sum / (double)row->samples;
        gpus[index].max[figure] = row->max;
    }
}

static int64_t whole_bytes(double bytes)
{
    return bytes >= 0 && bytes < 0x1p63 ? (int64_t)bytes : FLP_UNKNOWN;
}

static struct flp_shown show_bytes(double bytes)
{
    const int64_t whole = whole_bytes(bytes);
    return whole == FLP_UNKNOWN ? flp_show_ns(FLP_UNKNOWN) : flp_show_bytes((uint64_t)whole);
}

void flp_gpus_print(struct flp_page *page, const struct flp_summary *summary,
                    const struct flp_view *view)
{
    enum { RARE = FLP_IF_KNOWN | FLP_OPTIONAL };
    static const struct flp_table_column columns[] = {
        { "gpu", FLP_TEXT }, { "busy", 0 },       { "at most", FLP_OPTIONAL }, { "peak memory", 0 },
        { "of", RARE },      { "decoder", RARE }, { "encoder", RARE },
    };
    struct gpu_row gpus[FLP_MAX_GPUS];
    find_gpus(gpus, summary, view);
    struct flp_table table = FLP_TABLE(page, columns);
    for (uint32_t i = 0; i < FLP_MAX_GPUS; i++) {
        const struct gpu_row *gpu = &gpus[i];
        if (!gpu->is_present)
            continue;
        flp_table_text(&table, "%" PRIu32 " %s", i, gpu->name ? gpu->name : "");
        flp_table_figure(&table, flp_show_percent(gpu->mean[FLP_GPU_UTILIZATION] / 100));
        flp_table_figure(&table, flp_show_percent(gpu->max[FLP_GPU_UTILIZATION] / 100));
        flp_table_figure(&table, show_bytes(gpu->max[FLP_GPU_MEMORY_USED]));
        flp_table_figure(&table, show_bytes(gpu->max[FLP_GPU_MEMORY_TOTAL]));
        flp_table_figure(&table, flp_show_percent(gpu->mean[FLP_GPU_DECODER] / 100));
        flp_table_figure(&table, flp_show_percent(gpu->mean[FLP_GPU_ENCODER] / 100));
    }
    flp_table_print(&table);
}

void flp_gpus_write_json(struct flp_json *json, const struct flp_summary *summary,
                         const struct flp_view *view)
{
    struct gpu_row gpus[FLP_MAX_GPUS];
    find_gpus(gpus, summary, view);
    flp_json_open(json, "gpus", '[');
    for (uint32_t i = 0; i < FLP_MAX_GPUS; i++) {
        const struct gpu_row *gpu = &gpus[i];
        if (!gpu->is_present)
            continue;
        flp_json_open(json, NULL, '{');
        flp_json_count(json, "index", i);
        flp_json_text(json, "name", gpu->name);
        flp_json_real(json, "utilization_mean_pct", gpu->mean[FLP_GPU_UTILIZATION]);
        flp_json_real(json, "utilization_max_pct", gpu->max[FLP_GPU_UTILIZATION]);
        flp_json_real(json, "decoder_mean_pct", gpu->mean[FLP_GPU_DECODER]);
        flp_json_real(json, "encoder_mean_pct", gpu->mean[FLP_GPU_ENCODER]);
        flp_json_figure(json, "memory_used_max_bytes", whole_bytes(gpu->max[FLP_GPU_MEMORY_USED]));
        flp_json_figure(json, "memory_total_bytes", whole_bytes(gpu->max[FLP_GPU_MEMORY_TOTAL]));
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
}
