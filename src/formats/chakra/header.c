/* A graph's header: kept to be given back, and shown as the run's metadata. */
#include "base/ascii.h"
#include "formats/chakra/groups.h"
#include "formats/chakra/run.h"
#include "model/features.h"

#define MAX_METADATA_BYTES 256

/* The key that it had before flowprof exported it; empty for any other attribute. */
static struct flp_bytes exported_key(const struct et_attribute *attribute)
{
    const struct flp_bytes name = attribute->name;
    if (attribute->member != ET_STRING || !flp_begins_with(name, ET_METADATA_PREFIX) ||
        flp_begins_with(name, ET_METADATA_PREFIX FLP_FEATURE_PREFIX))
        return (struct flp_bytes){ 0 };
    return flp_bytes_after(name, strlen(ET_METADATA_PREFIX));
}

/* Single values that are short enough to show. The first file's stand for the run. */
static enum flp_status note_metadata(struct et_run *run, const struct et_attribute *attribute,
                                     struct flp_error *err)
{
    struct flp_bytes value = attribute->value.bytes;
    const struct flp_bytes exported = exported_key(attribute);
    if (exported.size)
        return flp_catalog_set_metadata(run->catalog, exported, value, err);
    if (attribute->member == ET_NO_MEMBER || attribute->member == ET_BYTES ||
        et_member_is_list(attribute->member) ||
        FLP_MAX(attribute->name.size, value.size) > MAX_METADATA_BYTES || attribute->name.size == 0)
        return FLP_OK;
    int64_t size;
    if (flp_is_word(attribute->name, FLP_FEATURE_WORLD_SIZE) &&
        flp_et_integer(attribute->member, attribute->value.number, &size))
        return flp_et_set_world_size(run->catalog, size, err);
    char key[MAX_METADATA_BYTES + sizeof "chakra.header."], number[ET_NUMBER_TEXT_BYTES];
    snprintf(key, sizeof key, "chakra.header.%.*s", (int)attribute->name.size,
             (const char *)attribute->name.data);
    if (attribute->member != ET_STRING) {
        flp_et_number_to_text(attribute->member, attribute->value.number, number);
        value = flp_bytes_of(number);
    }
    return run->graphs.count == 1
               ? flp_catalog_set_metadata(run->catalog, flp_bytes_of(key), value, err)
               : FLP_OK;
}

enum flp_status flp_et_add_header(struct et_run *run, struct flp_bytes record,
                                  struct flp_error *err)
{
    struct flp_buffer *kept = &run->graphs.at[run->graphs.count - 1].header;
    kept->size = 0;
    if (run->keeps_records)
        flp_put_bytes(kept, record);
    enum flp_status status = kept->failed ? flp_fail_memory(err) : FLP_OK;
    struct flp_field field;
    for (struct flp_cursor fields = flp_cursor_over(record);
         status == FLP_OK && flp_take_field(&fields, &field) == FLP_FIELD_READ;) {
        struct et_attribute attribute = { flp_bytes_of("version"), ET_STRING, et_value_of(&field) };
        if (field.type == FLP_WIRE_BYTES && (field.number == ET_HEADER_VERSION ||
                                             (field.number == ET_HEADER_ATTRIBUTE &&
                                              flp_et_decode_attribute(field.bytes, &attribute))))
            status = note_metadata(run, &attribute, err);
    }
    return status;
}
