/* Any sequence of events, as a job and as a pipeline, through the repair and the check into the
 * writers of graphs. No link may be left that dangles or loops. Six bytes make an event. */
#include "analysis/check/repair.h"
#include "analysis/check/check.h"
#include "formats/chakra/chakra.h"
#include "formats/dot/writer.h"
#include "formats/inspection.h"
#include "fuzz/analyses.h"
#include "model/features.h"
#include "present/findings.h"

#include <stdlib.h>

enum { NAMES = 4, TRACKS = 6, IDS = 8, EVENT_BYTES = 6 };
enum origin { PIPELINE, JOB, CHAKRA, ORIGINS };

static void check(enum flp_status status)
{
    if (status != FLP_OK)
        abort();
}

static void set(struct flp_catalog *catalog, const char *key, const char *value)
{
    check(flp_catalog_set_metadata(catalog, flp_bytes_of(key), flp_bytes_of(value), NULL));
}

static void fill_catalog(struct flp_catalog *catalog, enum origin origin)
{
    static const char *const names[NAMES] = { "1", "\xff", "inputs.values", ET_RECORD_KEY };
    check(flp_catalog_init(catalog, NULL));
    for (uint32_t i = 0; i < NAMES; i++) {
        const struct flp_declaration key = { .kind = FLP_NAME_KEY, .name = flp_bytes_of(names[i]) };
        check(flp_catalog_declare(catalog, &key, &(uint32_t){ 0 }, NULL));
    }
    for (uint32_t i = 0, id = 0; i < TRACKS; i++, id = 0) {
        check(flp_catalog_set_track(catalog, &id, 1, i, flp_bytes_of(""), flp_bytes_of(""), NULL));
        flp_catalog_place_track(catalog, id, i % 3, i < 3 ? 0 : i - 2);
    }
    set(catalog, FLP_FEATURE_GROUP "1", "0,2");
    if (origin != PIPELINE)
        set(catalog, FLP_FEATURE_EXECUTION, "recorded");
    if (origin == CHAKRA)
        set(catalog, ET_LAYOUT_KEY, "current");
}

static void feed(struct flp_consumer *out, struct flp_cursor input)
{
    struct flp_event event = { 0 };
    for (const uint8_t *at; (at = flp_take_bytes(&input, EVENT_BYTES).data) && !input.overrun;) {
        event = (struct flp_event){
            .kind = at[0] % 32,
            .time = event.time + at[1] % 4 * INT64_C(700),
            .track = at[1] / 4 % (TRACKS + 1),
            .subject = at[2] % (NAMES + 1),
            .item = at[3] % IDS,
            .value = at[4] < 128 ? at[4] : (uint64_t)at[4] << 56,
            .detail = at[5],
        };
        if (event.kind == FLP_EVENT_ATTRIBUTE && event.detail >= FLP_VALUE_TEXT) {
            const struct flp_bytes data = flp_take_bytes(&input, at[4]);
            event.data = data.data;
            event.value = data.size;
        }
        check(flp_consume(out, &event, 1, NULL));
    }
}

static void expect_sound_links(const struct flp_findings *left)
{
    for (size_t i = 0; i < left->list.count; i++) {
        const char *rule = left->list.at[i].rule->name;
        if (strcmp(rule, "dangling_link") == 0 || strcmp(rule, "self_link") == 0)
            abort();
    }
}

static void run(const struct flp_exporter *exporter, const struct flp_export *export,
                struct flp_cursor input)
{
    struct flp_writer *writer = exporter->open(export);
    if (!writer)
        abort();
    struct flp_findings mended = { .most_examples = 3 }, left = { .most_examples = 3 };
    struct flp_checker checker;
    struct flp_inspection inspection, mender;
    struct flp_repairer repairer;
    flp_checker_init(&checker, export->catalog, &left, &writer->consumer);
    flp_inspection_init(&inspection, FLP_INSPECT, export->catalog, &left, &checker.consumer);
    flp_inspection_init(&mender, FLP_MEND, export->catalog, &mended, &inspection.consumer);
    flp_repairer_init(&repairer, export->catalog, &mended, &mender.consumer);
    feed(&repairer.consumer, input);
    check(flp_repairer_finish(&repairer, NULL));
    check(flp_checker_finish(&checker, false, NULL));
    if (flp_catalog_is_execution(export->catalog))
        expect_sound_links(&left);
    if (writer->finish(writer, NULL) == FLP_ERR_MEMORY)
        abort();
    flp_repair_print(&(struct flp_page){ .out = export->out, .width = 40 }, &mended, &left);
    flp_repairer_free(&repairer);
    flp_inspection_free(&mender);
    flp_inspection_free(&inspection);
    flp_checker_free(&checker);
    flp_findings_free(&mended);
    flp_findings_free(&left);
    writer->free(writer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct flp_cursor input = flp_cursor_over((struct flp_bytes){ data, size });
    const uint8_t choice = flp_take_byte(&input);
    struct flp_catalog catalog;
    fill_catalog(&catalog, choice % ORIGINS);
    const struct flp_export export = {
        .out = fopen("/dev/null", "w"), .path = "nowhere", .catalog = &catalog, .most_nodes = 4
    };
    if (!export.out)
        abort();
    run(choice < 200 ? &flp_chakra_json_exporter : &flp_dot_exporter, &export, input);
    fclose(export.out);
    flp_catalog_free(&catalog);
    return 0;
}
