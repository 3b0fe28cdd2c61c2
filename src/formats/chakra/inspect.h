/* Chakra's own rules: what its feeder and ASTRA-sim need of a node's record. */
#ifndef FLP_FORMATS_CHAKRA_INSPECT_H
#define FLP_FORMATS_CHAKRA_INSPECT_H

#include "formats/chakra/decoder.h"
#include "formats/chakra/json.h"
#include "formats/format.h"
#include "model/execution.h"

extern const struct flp_rulebook flp_chakra_rulebook;

/* The rest is what the inspector and the mender share. */

struct et_review {
    struct flp_inspector base;
    const struct flp_catalog *catalog;
    struct flp_findings *findings;
    struct flp_consumer *next;

    /* Of the latest node: */
    struct et_decoder decoder;
    struct flp_bytes place, record; /* the two parts of its ET_RECORD_KEY */
    struct flp_finding_site site;
    uint32_t role;
    int64_t facts[FLP_FACT_TAG + 1]; /* as the model has them, or FLP_UNKNOWN */
    struct flp_buffer mended;
};

/* `on_events` becomes its consumer. NULL for want of memory. */
struct flp_inspector *flp_et_review_new(const struct flp_catalog *catalog,
                                        struct flp_findings *findings, struct flp_consumer *next,
                                        enum flp_status (*on_events)(struct flp_consumer *,
                                                                     const struct flp_event *,
                                                                     size_t, struct flp_error *));

/* Takes any event. True if it holds a node's record, which is then decoded. */
bool flp_et_review_take(struct et_review *review, const struct flp_event *event);

/* Adds a finding about that node, as "node 12 `name` " and then the text. */
void flp_et_review_report(const struct et_review *review, const struct flp_rule *rule,
                          const char *format, ...) FLP_PRINTF(3, 4);

/* Whether ASTRA-sim refuses a node of that type without the attribute. */
bool flp_et_review_needs(const struct et_review *review, enum et_key key);

enum et_fitness {
    ET_FITS,         /* or it is absent, or no consumer reads it */
    ET_OTHER_MEMBER, /* the usual member could hold the same integer */
    ET_UNFIT,
};

enum et_fitness flp_et_review_fitness(const struct et_review *review, enum et_key key);

bool flp_et_review_is_exchange_on_host(const struct et_review *review);

/* "int64Val" */
static inline const char *et_member_name(uint32_t member)
{
    const char *name = flp_et_json_field(ET_MESSAGE_ATTRIBUTE, member).name;
    return name ? name : "no value";
}

struct flp_inspector *flp_et_mender_new(const struct flp_catalog *catalog,
                                        struct flp_findings *findings, struct flp_consumer *next);

#endif
