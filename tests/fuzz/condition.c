/* The flight recorder's rules: any text is refused with a reason, or gives a rule that can be
 * watched. */
#include "base/text.h"
#include "collect/sentry.h"
#include "fuzz/analyses.h"

static void on_breach(struct flp_breach_listener *self, const struct flp_breach *breach)
{
    (void)self;
    if (breach->condition->kind == FLP_WHEN_EXIT)
        abort();
}

static void watch(const struct flp_condition *condition)
{
    const struct flp_declaration camera = { FLP_NAME_STAGE, flp_bytes_of("cam"),
                                            .traits.flags = FLP_NAME_SOURCE };
    struct flp_catalog catalog;
    uint32_t id = 0;
    if (flp_catalog_init(&catalog, NULL) != FLP_OK ||
        flp_catalog_declare(&catalog, &camera, &id, NULL) != FLP_OK)
        abort();
    const struct flp_event events[] = {
        { .time = 0,
          .kind = FLP_EVENT_BORN,
          .subject = id,
          .item = 1,
          .value = FLP_SECOND,
          .detail = 1 },
        { .time = 1, .kind = FLP_EVENT_BORN, .subject = id, .item = 2 },
        { .time = FLP_SECOND, .kind = FLP_EVENT_DONE, .subject = id, .item = 1 },
        { .time = FLP_SECOND, .kind = FLP_EVENT_DROPPED, .subject = id, .item = 2 },
    };
    struct flp_breach_listener listener = { on_breach };
    struct flp_sentry sentry;
    flp_sentry_init(&sentry, &catalog, condition, 1, &listener);
    if (flp_consume(&sentry.consumer, events, FLP_COUNT(events), NULL) != FLP_OK ||
        flp_consume_watermark(&sentry.consumer, FLP_TIME_LIMIT - 1, NULL) != FLP_OK)
        abort();
    flp_sentry_free(&sentry);
    flp_catalog_free(&catalog);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = flp_text_copy((struct flp_bytes){ data, size });
    struct flp_condition condition;
    struct flp_error err = { "" };
    if (text && flp_condition_parse(&condition, text, &err) == FLP_OK)
        watch(&condition);
    else if (text && !*err.message)
        abort();
    free(text);
    return 0;
}
