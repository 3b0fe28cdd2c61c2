#include "formats/chakra/inspect.h"

#include "formats/chakra/chakra.h"

#include <stdarg.h>
#include <stdlib.h>

static void free_review(struct flp_inspector *base)
{
    struct et_review *review = (struct et_review *)base;
    flp_et_decoder_free(&review->decoder);
    flp_buffer_free(&review->mended);
    free(review);
}

struct flp_inspector *flp_et_review_new(const struct flp_catalog *catalog,
                                        struct flp_findings *findings, struct flp_consumer *next,
                                        enum flp_status (*on_events)(struct flp_consumer *,
                                                                     const struct flp_event *,
                                                                     size_t, struct flp_error *))
{
    struct et_review *review = malloc(sizeof *review);
    if (!review)
        return NULL;
    *review = (struct et_review){ .base = { { .events = on_events }, free_review },
                                  .catalog = catalog,
                                  .findings = findings,
                                  .next = next };
    return &review->base;
}

static bool take_record(struct et_review *review, const struct flp_event *event)
{
    struct flp_cursor bytes = flp_cursor_over((struct flp_bytes){ event->data, event->value });
    flp_take_varint(&bytes);
    review->place = (struct flp_bytes){ event->data, (size_t)(bytes.at - event->data) };
    review->record = flp_take_bytes(&bytes, event->value - review->place.size);
    const enum flp_status status = flp_et_decode(&review->decoder, review->record);
    review->findings->failed |= status == FLP_ERR_MEMORY;
    return status == FLP_OK;
}

bool flp_et_review_take(struct et_review *review, const struct flp_event *event)
{
    const struct flp_catalog *catalog = review->catalog;
    if (event->kind == FLP_EVENT_NODE) {
        review->site =
            (struct flp_finding_site){ true, catalog->tracks.at[event->track].rank, event->value };
        review->role = event->detail;
        for (size_t i = 0; i < FLP_COUNT(review->facts); i++)
            review->facts[i] = FLP_UNKNOWN;
    } else if (event->kind == FLP_EVENT_FACT && event->detail < FLP_COUNT(review->facts)) {
        review->facts[event->detail] = (int64_t)event->value;
    }
    return event->kind == FLP_EVENT_ATTRIBUTE && event->detail == FLP_VALUE_BYTES && event->data &&
           review->site.is_node &&
           strcmp(catalog->names.at[event->subject].name, ET_RECORD_KEY) == 0 &&
           take_record(review, event);
}

void flp_et_review_report(const struct et_review *review, const struct flp_rule *rule,
                          const char *format, ...)
{
    if (!flp_findings_want_example(review->findings, rule)) {
        flp_findings_count(review->findings, rule, 1);
        return;
    }
    char name[sizeof(struct flp_mention)] = "", text[256];
    const struct flp_bytes whole = review->decoder.node.name;
    if (whole.size)
        memcpy(name, whole.data, FLP_MIN(whole.size, sizeof name - 1));
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    flp_findings_add(review->findings, rule, 1, review->site, "node %s %s",
                     flp_mention_node(review->site.id, name).text, text);
}

bool flp_et_review_needs(const struct et_review *review, enum et_key key)
{
    switch (review->decoder.node.type) {
    case ET_MEM_LOAD_NODE:
    case ET_MEM_STORE_NODE:
        return key == ET_TENSOR_SIZE;
    case ET_COMM_SEND_NODE:
        return key == ET_COMM_SIZE || key == ET_COMM_TAG || key == ET_COMM_DST;
    case ET_COMM_RECV_NODE:
        return key == ET_COMM_SIZE || key == ET_COMM_TAG || key == ET_COMM_SRC;
    case ET_COMM_COLL_NODE:
        return key == ET_COMM_TYPE ||
               (key == ET_COMM_SIZE &&
                et_known_integer(&review->decoder, ET_COMM_TYPE) != FLP_BARRIER);
    default:
        return false;
    }
}

static bool is_read_by_consumers(const struct et_review *review, enum et_key key)
{
    const uint64_t type = review->decoder.node.type;
    if (key == ET_COMM_TYPE)
        return type == ET_COMM_COLL_NODE;
    if (key >= ET_COMM_SIZE && key <= ET_INVOLVED_DIM)
        return et_type_is_exchange(type);
    return key == ET_IS_CPU_OP || key == ET_NUM_OPS || key == ET_TENSOR_SIZE;
}

static bool is_in_range(enum et_key key, int64_t value)
{
    if (key == ET_COMM_TYPE)
        return value >= 0 && value <= FLP_BARRIER;
    if (flp_et_keys[key].member == ET_INT32)
        return value >= INT32_MIN && value <= INT32_MAX;
    return value >= 0;
}

enum et_fitness flp_et_review_fitness(const struct et_review *review, enum et_key key)
{
    const struct et_attribute *attribute = et_known(&review->decoder, key);
    if (!attribute || !is_read_by_consumers(review, key))
        return ET_FITS;
    const bool is_usual = attribute->member == flp_et_keys[key].member;
    if (key == ET_PG_NAME || key == ET_INVOLVED_DIM)
        return is_usual ? ET_FITS : ET_UNFIT;
    if (!is_in_range(key, et_known_integer(&review->decoder, key)))
        return ET_UNFIT;
    return is_usual ? ET_FITS : ET_OTHER_MEMBER;
}

bool flp_et_review_is_exchange_on_host(const struct et_review *review)
{
    return et_type_is_exchange(review->decoder.node.type) &&
           et_known_integer(&review->decoder, ET_IS_CPU_OP) > 0;
}
