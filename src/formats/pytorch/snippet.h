/* Picks pieces out of small JSON texts that are already in memory. It checks nothing: text of
 * another shape gives empty or unknown pieces. */
#ifndef FLP_FORMATS_PYTORCH_SNIPPET_H
#define FLP_FORMATS_PYTORCH_SNIPPET_H

#include "base/ascii.h"

/* What lies between the brackets of an array or object, for flp_pt_next_item(). */
struct flp_cursor flp_pt_items(struct flp_bytes container);

/* The text up to the next comma that is in no string or bracket, without space around it. */
bool flp_pt_next_item(struct flp_cursor *items, struct flp_bytes *item);

struct flp_bytes flp_pt_item_at(struct flp_bytes array, size_t index);
struct flp_bytes flp_pt_member(struct flp_bytes object, const char *key);

/* Without its quotes, if it has any. Escapes stay. */
struct flp_bytes flp_pt_unquoted(struct flp_bytes text);

/* A whole number from 0 up, in quotes or not; or else FLP_UNKNOWN. */
int64_t flp_pt_number(struct flp_bytes text);

/* A host trace writes it as a list of these five and the name of a device. */
struct flp_pt_tensor {
    uint64_t id, storage, offset, elements, element_bytes;
};

/* Finds the next tensor in a host trace's values, however deep in lists it lies. */
bool flp_pt_next_tensor(struct flp_cursor *values, struct flp_pt_tensor *tensor);

#endif
