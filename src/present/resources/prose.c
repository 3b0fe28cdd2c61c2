/* The sentences of `flowprof resources`: the answer that opens it and the health that closes it. */
#include "base/units.h"
#include "present/caveats.h"
#include "present/resources/resources.h"

#include <inttypes.h>

const struct flp_resource_row *flp_slowest_resource(const struct flp_resources *resources)
{
    const struct flp_resource_row *slowest = NULL;
    for (size_t i = 0; i < resources->rows.count; i++)
        if (resources->rows.at[i].ready_ns > (slowest ? slowest->ready_ns : FLP_UNKNOWN))
            slowest = &resources->rows.at[i];
    return slowest;
}

/* The time that a step spent on other resources, or waiting for them. */
static int64_t time_on_dependencies(const struct flp_context *step)
{
    return step ? FLP_MAX(step->dependencies_ns, step->steps_ns) : FLP_UNKNOWN;
}

static void say_slowest(struct flp_page *page, const struct flp_resource_row *row)
{
    const struct flp_resource *resource = row->resource;
    const struct {
        int64_t ns;
        const char *what;
    } parts[] = {
        { row->queued_ns, "waiting for a loader" },
        { row->load_ns, "loading" },
        { time_on_dependencies(resource->load), "on dependencies while loading" },
        { row->wait_ns, "waiting for the main thread" },
        { row->deploy_self_ns, "deploying" },
        { time_on_dependencies(resource->deploy), "on dependencies while deploying" },
    };
    size_t largest = 0;
    for (size_t i = 1; i < FLP_COUNT(parts); i++)
        largest = parts[i].ns > parts[largest].ns ? i : largest;
    flp_page_say(page, FLP_BOLD,
                 "`%s` took longest: it was ready after %s, and spent %s of that %s.",
                 flp_url_label(resource->url), flp_show_ns(row->ready_ns).text,
                 flp_show_ns(parts[largest].ns).text, parts[largest].what);
}

const struct flp_iteration_row *flp_worst_iteration(const struct flp_resources *resources)
{
    const struct flp_iteration_row *worst = NULL;
    for (size_t i = 0; i < resources->iterations.count; i++) {
        const struct flp_iteration_row *row = &resources->iterations.at[i];
        if (row->context && row->context->iteration != FLP_UNKNOWN &&
            row->cost_ns > (worst ? worst->cost_ns : 0))
            worst = row;
    }
    return worst;
}

static void say_worst_iteration(struct flp_page *page, const struct flp_resources *resources)
{
    const struct flp_iteration_row *worst = flp_worst_iteration(resources);
    if (worst)
        flp_page_say(page, FLP_PLAIN,
                     "Resources held up the main loop most in iteration %" PRId64
                     ": for %s, with %s deployment%s, %s synchronous load%s and %s stall%s.",
                     worst->context->iteration, flp_show_ns(worst->cost_ns).text,
                     flp_show_count(worst->deployments).text, flp_plural(worst->deployments),
                     flp_show_count(worst->loads).text, flp_plural(worst->loads),
                     flp_show_count(worst->stalls).text, flp_plural(worst->stalls));
}

static void say_failures(struct flp_page *page, const struct flp_resources *resources)
{
    for (size_t i = 0; i < resources->rows.count; i++) {
        const struct flp_resource *resource = resources->rows.at[i].resource;
        if (resource->success != FLP_NO)
            continue;
        if (resources->failed == 1)
            flp_page_say(page, FLP_WARNING, "`%s` failed.", flp_url_label(resource->url));
        else
            flp_page_say(page, FLP_WARNING, "%s resources failed, first `%s`.",
                         flp_show_count(resources->failed).text, flp_url_label(resource->url));
        return;
    }
}

void flp_resources_say_verdict(struct flp_page *page, const struct flp_resources *resources)
{
    const struct flp_resource_row *slowest = flp_slowest_resource(resources);
    if (slowest)
        say_slowest(page, slowest);
    else if (resources->rows.count)
        flp_page_say(page, FLP_BOLD, "No resource was followed from its request to being ready.");
    else
        flp_page_say(page, FLP_BOLD,
                     "The trace tells of no resource. Programs record them with "
                     "<flowprof/resources.h>, and Kanzi with its ResourceLoading profiler.");
    say_worst_iteration(page, resources);
    say_failures(page, resources);
}

void flp_resources_say_health(struct flp_page *page, const struct flp_resources *resources,
                              const struct flp_view *view)
{
    const uint64_t lost = resources->log->lost_events;
    if (resources->period_ns != FLP_UNKNOWN) {
        flp_page_gap(page);
        flp_page_say(page, FLP_DIM, "%s resource%s over %s.",
                     flp_show_count(resources->rows.count).text, flp_plural(resources->rows.count),
                     flp_show_ns(resources->period_ns).text);
    }
    if (resources->unfinished)
        flp_page_say(page, FLP_WARNING, "%s resource%s no finished deployment on record.",
                     flp_show_count(resources->unfinished).text,
                     resources->unfinished == 1 ? " has" : "s have");
    if (lost)
        flp_page_say(page, FLP_WARNING,
                     "%s event%s lost when the pool was full, so steps may be missing.",
                     flp_show_count(lost).text, lost == 1 ? " was" : "s were");
    flp_caveats_of_input(&(struct flp_caveats){ .page = page }, view);
}
