/* Reads a file that is in memory as the commands would, whether it holds one run or several. */
#ifndef FLP_TESTS_DAMAGE_READING_H
#define FLP_TESTS_DAMAGE_READING_H

#include "formats/registry.h"

#include <stdlib.h>

/* Ends the process, which is how these programs fail. */
#define must(condition)                                                                            \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition);                \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

struct file {
    const char *name;
    struct flp_bytes bytes;
    const struct flp_importer *format; /* for when its content tells none; may be NULL */
};

/* Embed it as the first member. */
struct visitor {
    struct flp_consumer *(*begin)(struct visitor *self, const struct flp_catalog *catalog);
    /* `run` is NULL unless the file is a merged one. After a refusal it is only to tidy up. */
    void (*end)(struct visitor *self, const struct flp_run *run, enum flp_status status);
};

struct flp_buffer load_file(const char *path);

/* Close the input even after a failure. */
enum flp_status open_file(struct flp_input *in, const struct file *file);

/* The gravest status that came. Any but FLP_OK must have had its line of text. */
enum flp_status visit_runs(const struct file *file, struct visitor *visitor);

/* FLP_ERR_FORMAT if the file has no carrier. Free the provenance even after a failure. */
enum flp_status describe_file(const struct file *file, struct flp_provenance *out);

/* A copy with one more pair of metadata. Free it even after a failure. */
enum flp_status tag_file(const struct file *file, struct flp_buffer *out);

static inline bool has_result(enum flp_status status)
{
    return status == FLP_OK || status == FLP_ERR_DAMAGED;
}

#endif
