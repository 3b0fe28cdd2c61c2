#include "base/json_writer.h"
#include "formats/chakra/json.h"

#include <math.h>

/* A message that is being printed. */
struct level {
    struct flp_cursor fields;
    uint32_t message;
    uint32_t array;       /* the number of the repeated field that is open, or 0 */
    uint64_t spent;       /* a bit for each member that may not come again */
    size_t first_unknown; /* of its bytes in the printer's */
    bool has_members, has_elements;
};

struct printer {
    FILE *out;
    struct flp_buffer *unknown; /* the fields that are set aside, of each level in turn */
    struct level levels[ET_MAX_NESTING];
    size_t depth;
};

static void print_base64(FILE *out, struct flp_bytes bytes)
{
    putc_unlocked('"', out);
    for (size_t at = 0; at < bytes.size; at += 3) {
        const size_t count = FLP_MIN(bytes.size - at, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)bytes.data[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            putc_unlocked(i <= count ? ET_BASE64_DIGITS[bits >> (18 - 6 * i) & 63] : '=', out);
    }
    putc_unlocked('"', out);
}

/* A C string in the spare room of the printer's buffer, which lasts until that is used again. */
static const char *terminated(struct printer *printer, struct flp_bytes text)
{
    if (text.size == 0 || !flp_buffer_reserve(printer->unknown, text.size + 1))
        return "";
    char *copy = memcpy(printer->unknown->data + printer->unknown->size, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}

/* A zero byte would end the C string. */
static bool is_text(struct flp_bytes bytes)
{
    return et_is_utf8(bytes) && !(bytes.size && memchr(bytes.data, 0, bytes.size));
}

/* `wire` is the whole field. */
static bool can_print(const struct et_json_field *known, const struct flp_field *field,
                      struct flp_bytes wire)
{
    if (field->type == et_member_wire_type(known->type))
        return et_type_is_message(known->type) ? flp_et_is_message(field->bytes)
                                               : known->type != ET_STRING || is_text(field->bytes);
    if (!known->is_repeated || field->type != FLP_WIRE_BYTES)
        return false;
    struct et_values values = et_values_in(wire, field->number, known->type);
    for (struct et_value value; flp_et_next_value(&values, &value);)
        continue;
    return !values.is_malformed;
}

/* As protobuf has it, a number goes in quotes if a JSON parser might not keep it. */
static void print_number(FILE *out, uint32_t type, uint64_t number)
{
    const bool is_wide = type == ET_INT64 || type == ET_UINT64 || type == ET_SINT64 ||
                         type == ET_FIXED64 || type == ET_SFIXED64;
    char text[ET_NUMBER_TEXT_BYTES];
    flp_et_number_to_text(type, number, text);
    if (is_wide || (et_type_is_real(type) && !isfinite(flp_et_real(type, number))))
        flp_json_quote(out, text);
    else
        fputs_unlocked(text, out);
}

static void print_value(struct printer *printer, uint32_t type, const struct et_value *value)
{
    if (type == ET_STRING)
        flp_json_quote(printer->out, terminated(printer, value->bytes));
    else if (type == ET_BYTES)
        print_base64(printer->out, value->bytes);
    else
        print_number(printer->out, type, value->number);
}

static void end_array(FILE *out, struct level *level)
{
    if (level->array)
        putc_unlocked(']', out);
    level->array = 0;
}

static void begin_member(FILE *out, struct level *level, const char *name)
{
    end_array(out, level);
    fputs_unlocked(level->has_members ? ", \"" : "\"", out);
    fputs_unlocked(name, out);
    fputs_unlocked("\": ", out);
    level->has_members = true;
    level->has_elements = false;
}

static void begin_value(FILE *out, struct level *level)
{
    if (level->has_elements)
        fputs_unlocked(", ", out);
    level->has_elements = true;
}

static void enter(struct printer *printer, uint32_t message, struct flp_bytes bytes)
{
    printer->levels[printer->depth++] = (struct level){ .fields = flp_cursor_over(bytes),
                                                        .message = message,
                                                        .first_unknown = printer->unknown->size };
    putc_unlocked('{', printer->out);
}

static void leave(struct printer *printer)
{
    struct level *level = &printer->levels[--printer->depth];
    struct flp_buffer *unknown = printer->unknown;
    end_array(printer->out, level);
    if (unknown->size > level->first_unknown) {
        begin_member(printer->out, level, ET_JSON_UNKNOWN);
        print_base64(printer->out, (struct flp_bytes){ unknown->data + level->first_unknown,
                                                       unknown->size - level->first_unknown });
        unknown->size = level->first_unknown;
    }
    putc_unlocked('}', printer->out);
}

static void print_values(struct printer *printer, struct level *level, uint32_t type,
                         uint32_t number, struct flp_bytes wire)
{
    struct et_values values = et_values_in(wire, number, type);
    for (struct et_value value; flp_et_next_value(&values, &value);) {
        begin_value(printer->out, level);
        if (et_type_is_message(type))
            enter(printer, type, value.bytes);
        else if (et_field_is_node_type(level->message, number) && value.number < ET_NODE_TYPES)
            flp_json_quote(printer->out, flp_et_type_name(value.number));
        else
            print_value(printer, type, &value);
    }
}

/* A member cannot come twice in JSON, so repeats are set aside; and once one field is, all that
 * share its member are, which keeps their order. An attribute's values count as one member. */
static void print_field(struct printer *printer, struct level *level, const struct flp_field *field,
                        struct flp_bytes wire)
{
    const struct et_json_field known = flp_et_json_field(level->message, field->number);
    const uint32_t member =
        level->message == ET_MESSAGE_ATTRIBUTE ? FLP_MIN(field->number, ET_DOUBLE) : field->number;
    const uint64_t bit = known.name ? UINT64_C(1) << member : 0;
    const bool goes_on = field->number == level->array;
    const bool is_spent = level->spent & bit;
    level->spent |= bit;
    if (!known.name || (is_spent && !goes_on) || !can_print(&known, field, wire)) {
        if (goes_on)
            end_array(printer->out, level);
        flp_put_bytes(printer->unknown, wire);
        return;
    }
    if (!goes_on)
        begin_member(printer->out, level, known.name);
    if (!goes_on && known.is_repeated) {
        putc_unlocked('[', printer->out);
        level->array = field->number;
    }
    print_values(printer, level, known.type, field->number, wire);
}

bool flp_et_print_json(FILE *out, enum et_message message, struct flp_bytes record,
                       struct flp_buffer *scratch)
{
    struct printer printer = { .out = out, .unknown = scratch };
    scratch->size = 0;
    enter(&printer, message, record);
    while (printer.depth) {
        struct level *level = &printer.levels[printer.depth - 1];
        const uint8_t *start = level->fields.at;
        struct flp_field field;
        if (flp_take_whole_field(&level->fields, &field))
            print_field(&printer, level, &field,
                        (struct flp_bytes){ start, (size_t)(level->fields.at - start) });
        else
            leave(&printer);
    }
    return !scratch->failed;
}
