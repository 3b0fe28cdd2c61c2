#include "formats/chakra/groups.h"

#include "formats/chakra/chakra.h"
#include "formats/json/decimal.h"
#include "model/features.h"
#include "model/groups.h"

#include <inttypes.h>

#define MAX_FILLED_BYTES ((size_t)64 << 20)

/* As the metadata has it. */
struct group {
    struct flp_buffer key, ranks;
};

static void name_group(struct group *group, struct flp_bytes name)
{
    group->key.size = 0;
    flp_put_bytes(&group->key, flp_bytes_of(FLP_FEATURE_GROUP));
    flp_put_bytes(&group->key, name);
}

static void read_ranks(struct flp_json_reader *json, struct group *group)
{
    group->ranks.size = 0;
    bool is_sound = flp_json_read(json).kind == FLP_JSON_ARRAY;
    for (size_t count = 0; is_sound && flp_json_next_element(json); count++) {
        uint64_t rank;
        if (count == FLP_MAX_RANKS)
            flp_json_fail(json, FLP_ERR_LIMIT, "a group has more than %u ranks", FLP_MAX_RANKS);
        is_sound =
            flp_decimal_unsigned(flp_json_read_scalar(json).text, &rank) && rank < FLP_MAX_RANKS;
        if (is_sound)
            flp_put_member(&group->ranks, rank);
    }
    if (!is_sound)
        flp_json_fail(json, FLP_ERR_FORMAT, "a group must be an array of ranks below %u",
                      FLP_MAX_RANKS);
}

static enum flp_status set_group(struct flp_catalog *catalog, const struct group *group,
                                 struct flp_error *err)
{
    if (group->key.failed || group->ranks.failed)
        return flp_fail_memory(err);
    return flp_catalog_set_metadata(catalog, flp_buffer_bytes(&group->key),
                                    flp_buffer_bytes(&group->ranks), err);
}

static void free_group(struct group *group)
{
    flp_buffer_free(&group->key);
    flp_buffer_free(&group->ranks);
}

bool flp_et_is_groups_file(struct flp_input *in)
{
    struct flp_json_reader json;
    flp_json_reader_peek(&json, in, 0);
    struct flp_bytes key;
    uint64_t number;
    const bool is_groups =
        flp_json_read(&json).kind == FLP_JSON_OBJECT && flp_json_next_member(&json, &key) &&
        flp_decimal_unsigned(key, &number) && flp_json_read(&json).kind == FLP_JSON_ARRAY &&
        (!flp_json_next_element(&json) || flp_decimal_unsigned(flp_json_read(&json).text, &number));
    return flp_json_reader_end(&json) == FLP_OK && is_groups;
}

enum flp_status flp_et_read_groups(struct flp_catalog *catalog, struct flp_json_reader *json,
                                   struct flp_error *err)
{
    if (flp_json_read(json).kind != FLP_JSON_OBJECT) {
        flp_json_fail(json, FLP_ERR_FORMAT, "the groups must be an object");
        return FLP_OK;
    }
    struct group group = { 0 };
    enum flp_status status = flp_catalog_set_metadata(catalog, flp_bytes_of(ET_GROUPS_FILE_KEY),
                                                      flp_bytes_of("true"), err);
    for (struct flp_bytes name; status == FLP_OK && flp_json_next_member(json, &name);) {
        name_group(&group, name);
        read_ranks(json, &group);
        if (json->status == FLP_OK)
            status = set_group(catalog, &group, err);
    }
    free_group(&group);
    return status;
}

static enum flp_status read_described_group(struct flp_catalog *catalog,
                                            struct flp_json_reader *json, struct group *group,
                                            struct flp_error *err)
{
    bool has_name = false, has_ranks = false, is_world = false;
    int64_t size = 0;
    for (struct flp_bytes key; flp_json_next_member(json, &key);) {
        if (flp_is_word(key, "pg_name")) {
            const struct flp_bytes name = flp_json_read_scalar(json).text;
            has_name = name.size > 0;
            is_world = flp_is_word(name, ET_WORLD_GROUP);
            name_group(group, name);
        } else if (flp_is_word(key, "ranks")) {
            has_ranks = true;
            read_ranks(json, group);
        } else if (flp_is_word(key, "group_size")) {
            (void)flp_decimal_signed(flp_json_read_scalar(json).text, &size);
        } else {
            flp_json_skip(json);
        }
    }
    if (!has_name || !has_ranks || json->status != FLP_OK)
        return FLP_OK;
    const enum flp_status status = set_group(catalog, group, err);
    return status == FLP_OK && (is_world || group->ranks.size == 0)
               ? flp_et_set_world_size(catalog, size, err)
               : status;
}

/* The values are a Python list of one string, and the string is JSON: ['[{"pg_name": ...}]']. */
enum flp_status flp_et_read_node_groups(struct flp_catalog *catalog, struct flp_bytes values,
                                        struct flp_error *err)
{
    const size_t wrapping = strlen("['");
    if (values.size <= 2 * wrapping)
        return FLP_OK;
    struct flp_input in;
    enum flp_status status = flp_input_over(
        &in, (struct flp_bytes){ values.data + wrapping, values.size - 2 * wrapping }, "", err);
    if (status == FLP_OK) {
        struct flp_json_reader json;
        struct group group = { 0 };
        flp_json_reader_begin(&json, &in, NULL);
        const bool is_list = flp_json_read(&json).kind == FLP_JSON_ARRAY;
        while (is_list && status == FLP_OK && flp_json_next_element(&json) &&
               flp_json_read(&json).kind == FLP_JSON_OBJECT)
            status = read_described_group(catalog, &json, &group, err);
        (void)flp_json_reader_end(&json);
        free_group(&group);
    }
    flp_input_close(&in);
    return status;
}

enum flp_status flp_et_set_world_size(struct flp_catalog *catalog, int64_t size,
                                      struct flp_error *err)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRId64, size);
    return size > 0 && size <= FLP_MAX_RANKS
               ? flp_catalog_set_metadata(catalog, flp_bytes_of(FLP_FEATURE_WORLD_SIZE),
                                          flp_bytes_of(text), err)
               : FLP_OK;
}

static bool is_empty_group(const struct flp_pair *pair)
{
    return !*pair->value && strncmp(pair->key, FLP_FEATURE_GROUP, strlen(FLP_FEATURE_GROUP)) == 0;
}

enum flp_status flp_et_fill_groups(struct flp_catalog *catalog, uint32_t ranks,
                                   struct flp_error *err)
{
    uint64_t world;
    if (!flp_decimal_unsigned(flp_bytes_of(flp_catalog_metadata(catalog, FLP_FEATURE_WORLD_SIZE)),
                              &world) ||
        world > FLP_MAX_RANKS)
        world = ranks;
    struct flp_buffer all = { 0 };
    enum flp_status status = FLP_OK;
    for (size_t i = 0, filled = 0; status == FLP_OK && i < catalog->metadata.count; i++) {
        if (!is_empty_group(&catalog->metadata.at[i]))
            continue;
        for (uint64_t rank = 0; filled == 0 && rank < world; rank++)
            flp_put_member(&all, rank);
        if (all.failed)
            status = flp_fail_memory(err);
        else if (++filled * all.size > MAX_FILLED_BYTES)
            status = flp_fail(err, FLP_ERR_LIMIT, "too many groups hold all of %" PRIu64 " ranks",
                              world);
        else
            status = flp_catalog_set_metadata(catalog, flp_bytes_of(catalog->metadata.at[i].key),
                                              flp_buffer_bytes(&all), err);
    }
    flp_buffer_free(&all);
    return status;
}
