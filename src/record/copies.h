/* Several copies of the recorder in one process, as when a program links it statically and loads
 * the GStreamer tracer. One copy leads and keeps all state, and the others pass their calls on to
 * it, so that handles, ids and each thread's spans are the same through all of them.
 *
 * Copies know each other by FLP_SHARED_VERSION, which therefore covers this struct and meters.h. */
#ifndef FLP_RECORD_COPIES_H
#define FLP_RECORD_COPIES_H

#include "record/meters.h"

struct flp_copy {
    struct flp_control *(*control)(void);
    uint64_t (*take_ids)(uint32_t count);
    void (*write)(enum flp_record_type type, uint32_t id, const uint64_t *words, uint32_t count);
    uint32_t (*declare)(struct flp_entry entry, const char *name, const char *scope,
                        const char *text, bool has_options);
    flp_meter (*declare_meter)(const char *model, const struct flp_meter_opts *opts);
    struct flp_meters *meters;
    bool leads;
};

/* NULL in the copy that leads. Set while the process is set up, before the switch can be on. */
extern const struct flp_copy *flp_leader;

/* Follows the program's own copy, or else one that already leads. With neither, this one leads. */
void flp_choose_leader(void);

#endif
