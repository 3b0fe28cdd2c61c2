/* What is amiss in a trace, or was mended in it: for each rule a count and the first examples. */
#ifndef FLP_MODEL_FINDINGS_H
#define FLP_MODEL_FINDINGS_H

#include "base/array.h"

enum flp_severity {
    FLP_NOTE,  /* worth knowing, but a sound trace may have it */
    FLP_FAULT, /* the trace contradicts itself, or lacks what its readers need */
};

struct flp_rule {
    const char *name; /* for scripts */
    enum flp_severity severity;
    const char *title;
    const char *advice; /* may be NULL */
    const char *repair; /* what a repair does about it, as "drops them."; may be NULL */
};

/* What an example is about: a node by its rank and id, or nothing so precise. */
struct flp_finding_site {
    bool is_node;
    uint32_t rank;
    uint64_t id;
};

#define FLP_WHOLE_TRACE ((struct flp_finding_site){ 0 })

struct flp_example {
    struct flp_finding_site site;
    char *text;
};

struct flp_finding {
    const struct flp_rule *rule;
    uint64_t count;
    uint64_t unshown; /* those of them that no example covers */
    FLP_ARRAY(struct flp_example) examples;
};

/* Zero all but `most_examples`. A failed allocation is remembered, so its owner checks once. */
struct flp_findings {
    size_t most_examples; /* for each rule */
    FLP_ARRAY(struct flp_finding) list;
    bool failed;
};

/* Counts `count` cases, which the text describes as one example. */
void flp_findings_add(struct flp_findings *findings, const struct flp_rule *rule, uint64_t count,
                      struct flp_finding_site site, const char *format, ...) FLP_PRINTF(5, 6);

/* Counts cases of which there is nothing more to say. */
void flp_findings_count(struct flp_findings *findings, const struct flp_rule *rule, uint64_t count);

/* Whether the next example would be kept, for those that are costly to word. */
bool flp_findings_want_example(const struct flp_findings *findings, const struct flp_rule *rule);

uint64_t flp_findings_total(const struct flp_findings *findings, enum flp_severity severity);

void flp_findings_free(struct flp_findings *findings);

/* Returned by value, so that `.text` can go straight into an example. */
struct flp_mention {
    char text[112];
};

/* "`decode`", shortened if it is long. */
struct flp_mention flp_mention_name(const char *name);

/* "12 `aten::add`" */
struct flp_mention flp_mention_node(uint64_t id, const char *name);

#endif
