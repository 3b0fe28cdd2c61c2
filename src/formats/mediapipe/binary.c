#include "formats/mediapipe/binary.h"

#include "formats/mediapipe/schema.h"

/* Fields that only a GraphProfile would have: a few suffice if nothing speaks against them, and
 * many outweigh a fault, which the reader can then point to. */
#define SOME_EVIDENCE 2
#define AMPLE_EVIDENCE 16

struct level {
    struct flp_cursor message;
    enum mp_kind kind;
    bool is_cut;
};

/* Visits every field that the schema has, depth first. */
struct walk {
    struct level levels[MP_MAX_NESTING];
    size_t depth;
    size_t evidence;
    bool saw_stranger; /* a field that the outer messages never had */
    const uint8_t *fault_at, *cut_at;
    const char *fault, *fault_in;
};

static bool are_varints(struct flp_bytes packed)
{
    struct flp_cursor cursor = flp_cursor_over(packed);
    while (!flp_cursor_at_end(&cursor))
        (void)flp_take_varint(&cursor);
    return !cursor.overrun;
}

static bool fits(const struct flp_field *field, enum mp_kind kind, bool is_cut)
{
    if (kind == MP_NUMBERS && field->type == FLP_WIRE_BYTES)
        return is_cut || are_varints(field->bytes);
    return field->type == (kind >= MP_TEXT ? FLP_WIRE_BYTES : FLP_WIRE_VARINT);
}

static bool is_evidence(const struct mp_field *field)
{
    return field->message == MP_TRACE ? field->kind != MP_NUMBER
                                      : field->message != MP_PROFILE && field->kind != MP_TEXT;
}

static bool fail(struct walk *walk, const uint8_t *at, const char *what, const char *fault)
{
    walk->fault_at = at;
    walk->fault_in = what;
    walk->fault = fault;
    return false;
}

/* False at the end, or at a fault. */
static bool step(struct walk *walk)
{
    struct level *level = &walk->levels[walk->depth];
    const uint8_t *at = level->message.at;
    struct flp_field field;
    const enum flp_field_result result = flp_take_field(&level->message, &field);
    if (result == FLP_FIELD_NONE)
        return walk->depth-- > 0;
    if (result == FLP_FIELD_BAD)
        return fail(walk, at, "this", "is no protobuf field");
    const bool is_cut = result == FLP_FIELD_CUT;
    if (is_cut && !level->is_cut)
        return fail(walk, at, "this field", "runs past the end of its message");
    if (is_cut) {
        level->message.at = level->message.end;
        walk->cut_at = walk->cut_at && walk->depth > 1 ? walk->cut_at : at;
    }
    const struct mp_field *known = flp_mp_field_numbered(level->kind, field.number);
    if (!known) {
        walk->saw_stranger |= level->kind < MP_CONFIG && field.number;
        return true;
    }
    if (!fits(&field, known->kind, is_cut))
        return fail(walk, at, known->name, "has the wrong wire type");
    walk->evidence += is_evidence(known) && !is_cut && !walk->saw_stranger;
    if (known->kind >= MP_PROFILE)
        walk->levels[++walk->depth] =
            (struct level){ flp_cursor_over(field.bytes), known->kind, is_cut };
    return true;
}

static struct walk walk_over(struct flp_bytes file)
{
    return (struct walk){ .levels[0] = { flp_cursor_over(file), MP_PROFILE, true } };
}

/* Text can pass for names and their lengths, but lacks the small bytes of keys and numbers. */
static bool could_be_text(struct flp_bytes start)
{
    for (size_t i = 0; i < start.size; i++)
        if (start.data[i] < ' ' && (start.data[i] < '\t' || start.data[i] > '\r'))
            return false;
    return true;
}

bool flp_mp_binary_recognizes(struct flp_bytes start)
{
    struct walk walk = walk_over(start);
    while (walk.evidence < AMPLE_EVIDENCE && !walk.saw_stranger && step(&walk))
        continue;
    const size_t needed = walk.fault || walk.saw_stranger ? AMPLE_EVIDENCE : SOME_EVIDENCE;
    return walk.evidence >= needed && !could_be_text(start);
}

enum flp_status flp_mp_binary_check(struct flp_bytes file, const char *path, struct flp_error *err)
{
    struct walk walk = walk_over(file);
    while (step(&walk))
        continue;
    if (walk.fault)
        return flp_fail_at(err, FLP_ERR_FORMAT, path, (uint64_t)(walk.fault_at - file.data),
                           "%s %s; the file is damaged, or is no GraphProfile", walk.fault_in,
                           walk.fault);
    if (walk.cut_at)
        return flp_fail_at(err, FLP_ERR_DAMAGED, path, (uint64_t)(walk.cut_at - file.data),
                           "the profile is cut short; the figures cover it up to here");
    return FLP_OK;
}

/* An intact file has bare LFs, since that byte is the key of every message's first field. */
void flp_mp_undo_text_mode(struct flp_buffer *file)
{
    uint8_t *data = file->data;
    for (size_t i = 0; i < file->size; i++)
        if (data[i] == '\n' && (i == 0 || data[i - 1] != '\r'))
            return;
    size_t kept = 0;
    for (size_t i = 0; i < file->size; i++)
        if (data[i] != '\r' || i + 1 == file->size || data[i + 1] != '\n')
            data[kept++] = data[i];
    file->size = kept;
}
