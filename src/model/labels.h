/* What stages and streams are called in output and on the command line: the bare name where that
 * is unique, otherwise with as much of its scope as tells it from its namesakes. */
#ifndef FLP_MODEL_LABELS_H
#define FLP_MODEL_LABELS_H

#include "model/catalog.h"

struct flp_labels {
    char **at; /* by catalog id */
    size_t count;
};

/* Free the labels even after a failure. */
enum flp_status flp_labels_make(struct flp_labels *labels, const struct flp_catalog *catalog,
                                struct flp_error *err);
void flp_labels_free(struct flp_labels *labels);

/* Whether `wanted` is the name, or the name behind any number of its scope's last parts. */
bool flp_name_answers_to(const struct flp_name *name, const char *wanted);

#endif
