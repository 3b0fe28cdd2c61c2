/* All that a file was found to say, boiled down so that two readings can be compared. */
#ifndef FLP_TESTS_DAMAGE_FACTS_H
#define FLP_TESTS_DAMAGE_FACTS_H

#include "damage/reading.h"

/* Hashes of content, never ids, as those depend on what else was read. */
struct fact {
    uint64_t itself;
    uint64_t refers_to[2]; /* names or tracks; 0 for one whose declaration was lost */
};

typedef FLP_ARRAY(struct fact) fact_list;

struct facts {
    enum flp_status status;
    fact_list events; /* in order, without breaks */
    fact_list others; /* names, tracks, metadata, histograms, sums and runs */
};

/* What `summary` reads; what `info` does; what `summary` does after `tag`. */
struct facts facts_of_trace(const struct file *file);
struct facts facts_of_label(const struct file *file);
struct facts facts_after_tag(const struct file *file);

bool facts_are_among(const struct facts *some, const struct facts *all);

/* Equal for equal facts, on any processor. */
uint64_t facts_hash(const struct facts *facts);

void facts_free(struct facts *facts);

#endif
