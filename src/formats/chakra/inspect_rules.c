#include "formats/chakra/chakra.h"
#include "formats/chakra/inspect.h"
#include "model/features.h"

#include <inttypes.h>

static const struct flp_rule missing = {
    .name = "missing_attribute",
    .severity = FLP_FAULT,
    .title = "nodes that lack an attribute which their type needs",
    .advice = "ASTRA-sim stops at such a node.",
    .repair = "fills in what follows from the other ranks.",
};
static const struct flp_rule unfit = {
    .name = "bad_attribute",
    .severity = FLP_FAULT,
    .title = "attributes whose value is of the wrong type, or out of range",
    .advice = "ASTRA-sim stops at such a node, or misreads it.",
};
static const struct flp_rule on_host = {
    .name = "exchange_on_host",
    .severity = FLP_FAULT,
    .title = "communication nodes with is_cpu_op true",
    .advice = "ASTRA-sim stops at such a node.",
    .repair = "sets it to false.",
};
static const struct flp_rule foreign = {
    .name = "foreign_message",
    .severity = FLP_FAULT,
    .title = "messages whose own end is another rank",
    .advice = "A file's rank is the number in its name, PREFIX.RANK.et. Was it copied or renamed?",
};
static const struct flp_rule group_name = {
    .name = "group_name",
    .severity = FLP_FAULT,
    .title = "groups whose name is no number",
    .advice = "ASTRA-sim takes pg_name for a decimal number.",
};
static const struct flp_rule bad_text = {
    .name = "bad_text",
    .severity = FLP_FAULT,
    .title = "nodes with a string that is not UTF-8",
    .advice = "Protobuf's own libraries refuse such a record. Binary data belongs in bytes_val.",
};
static const struct flp_rule other_member = {
    .name = "unusual_member",
    .severity = FLP_NOTE,
    .title = "integers in another member than the usual one",
    .advice = "Chakra's own feeder reads each of them as 0.",
    .repair = "moves them.",
};
static const struct flp_rule unlisted_group = {
    .name = "unlisted_group",
    .severity = FLP_NOTE,
    .title = "collectives in a group whose ranks are not listed",
    .advice = "ASTRA-sim needs a file of groups for them. flowprof takes a group to be the ranks "
              "that use it.",
};
static const struct flp_rule unsupported = {
    .name = "unsupported_collective",
    .severity = FLP_NOTE,
    .title = "collectives that ASTRA-sim cannot simulate",
    .advice = "They are valid Chakra, but ASTRA-sim stops at a barrier, reduce, gather, scatter or "
              "reduce_scatter_block.",
};
static const struct flp_rule replayed = {
    .name = "untold_exchange",
    .severity = FLP_NOTE,
    .title = "exchanges written as compute nodes",
    .advice = "Their source did not tell their operation, size or peer, so a simulator can only "
              "replay their durations. For PyTorch, convert with the host execution trace.",
};
static const struct flp_rule odd_type = {
    .name = "unknown_type",
    .severity = FLP_NOTE,
    .title = "nodes of no known type",
    .advice = "A simulator skips them or stops at them.",
};
static const struct flp_rule old_layout = {
    .name = "old_layout",
    .severity = FLP_NOTE,
    .title = "traces in an older layout",
    .advice = "ASTRA-sim reads only the current one, which `convert --to chakra` writes.",
};
static const struct flp_rule compression = {
    .name = "compressed",
    .severity = FLP_NOTE,
    .title = "traces with compressed files",
    .advice = "ASTRA-sim reads only plain ones, which `convert --to chakra` writes.",
};

static void check_presence(const struct et_review *review)
{
    char names[64] = "";
    for (enum et_key key = 0; key < ET_KEYS; key++)
        if (!review->decoder.known[key] && flp_et_review_needs(review, key))
            snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s",
                     *names ? ", " : "", et_key_name(key));
    if (*names)
        flp_et_review_report(review, &missing, "is a %s without %s",
                             flp_et_type_name(review->decoder.node.type), names);
}

static void check_value(const struct et_review *review, enum et_key key)
{
    const enum et_fitness fitness = flp_et_review_fitness(review, key);
    if (fitness == ET_FITS)
        return;
    const uint32_t member = et_known(&review->decoder, key)->member;
    const int64_t value = et_known_integer(&review->decoder, key);
    if (fitness == ET_UNFIT && value != FLP_UNKNOWN && flp_et_keys[key].member <= ET_BOOL)
        flp_et_review_report(review, &unfit, "has %s %" PRId64, et_key_name(key), value);
    else
        flp_et_review_report(review, fitness == ET_UNFIT ? &unfit : &other_member,
                             "has %s as %s; %s is usual", et_key_name(key), et_member_name(member),
                             et_member_name(flp_et_keys[key].member));
}

static bool io_is_text(struct flp_bytes message)
{
    const struct et_io io = flp_et_decode_io(message);
    return et_is_utf8(io.values) && et_is_utf8(io.shapes) && et_is_utf8(io.types);
}

static bool attribute_is_text(const struct et_attribute *attribute)
{
    bool ok = et_is_utf8(attribute->name) &&
              (attribute->member != ET_STRING || et_is_utf8(attribute->value.bytes));
    if (attribute->member != ET_LIST_OF(ET_STRING))
        return ok;
    struct et_values values = et_values_in(attribute->value.bytes, ET_LIST_VALUES, ET_STRING);
    for (struct et_value value; ok && flp_et_next_value(&values, &value);)
        ok = et_is_utf8(value.bytes);
    return ok;
}

static void check_text(const struct et_review *review)
{
    const struct et_decoder *decoder = &review->decoder;
    const char *part = !et_is_utf8(decoder->node.name) ? "its name"
                       : !io_is_text(decoder->inputs)  ? "its inputs"
                       : !io_is_text(decoder->outputs) ? "its outputs"
                                                       : NULL;
    for (size_t i = 0; !part && i < decoder->attributes.count; i++)
        part = attribute_is_text(&decoder->attributes.at[i]) ? NULL : "an attribute";
    if (part)
        flp_et_review_report(review, &bad_text, "has one in %s", part);
}

static void check_group(const struct et_review *review)
{
    const struct et_attribute *group = et_known(&review->decoder, ET_PG_NAME);
    if (!group || group->member != ET_STRING || group->value.bytes.size == 0)
        return;
    char key[128];
    const char *name = key + strlen(FLP_FEATURE_GROUP);
    snprintf(key, sizeof key, FLP_FEATURE_GROUP "%.*s", (int)FLP_MIN(group->value.bytes.size, 100),
             (const char *)group->value.bytes.data);
    if (!et_group_is_numbered(name))
        flp_et_review_report(review, &group_name, "is in %s", flp_mention_name(name).text);
    else if (strcmp(name, "0") != 0 && !flp_catalog_metadata(review->catalog, key))
        flp_et_review_report(review, &unlisted_group, "is in group %s", name);
}

static void check_collective(const struct et_review *review)
{
    const int64_t type = et_known_integer(&review->decoder, ET_COMM_TYPE);
    if (type == FLP_REDUCE || type == FLP_GATHER || type == FLP_SCATTER ||
        type == FLP_REDUCE_SCATTER_BLOCK || type == FLP_BARRIER)
        flp_et_review_report(review, &unsupported, "is a %s", flp_operation_name((uint32_t)type));
    check_group(review);
}

static void check_own_end(const struct et_review *review, enum et_key key)
{
    const int64_t rank = et_known_integer(&review->decoder, key);
    if (rank != FLP_UNKNOWN && rank != review->site.rank)
        flp_et_review_report(review, &foreign, "has %s %" PRId64, et_key_name(key), rank);
}

static void check_node(const struct et_review *review)
{
    const uint64_t type = review->decoder.node.type;
    check_presence(review);
    check_text(review);
    for (enum et_key key = 0; key < ET_KEYS; key++)
        check_value(review, key);
    if (flp_et_review_is_exchange_on_host(review))
        flp_et_review_report(review, &on_host, "is a %s", flp_et_type_name(type));
    if (type == ET_COMM_COLL_NODE)
        check_collective(review);
    else if (et_type_is_exchange(type))
        check_own_end(review, type == ET_COMM_SEND_NODE ? ET_COMM_SRC : ET_COMM_DST);
    else if (type == ET_INVALID_NODE || type >= ET_NODE_TYPES)
        flp_et_review_report(review, &odd_type, "has type %" PRIu64, type);
    else if (review->role == FLP_NODE_EXCHANGE)
        flp_et_review_report(review, &replayed, "is a %s", flp_et_type_name(type));
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct et_review *review = (struct et_review *)self;
    for (size_t i = 0; i < count; i++)
        if (flp_et_review_take(review, &events[i]))
            check_node(review);
    return flp_consume(review->next, events, count, err);
}

static struct flp_inspector *inspect(const struct flp_catalog *catalog,
                                     struct flp_findings *findings, struct flp_consumer *next)
{
    return flp_et_review_new(catalog, findings, next, on_events);
}

/* Both are of the files themselves, and are gone once they are stored in another format. */
static void judge(const struct flp_catalog *catalog, bool compressed, struct flp_findings *findings)
{
    const char *layout = flp_catalog_metadata(catalog, ET_LAYOUT_KEY);
    if (strcmp(catalog->format, flp_chakra_exporter.name) != 0)
        return;
    if (strcmp(layout, "current") != 0)
        flp_findings_add(findings, &old_layout, 1, FLP_WHOLE_TRACE, "the %s one", layout);
    flp_findings_count(findings, &compression, compressed);
}

const struct flp_rulebook flp_chakra_rulebook = { ET_LAYOUT_KEY, judge, inspect,
                                                  flp_et_mender_new };
