/* The fifteen types of values, between the wire and C. `type` is an odd enum et_member. */
#ifndef FLP_FORMATS_CHAKRA_VALUE_H
#define FLP_FORMATS_CHAKRA_VALUE_H

#include "base/text.h"
#include "formats/chakra/schema.h"

#define ET_NUMBER_TEXT_BYTES 32

/* As it is on the wire, so the bits of a real number, and zigzagged where the type says so. */
struct et_value {
    uint64_t number;
    struct flp_bytes bytes; /* of a string, of bytes or of a list */
};

static inline struct et_value et_value_of(const struct flp_field *field)
{
    return (struct et_value){ field->value, field->bytes };
}

static inline bool et_type_is_real(uint32_t type)
{
    return type == ET_DOUBLE || type == ET_FLOAT;
}

/* Protobuf demands it of every string. */
static inline bool et_is_utf8(struct flp_bytes text)
{
    return flp_text_valid_size(text) == text.size;
}

/* False unless the member is one integer or bool, and an int64_t can hold it. */
bool flp_et_integer(uint32_t member, uint64_t number, int64_t *out);
double flp_et_real(uint32_t type, uint64_t number);

/* "-5", "true", "NaN", or the fewest digits that give the same real number back. */
void flp_et_number_to_text(uint32_t type, uint64_t number, char text[ET_NUMBER_TEXT_BYTES]);
/* False unless the text is a number that the type can hold. */
bool flp_et_number_from_text(uint32_t type, struct flp_bytes text, uint64_t *number);

/* With no key, as one of a packed run; or as a whole field, which may also be a list. */
void flp_et_put_packed(struct flp_buffer *out, uint32_t type, uint64_t number);
void flp_et_put_field(struct flp_buffer *out, uint32_t field, uint32_t member,
                      const struct et_value *value);

/* Whether it is a run of whole fields. */
bool flp_et_is_message(struct flp_bytes bytes);

/* Goes through the values of a repeated field, packed or not, and skips other fields. */
struct et_values {
    struct flp_cursor message, packed;
    uint32_t field, type;
    bool is_malformed;
};

static inline struct et_values et_values_in(struct flp_bytes message, uint32_t field, uint32_t type)
{
    return (struct et_values){ .message = flp_cursor_over(message), .field = field, .type = type };
}

bool flp_et_next_value(struct et_values *values, struct et_value *out);

#endif
