/* What a process has declared, on its way into the catalog. Passwords are masked here, before
 * anything can store or show them. */
#ifndef FLP_COLLECT_ENTRIES_H
#define FLP_COLLECT_ENTRIES_H

#include "model/catalog.h"

/* One for each process. A zeroed one is ready. */
struct flp_masker {
    struct flp_buffer text;
    struct flp_map ordinals;  /* of the entries that were masked, among their namesakes */
    struct flp_map namesakes; /* how many entries each masked name stands for */
};

/* Points the declaration at masked text, which lasts until the next call. Entries that differ only
 * in a password stay apart, as "name", "name (2)" and so on. Fails only for want of memory. */
bool flp_masker_mask(struct flp_masker *masker, uint32_t entry_id,
                     struct flp_declaration *declaration);

void flp_masker_free(struct flp_masker *masker);

struct flp_thread_name {
    char text[32];
};

/* The kernel keeps 15 bytes of a thread's name, which may end inside a URL's password. */
struct flp_thread_name flp_mask_thread_name(struct flp_bytes name);

/* Drops features, which are flowprof's to set, and context where none is kept. */
enum flp_status flp_enter_metadata(struct flp_catalog *catalog, struct flp_bytes key,
                                   struct flp_bytes value, struct flp_error *err);

#endif
