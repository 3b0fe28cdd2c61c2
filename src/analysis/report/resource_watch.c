#include "analysis/report/resource_watch.h"

void flp_resource_watch_init(struct flp_resource_watch *watch, const struct flp_catalog *catalog)
{
    *watch = (struct flp_resource_watch){ .names_seen = 1 }; /* id 0 names nothing */
    flp_resource_log_init(&watch->log, catalog);
}

static bool tells_of_resources(const struct flp_name *name)
{
    return name->kind == FLP_NAME_STAGE ? flp_role_of(name) != FLP_ROLE_NONE
                                        : flp_resource_key_of(name) >= FLP_KEY_UNTIMED_RESOURCE;
}

/* Keeps what the log will need if it wakes: the start of the trace, its losses, and the source of a
 * request that is about to be made. */
static enum flp_status doze(struct flp_resource_log *log, const struct flp_event *event,
                            struct flp_error *err)
{
    if (event->kind != FLP_EVENT_BREAK)
        log->start = FLP_MIN(log->start, event->time);
    return event->kind == FLP_EVENT_BORN || event->kind == FLP_EVENT_GAP_END
               ? flp_consume(&log->consumer, event, 1, err)
               : FLP_OK;
}

enum flp_status flp_resource_watch_take(struct flp_resource_watch *watch,
                                        const struct flp_event *events, size_t count,
                                        struct flp_error *err)
{
    struct flp_resource_log *log = &watch->log;
    while (!watch->is_awake && watch->names_seen < log->catalog->names.count)
        watch->is_awake = tells_of_resources(&log->catalog->names.at[watch->names_seen++]);
    if (watch->is_awake)
        return flp_consume(&log->consumer, events, count, err);
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < count; i++)
        status = doze(log, &events[i], err);
    return status;
}

enum flp_status flp_resource_watch_finish(struct flp_resource_watch *watch,
                                          struct flp_resources *out, struct flp_error *err)
{
    flp_resource_log_finish(&watch->log);
    return flp_resources_analyze(out, &watch->log, err);
}

void flp_resource_watch_free(struct flp_resource_watch *watch)
{
    flp_resource_log_free(&watch->log);
}
