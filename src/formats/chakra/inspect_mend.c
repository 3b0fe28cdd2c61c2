/* Mends a node's record. Only the attributes concerned change, and only their values. */
#include "formats/chakra/inspect.h"

static const struct flp_rule on_host = {
    .title = "communication nodes, no longer marked as the host's"
};
static const struct flp_rule other_member = { .title = "integers moved to their usual member" };

/* The fact that an attribute holds, which a repair of the model may have found. */
static int64_t fact_for(const struct et_review *review, enum et_key key)
{
    switch (key) {
    case ET_COMM_TYPE:
        return review->facts[FLP_FACT_OPERATION] == FLP_UNKNOWN_OPERATION
                   ? FLP_UNKNOWN
                   : review->facts[FLP_FACT_OPERATION];
    case ET_COMM_SIZE:
        return review->facts[FLP_FACT_BYTES];
    case ET_COMM_SRC:
    case ET_COMM_DST:
        return review->facts[FLP_FACT_PEER];
    case ET_COMM_TAG:
        return review->facts[FLP_FACT_TAG];
    default:
        return FLP_UNKNOWN;
    }
}

/* What the attribute's usual member should hold; FLP_UNKNOWN to leave it as it is. */
static int64_t mended_value(const struct et_review *review, enum et_key key)
{
    const struct et_attribute *attribute = et_known(&review->decoder, key);
    if (!attribute)
        return flp_et_review_needs(review, key) ? fact_for(review, key) : FLP_UNKNOWN;
    if (key == ET_IS_CPU_OP && flp_et_review_is_exchange_on_host(review)) {
        flp_et_review_report(review, &on_host, "has is_cpu_op false");
        return false;
    }
    if (flp_et_review_fitness(review, key) != ET_OTHER_MEMBER)
        return FLP_UNKNOWN;
    flp_et_review_report(review, &other_member, "has %s as %s, not %s", et_key_name(key),
                         et_member_name(flp_et_keys[key].member),
                         et_member_name(attribute->member));
    const int64_t value = et_known_integer(&review->decoder, key);
    return key == ET_IS_CPU_OP ? value != 0 : value;
}

static void put_with_value(struct flp_buffer *out, struct flp_bytes attribute, enum et_key key,
                           int64_t value)
{
    const size_t begun = flp_begin_message(out, ET_NODE_ATTRIBUTE);
    struct flp_cursor cursor = flp_cursor_over(attribute);
    struct flp_field field;
    for (const uint8_t *at = cursor.at; flp_take_whole_field(&cursor, &field); at = cursor.at)
        if (field.number < ET_DOUBLE || field.number > ET_LAST_MEMBER)
            flp_put_bytes(out, (struct flp_bytes){ at, (size_t)(cursor.at - at) });
    flp_put_varint_field(out, flp_et_keys[key].member, (uint64_t)value);
    flp_end_message(out, begun);
}

static enum et_key key_of(const struct flp_field *field)
{
    struct et_attribute attribute;
    return field->number == ET_NODE_ATTRIBUTE && field->type == FLP_WIRE_BYTES &&
                   flp_et_decode_attribute(field->bytes, &attribute)
               ? flp_et_key_named(attribute.name)
               : ET_KEYS;
}

static void rebuild(struct et_review *review, const int64_t values[ET_KEYS])
{
    struct flp_buffer *out = &review->mended;
    out->size = 0;
    flp_put_bytes(out, review->place);
    struct flp_cursor cursor = flp_cursor_over(review->record);
    struct flp_field field;
    for (const uint8_t *at = cursor.at; flp_take_whole_field(&cursor, &field); at = cursor.at) {
        const enum et_key key = key_of(&field);
        if (key == ET_KEYS || values[key] == FLP_UNKNOWN)
            flp_put_bytes(out, (struct flp_bytes){ at, (size_t)(cursor.at - at) });
        else
            put_with_value(out, field.bytes, key, values[key]);
    }
    for (enum et_key key = 0; key < ET_KEYS; key++)
        if (values[key] != FLP_UNKNOWN && !review->decoder.known[key])
            flp_et_put_known(out, key, values[key]);
}

/* False if there was nothing to mend. */
static bool mend(struct et_review *review)
{
    int64_t values[ET_KEYS];
    bool any = false;
    for (enum et_key key = 0; key < ET_KEYS; key++) {
        values[key] = mended_value(review, key);
        any |= values[key] != FLP_UNKNOWN;
    }
    if (any)
        rebuild(review, values);
    return any;
}

static enum flp_status pass_on(const struct et_review *review, const struct flp_event *events,
                               size_t count, struct flp_error *err)
{
    return count ? flp_consume(review->next, events, count, err) : FLP_OK;
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct et_review *review = (struct et_review *)self;
    enum flp_status status = FLP_OK;
    size_t first = 0;
    for (size_t i = 0; status == FLP_OK && i < count; i++) {
        if (!flp_et_review_take(review, &events[i]) || !mend(review))
            continue;
        struct flp_event mended = events[i];
        mended.data = review->mended.data;
        mended.value = review->mended.size;
        status = review->mended.failed ? flp_fail_memory(err)
                                       : pass_on(review, events + first, i - first, err);
        if (status == FLP_OK)
            status = pass_on(review, &mended, 1, err);
        first = i + 1;
    }
    return status == FLP_OK ? pass_on(review, events + first, count - first, err) : status;
}

struct flp_inspector *flp_et_mender_new(const struct flp_catalog *catalog,
                                        struct flp_findings *findings, struct flp_consumer *next)
{
    return flp_et_review_new(catalog, findings, next, on_events);
}
