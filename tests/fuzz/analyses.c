#include "fuzz/analyses.h"

#include "analysis/why/explainer.h"
#include "present/summary/summary.h"
#include "present/why/why.h"

#include <sys/mman.h>
#include <unistd.h>

static void check_and_draw(struct flp_page *page, const struct flp_journey *journey,
                           const struct flp_view *view)
{
    int64_t sum = 0;
    for (size_t i = 0; i < journey->part_count; i++)
        sum += journey->parts[i].ns;
    if (sum != journey->latency)
        abort();
    flp_waterfall_print(page, journey, view);
}

static void present(const struct flp_why *why, const struct flp_view *view)
{
    static struct flp_page page = { .width = 60 };
    if (!page.out)
        page.out = fopen("/dev/null", "w");
    if (!page.out)
        abort();
    flp_summary_print(&page, &why->summary, view);
    flp_summary_write_json(page.out, &why->summary, view);
    flp_why_print(&page, why, view);
    flp_why_write_json(page.out, why,
                       &(struct flp_journey_picks){ why->wanted.at, why->wanted.count, 0 }, view);
    for (size_t i = 0; i < why->paths.count; i++)
        for (size_t n = 0; n < why->paths.at[i].slowest.count; n++)
            check_and_draw(&page, &why->paths.at[i].slowest.at[n], view);
}

void fuzz_present(const struct flp_why *why, const struct flp_catalog *catalog)
{
    struct flp_view view = { .catalog = catalog };
    if (flp_labels_make(&view.labels, catalog, NULL) != FLP_OK)
        abort();
    present(why, &view);
    flp_labels_free(&view.labels);
}

void fuzz_import(struct flp_bytes input, const struct flp_importer *importer,
                 struct flp_catalog *catalog, struct flp_consumer *out)
{
    const int fd = memfd_create("input", 0);
    if (pwrite(fd, input.data, input.size, 0) != (ssize_t)input.size)
        abort();
    struct flp_input in;
    struct flp_error err;
    if (flp_input_adopt(&in, fd, "input", &err) == FLP_OK)
        (void)flp_import(&in, importer, catalog, out, &err);
    flp_input_close(&in);
}

int fuzz_through_analyses(fuzz_parser *parse, const uint8_t *data, size_t size)
{
    struct flp_catalog catalog;
    if (flp_catalog_init(&catalog, NULL) != FLP_OK)
        abort();
    struct flp_explainer explainer;
    flp_explainer_init(
        &explainer, &catalog,
        &(struct flp_why_request){ .deadline = 1000, .slowest = 3, .wants_item = true });
    parse((struct flp_bytes){ data, size }, &catalog, &explainer.consumer);
    struct flp_why why;
    if (flp_explainer_finish(&explainer, &why, NULL) != FLP_OK)
        abort();
    fuzz_present(&why, &catalog);
    flp_why_free(&why);
    flp_explainer_free(&explainer);
    flp_catalog_free(&catalog);
    return 0;
}
