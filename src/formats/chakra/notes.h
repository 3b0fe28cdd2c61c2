/* What the figures of a run rest on, as its metadata says. */
#ifndef FLP_FORMATS_CHAKRA_NOTES_H
#define FLP_FORMATS_CHAKRA_NOTES_H

#include "formats/chakra/run.h"

/* Once the nodes are scheduled. */
enum flp_status flp_et_note_run(const struct et_run *run, struct flp_error *err);

/* In its place for a rank that is read apart, and last of all: it takes the run's stages. */
void flp_et_leave_notes(struct et_run *run, const struct flp_apart *apart);

extern const struct flp_joiner flp_et_joiner;

#endif
