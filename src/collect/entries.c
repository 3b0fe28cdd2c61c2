#include "collect/entries.h"

#include "base/secrets.h"
#include "base/text.h"
#include "collect/context.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define ORDINAL_BYTES 24

/* There is room for it. Sets `*masked` if it held a secret. */
static struct flp_bytes put_masked(struct flp_buffer *buffer, struct flp_bytes text, bool *masked)
{
    uint8_t *copy = buffer->data + buffer->size;
    flp_put_bytes(buffer, text);
    const size_t size = flp_mask_secrets((char *)copy, text.size);
    *masked |= size != text.size || (size && memcmp(copy, text.data, size) != 0);
    return (struct flp_bytes){ copy, size };
}

/* From 1; 0 for want of memory. */
static uint64_t ordinal_of(struct flp_masker *masker, uint32_t entry_id,
                           const struct flp_declaration *masked)
{
    struct flp_map_entry *ordinal = flp_map_insert(&masker->ordinals, entry_id);
    if (!ordinal || ordinal->index)
        return ordinal ? ordinal->index : 0;
    const uint64_t hash =
        flp_hash(flp_hash(FLP_HASH_SEED + masked->kind, masked->scope), masked->name);
    struct flp_map_entry *namesakes = flp_map_insert(&masker->namesakes, hash | 1);
    return ordinal->index = namesakes ? ++namesakes->index : 0;
}

bool flp_masker_mask(struct flp_masker *masker, uint32_t entry_id,
                     struct flp_declaration *declaration)
{
    struct flp_buffer *text = &masker->text;
    text->size = 0;
    if (!flp_buffer_reserve(text, declaration->type.size + declaration->scope.size +
                                      declaration->name.size + ORDINAL_BYTES))
        return false;
    bool in_type = false, in_identity = false;
    declaration->type = put_masked(text, declaration->type, &in_type);
    declaration->scope = put_masked(text, declaration->scope, &in_identity);
    char *name = (char *)text->data + text->size;
    declaration->name = put_masked(text, declaration->name, &in_identity);
    const uint64_t ordinal = in_identity ? ordinal_of(masker, entry_id, declaration) : 1;
    if (ordinal > 1)
        declaration->name.size += (size_t)snprintf(name + declaration->name.size, ORDINAL_BYTES,
                                                   " (%" PRIu64 ")", ordinal);
    return ordinal != 0;
}

void flp_masker_free(struct flp_masker *masker)
{
    flp_buffer_free(&masker->text);
    flp_map_free(&masker->ordinals);
    flp_map_free(&masker->namesakes);
}

struct flp_thread_name flp_mask_thread_name(struct flp_bytes name)
{
    struct flp_thread_name masked = { "" };
    memcpy(masked.text, name.data, FLP_MIN(name.size, sizeof masked.text - 2));
    const size_t size = strlen(masked.text);
    masked.text[size] = '@'; /* as if the host came next */
    const size_t left = flp_mask_secrets(masked.text, size + 1);
    masked.text[left - (masked.text[left - 1] == '@')] = '\0';
    return masked;
}

static bool enter_pair(struct flp_catalog *catalog, char *key, char *value)
{
    if (strcmp(key, FLP_CONTEXT_GSTREAMER) == 0 &&
        !flp_catalog_put(catalog, FLP_FEATURE_INSTRUMENTATION, "gstreamer"))
        return false;
    if (flp_is_feature(key) || (flp_is_context(key) && !flp_context_is_kept(catalog)))
        return true;
    flp_mask_pair(key, value);
    /* A program that uses up the pairs is recorded all the same. */
    return flp_catalog_set_metadata(catalog, flp_bytes_of(key), flp_bytes_of(value), NULL) !=
           FLP_ERR_MEMORY;
}

enum flp_status flp_enter_metadata(struct flp_catalog *catalog, struct flp_bytes key,
                                   struct flp_bytes value, struct flp_error *err)
{
    char *own_key = flp_text_copy(key), *own_value = flp_text_copy(value);
    const bool ok = own_key && own_value && enter_pair(catalog, own_key, own_value);
    free(own_key);
    free(own_value);
    return ok ? FLP_OK : flp_fail_memory(err);
}
