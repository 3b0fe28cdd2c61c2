/* A label is a provenance as one line of JSON. */
#ifndef FLP_FORMATS_LLVM_LABEL_H
#define FLP_FORMATS_LLVM_LABEL_H

#include "formats/llvm/profile.h"
#include "model/provenance.h"

/* Gives text to free(), which is empty if there is nothing to store; NULL for want of memory. */
char *flp_llvm_label_write(const struct flp_provenance *provenance);

/* Fills a zeroed provenance. FLP_ERR_DAMAGED unless `json` is a label. */
enum flp_status flp_llvm_label_read(struct flp_bytes json, struct flp_provenance *out);

/* The wrapping in binary files, which is found from its end and keeps what follows aligned. */
void flp_llvm_label_seal(struct flp_buffer *out, struct flp_bytes json);

/* The site at the end of `room`, which is a part of the profile's file. */
struct flp_llvm_site flp_llvm_label_find(const struct flp_llvm_profile *profile,
                                         struct flp_bytes room);

#endif
