/* A record as the model's attributes: once whole, to be given back, and once piece by piece. */
#include "formats/chakra/chakra.h"
#include "formats/chakra/teller.h"

/* Attributes with further names are only in the record. */
#define MAX_KEYS 100000

/* 0 if there is no room for it. */
static uint32_t key_named(struct et_teller *teller, struct flp_bytes name)
{
    const uint32_t symbol = teller->keys.entries.count < MAX_KEYS
                                ? flp_symbol_of(&teller->keys, name)
                                : flp_symbol_find(&teller->keys, name);
    if (teller->keys.failed || !flp_array_cover(&teller->key_ids, symbol)) {
        flp_et_out_of_memory(teller);
        return 0;
    }
    if (symbol && !teller->key_ids.at[symbol])
        teller->key_ids.at[symbol] = flp_et_declare(teller, FLP_NAME_KEY, name);
    return teller->key_ids.at[symbol];
}

static void tell_bytes(struct et_teller *teller, uint32_t key, enum flp_value_type type,
                       struct flp_bytes bytes)
{
    et_emit(teller, FLP_EVENT_ATTRIBUTE, key, bytes.size, type)->data =
        bytes.size ? bytes.data : (const uint8_t *)"";
}

static void tell_text(struct et_teller *teller, const char *name, struct flp_bytes text)
{
    const uint32_t key = text.size ? key_named(teller, flp_bytes_of(name)) : 0;
    if (key)
        tell_bytes(teller, key, FLP_VALUE_TEXT, text);
}

static void put_value(struct flp_buffer *text, uint32_t type, const struct et_value *value)
{
    char number[ET_NUMBER_TEXT_BYTES];
    if (type != ET_STRING)
        flp_et_number_to_text(type, value->number, number);
    flp_put_bytes(text, type == ET_STRING ? value->bytes : flp_bytes_of(number));
}

/* The model has no lists, and no integers past 2^63: "[1, 2]". */
static void tell_as_text(struct et_teller *teller, uint32_t key,
                         const struct et_attribute *attribute)
{
    struct flp_buffer *text = &teller->text;
    const uint32_t type = et_member_type(attribute->member);
    text->size = 0;
    if (et_member_is_list(attribute->member)) {
        struct et_values values = et_values_in(attribute->value.bytes, ET_LIST_VALUES, type);
        const char *comma = "";
        flp_put_bytes(text, flp_bytes_of("["));
        for (struct et_value value; flp_et_next_value(&values, &value); comma = ", ") {
            flp_put_bytes(text, flp_bytes_of(comma));
            put_value(text, type, &value);
        }
        flp_put_bytes(text, flp_bytes_of("]"));
    } else {
        put_value(text, type, &attribute->value);
    }
    if (text->failed)
        flp_et_out_of_memory(teller);
    tell_bytes(teller, key, FLP_VALUE_TEXT, flp_buffer_bytes(text));
    flp_et_flush(teller); /* while the text is there */
}

/* Bytes mean nothing to anyone else, and could pass for a record. */
static void tell_attribute(struct et_teller *teller, const struct et_attribute *attribute)
{
    const uint32_t member = attribute->member;
    const uint32_t key =
        member == ET_NO_MEMBER || member >= ET_BYTES ? 0 : key_named(teller, attribute->name);
    int64_t integer;
    if (!key)
        return;
    if (member == ET_STRING)
        tell_bytes(teller, key, FLP_VALUE_TEXT, attribute->value.bytes);
    else if (flp_et_integer(member, attribute->value.number, &integer))
        et_emit(teller, FLP_EVENT_ATTRIBUTE, key, (uint64_t)integer, FLP_VALUE_INT);
    else if (et_type_is_real(member))
        et_emit(teller, FLP_EVENT_ATTRIBUTE, key,
                flp_real_to_bits(flp_et_real(member, attribute->value.number)), FLP_VALUE_REAL);
    else
        tell_as_text(teller, key, attribute);
}

void flp_et_tell_header(struct et_teller *teller, const struct et_graph *graph)
{
    const struct flp_bytes header = flp_buffer_bytes(&graph->header);
    const uint32_t key = flp_et_declare(teller, FLP_NAME_KEY, flp_bytes_of(ET_HEADER_KEY));
    teller->record_key = flp_et_declare(teller, FLP_NAME_KEY, flp_bytes_of(ET_RECORD_KEY));
    et_emit(teller, FLP_EVENT_INSTANT, key, 0, 0);
    tell_bytes(teller, key, FLP_VALUE_BYTES, header);
    struct et_values messages = et_values_in(header, ET_HEADER_ATTRIBUTE, ET_BYTES);
    for (struct et_value message; flp_et_next_value(&messages, &message);) {
        struct et_attribute attribute;
        if (flp_et_decode_attribute(message.bytes, &attribute))
            tell_attribute(teller, &attribute);
    }
}

static void tell_io(struct et_teller *teller, const char *const names[3], struct flp_bytes message)
{
    const struct et_io io = flp_et_decode_io(message);
    tell_text(teller, names[0], io.values);
    tell_text(teller, names[1], io.shapes);
    tell_text(teller, names[2], io.types);
}

void flp_et_tell_attributes(struct et_teller *teller, uint32_t row)
{
    struct et_run *run = teller->run;
    struct et_decoder *decoder = &run->decoder;
    const size_t offset = row ? run->record_ends.at[row - 1] : 0;
    const struct flp_bytes kept = { run->records.data + offset, run->record_ends.at[row] - offset };
    tell_bytes(teller, teller->record_key, FLP_VALUE_BYTES, kept);
    struct flp_cursor record = flp_cursor_over(kept);
    (void)flp_take_varint(&record);
    if (flp_et_decode(decoder, (struct flp_bytes){ record.at, (size_t)(record.end - record.at) })) {
        flp_et_out_of_memory(teller); /* it was sound before */
        return;
    }
    tell_text(teller, "chakra.type", flp_bytes_of(flp_et_type_name(decoder->node.type)));
    if (run->stages.is_folded)
        tell_text(teller, "chakra.name", decoder->node.name);
    tell_io(teller, flp_et_io_keys, decoder->inputs);
    tell_io(teller, flp_et_io_keys + ET_IO_TYPES, decoder->outputs);
    for (size_t i = 0; i < decoder->attributes.count; i++)
        tell_attribute(teller, &decoder->attributes.at[i]);
}
