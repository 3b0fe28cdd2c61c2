/* LLVM's instrumentation profiles. They hold counts and no times, so they are no traces: flowprof
 * describes them, and keeps their provenance where LLVM's tools do not look. */
#ifndef FLP_FORMATS_LLVM_LLVM_H
#define FLP_FORMATS_LLVM_LLVM_H

#include "formats/format.h"

/* As in base/pattern.h. */
#define FLP_LLVM_FILE_NAMES "*.prof@(raw|data|text)?(.gz|.zst)"

/* describe() works these out from the profile, and relabel() never stores them. */
#define FLP_LLVM_VERSION "llvm.format_version"
#define FLP_LLVM_LEVEL "llvm.instrumentation_level"
#define FLP_LLVM_ENTRY_FIRST "llvm.entry_first"
#define FLP_LLVM_LOOP_ENTRIES "llvm.instrument_loop_entries"
#define FLP_LLVM_CONTEXT_SENSITIVE "llvm.context_sensitive"
#define FLP_LLVM_BYTE_COVERAGE "llvm.single_byte_coverage"
#define FLP_LLVM_FUNCTIONS "llvm.total_functions"
#define FLP_LLVM_MAX_FUNCTION "llvm.maximum_function_count"
#define FLP_LLVM_MAX_INTERNAL "llvm.maximum_internal_block_count"
#define FLP_LLVM_BLOCKS "llvm.total_blocks"
#define FLP_LLVM_TOTAL "llvm.total_count"

bool flp_llvm_is_derived(const char *key);

/* Those of them that are of all a profile's runs together, up to a NULL. */
extern const char *const flp_llvm_totals[];

extern const struct flp_carrier flp_profraw_carrier, flp_profdata_carrier, flp_proftext_carrier;

/* Tells the kind by content; NULL if it is no LLVM profile. */
const struct flp_carrier *flp_llvm_carrier_for(struct flp_input *in);

/* Takes the metadata of two described profiles. Returns the key of something in which they differ
 * so that their counts do not add up, or NULL. */
const char *flp_llvm_clash(const struct flp_pairs *one, const struct flp_pairs *other);

#endif
