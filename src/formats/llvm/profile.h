/* What a walk through an LLVM profile finds, whichever of the three kinds it is. */
#ifndef FLP_FORMATS_LLVM_PROFILE_H
#define FLP_FORMATS_LLVM_PROFILE_H

#include "base/array.h"
#include "formats/input.h"

/* The upper half of the version word. */
#define FLP_LLVM_HAS_LOOP_ENTRIES (UINT64_C(1) << 55)
#define FLP_LLVM_IS_IR (UINT64_C(1) << 56)
#define FLP_LLVM_HAS_CONTEXTS (UINT64_C(1) << 57)
#define FLP_LLVM_HAS_ENTRY_FIRST (UINT64_C(1) << 58)
#define FLP_LLVM_HAS_BYTE_COUNTERS (UINT64_C(1) << 60)
#define FLP_LLVM_HAS_TIMESTAMPS (UINT64_C(1) << 63)

/* The figures of `llvm-profdata show`. */
struct flp_llvm_totals {
    uint64_t functions, max_function, max_internal, blocks, count;
};

/* A place where a label is, or may go. */
struct flp_llvm_site {
    size_t start, size;    /* of the label with its wrapping; the size is 0 if there is none */
    size_t counted_at;     /* if not 0, the offset of a u64 that includes that size */
    struct flp_bytes json; /* empty if the wrapping is damaged */
};

struct flp_llvm_profile {
    const char *path;
    struct flp_bytes file;
    struct flp_error *err;

    uint32_t version; /* 0 for text */
    uint64_t flags;
    struct flp_llvm_totals totals;
    bool lacks_records;                    /* they were left in the program, so no totals */
    FLP_ARRAY(struct flp_llvm_site) sites; /* in order; a new label goes into the first */

    enum { FLP_LLVM_AT_ENTRY, FLP_LLVM_INSIDE, FLP_LLVM_LEFT_OUT } place; /* of the next counter */
};

struct flp_llvm_layout {
    enum flp_status (*walk)(struct flp_llvm_profile *profile);
    void (*wrap)(struct flp_buffer *out, struct flp_bytes json);
};

extern const struct flp_llvm_layout flp_profraw_layout, flp_profdata_layout, flp_proftext_layout;

bool flp_profraw_recognizes(struct flp_input *in);
bool flp_profdata_recognizes(struct flp_input *in);
bool flp_proftext_recognizes(struct flp_input *in);

/* Whether the name is one that %m in LLVM_PROFILE_FILE gives. */
bool flp_profraw_is_pooled(const char *path);

/* ---- For the walks ---- */

/* Begins a function, whose counters follow. */
void flp_llvm_add_function(struct flp_llvm_profile *profile, uint64_t hash);
void flp_llvm_add_counter(struct flp_llvm_profile *profile, uint64_t count);
enum flp_status flp_llvm_add_site(struct flp_llvm_profile *profile, struct flp_llvm_site site);

/* Takes the version word, unless its version lies outside those given. */
enum flp_status flp_llvm_set_version(struct flp_llvm_profile *profile, uint64_t word,
                                     uint32_t oldest, uint32_t newest);

/* "FILE: byte N: `what` is damaged or cut short". */
enum flp_status flp_llvm_damaged(const struct flp_llvm_profile *profile, const uint8_t *at,
                                 const char *what);

/* The input's first eight bytes, or 0. */
uint64_t flp_llvm_peek_magic(struct flp_input *in);

static inline uint64_t flp_llvm_take_u64(struct flp_cursor *cursor)
{
    const struct flp_bytes bytes = flp_take_bytes(cursor, sizeof(uint64_t));
    return bytes.size ? flp_load_le64(bytes.data) : 0;
}

static inline struct flp_bytes flp_llvm_take_array(struct flp_cursor *cursor, uint64_t count,
                                                   uint64_t size)
{
    return flp_take_bytes(cursor, flp_multiply_saturating(count, size));
}

/* Steps over one function's value profile. */
void flp_llvm_skip_values(struct flp_cursor *cursor);

#endif
