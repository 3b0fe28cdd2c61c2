#include "formats/chakra/export_attributes.h"

#include "base/text.h"
#include "formats/chakra/node.h"

#include <stdlib.h>

/* Put before a name that has a meaning in Chakra, which the trace's own attribute may not share. */
#define FOREIGN_PREFIX "source."

struct stretch {
    size_t start, size;
};

/* Indices here are plus one, so that 0 is none. */
struct et_kept_span {
    uint32_t first_run, last_run, io;
};

/* Attributes of one span that came one after another. */
struct et_kept_run {
    struct stretch bytes;
    uint32_t next;
};

struct et_kept_io {
    struct stretch texts[ET_IO_KEYS];
};

struct et_kept_key {
    struct flp_buffer name; /* as it is written */
    uint32_t io_text;
    bool is_known;
};

struct flp_bytes flp_et_utf8(struct flp_bytes text, struct flp_buffer *scratch)
{
    size_t valid = flp_text_valid_size(text);
    if (valid == text.size)
        return text;
    for (scratch->size = 0; valid < text.size; valid = flp_text_valid_size(text)) {
        flp_put_bytes(scratch, (struct flp_bytes){ text.data, valid });
        flp_put_bytes(scratch, flp_bytes_of("\xef\xbf\xbd"));
        text = (struct flp_bytes){ text.data + valid + 1, text.size - valid - 1 };
    }
    flp_put_bytes(scratch, text);
    return flp_buffer_bytes(scratch);
}

static bool learn_key(struct et_kept_attributes *kept, struct et_kept_key *key, const char *name)
{
    for (uint32_t i = 0; i < ET_IO_KEYS; i++)
        key->io_text = strcmp(name, flp_et_io_keys[i]) == 0 ? i + 1 : key->io_text;
    if (flp_et_key_named(flp_bytes_of(name)) != ET_KEYS)
        flp_put_bytes(&key->name, flp_bytes_of(FOREIGN_PREFIX));
    flp_put_bytes(&key->name, flp_et_utf8(flp_bytes_of(name), &kept->scratch));
    key->is_known = true;
    return !key->name.failed;
}

/* Chakra's tools read these texts as Python, from which JSON differs in three words. */
static void respell_for_python(uint8_t *text, size_t size)
{
    static const char words[][2][6] = { { "true", "True" },
                                        { "false", "False" },
                                        { "null", "None" } };
    bool is_quoted = false;
    for (size_t at = 0; at < size; at++) {
        is_quoted ^= text[at] == '"';
        at += text[at] == '\\';
        for (size_t i = 0; !is_quoted && at < size && text[at] >= 'f' && i < FLP_COUNT(words);
             i++) {
            const size_t length = strlen(words[i][0]);
            if (length <= size - at && memcmp(text + at, words[i][0], length) == 0)
                memcpy(text + at, words[i][1], length);
        }
    }
}

static bool keep_io_text(struct et_kept_attributes *kept, struct et_kept_span *span, uint32_t which,
                         struct flp_bytes text)
{
    span->io = span->io ? span->io : (uint32_t)kept->ios.count + 1;
    struct et_kept_io *io = flp_array_slot(&kept->ios, span->io - 1);
    if (!io)
        return false;
    io->texts[which] = (struct stretch){ kept->io_texts.size, text.size };
    flp_put_bytes(&kept->io_texts, text);
    if (text.size && !kept->io_texts.failed && which % ET_IO_TYPES == 0)
        respell_for_python(kept->io_texts.data + io->texts[which].start, text.size);
    return !kept->io_texts.failed;
}

static bool begin_run(struct et_kept_attributes *kept, struct et_kept_span *span)
{
    struct et_kept_run *run = kept->runs.count < UINT32_MAX ? flp_array_push(&kept->runs) : NULL;
    if (!run)
        return false;
    run->bytes.start = kept->attributes.size;
    *(span->last_run ? &kept->runs.at[span->last_run - 1].next : &span->first_run) =
        (uint32_t)kept->runs.count;
    span->last_run = (uint32_t)kept->runs.count;
    return true;
}

static bool keep_attribute(struct et_kept_attributes *kept, struct et_kept_span *span,
                           const struct et_attribute *attribute)
{
    if ((!span->last_run || span->last_run != kept->runs.count) && !begin_run(kept, span))
        return false;
    struct stretch *run = &kept->runs.at[span->last_run - 1].bytes;
    flp_et_put_attribute(&kept->attributes, ET_NODE_ATTRIBUTE, attribute);
    run->size = kept->attributes.size - run->start;
    return !kept->attributes.failed;
}

static bool keep(struct et_kept_attributes *kept, const struct flp_catalog *catalog, uint32_t index,
                 const struct flp_event *event)
{
    static const uint32_t members[] = {
        [FLP_VALUE_INT] = ET_INT64, [FLP_VALUE_REAL] = ET_DOUBLE, [FLP_VALUE_TEXT] = ET_STRING
    };
    struct et_kept_span *span = flp_array_slot(&kept->spans, index);
    struct et_kept_key *key = flp_array_slot(&kept->keys, event->subject);
    if (!span || !key ||
        (!key->is_known && !learn_key(kept, key, catalog->names.at[event->subject].name)))
        return false;
    struct et_attribute attribute = { flp_buffer_bytes(&key->name),
                                      members[event->detail],
                                      { .number = event->value } };
    if (attribute.member == ET_STRING && event->data)
        attribute.value.bytes =
            flp_et_utf8((struct flp_bytes){ event->data, event->value }, &kept->scratch);
    return key->io_text && attribute.member == ET_STRING
               ? keep_io_text(kept, span, key->io_text - 1, attribute.value.bytes)
               : keep_attribute(kept, span, &attribute);
}

void flp_et_keep_attribute(struct et_kept_attributes *kept, const struct flp_catalog *catalog,
                           uint32_t span, const struct flp_event *attribute)
{
    if (span != UINT32_MAX && attribute->detail <= FLP_VALUE_TEXT)
        kept->failed |= !keep(kept, catalog, span, attribute) || kept->scratch.failed;
}

static struct flp_bytes bytes_at(const struct flp_buffer *buffer, struct stretch stretch)
{
    return (struct flp_bytes){ stretch.size ? buffer->data + stretch.start : NULL, stretch.size };
}

static void put_io(const struct et_kept_attributes *kept, enum et_node_field field,
                   const struct stretch *texts, struct flp_buffer *out)
{
    const struct et_io io = { bytes_at(&kept->io_texts, texts[0]),
                              bytes_at(&kept->io_texts, texts[1]),
                              bytes_at(&kept->io_texts, texts[2]) };
    if (io.values.size || io.shapes.size || io.types.size)
        flp_et_put_io(out, field, &io);
}

void flp_et_put_kept_attributes(const struct et_kept_attributes *kept, uint32_t span, bool with_io,
                                struct flp_buffer *out)
{
    if (span >= kept->spans.count)
        return;
    for (uint32_t at = kept->spans.at[span].first_run; at; at = kept->runs.at[at - 1].next)
        flp_put_bytes(out, bytes_at(&kept->attributes, kept->runs.at[at - 1].bytes));
    if (!with_io || !kept->spans.at[span].io)
        return;
    const struct stretch *texts = kept->ios.at[kept->spans.at[span].io - 1].texts;
    put_io(kept, ET_NODE_INPUTS, texts, out);
    put_io(kept, ET_NODE_OUTPUTS, texts + ET_IO_TYPES, out);
}

void flp_et_kept_attributes_free(struct et_kept_attributes *kept)
{
    for (size_t i = 0; i < kept->keys.count; i++)
        flp_buffer_free(&kept->keys.at[i].name);
    flp_buffer_free(&kept->attributes);
    flp_buffer_free(&kept->io_texts);
    flp_buffer_free(&kept->scratch);
    free(kept->spans.at);
    free(kept->runs.at);
    free(kept->ios.at);
    free(kept->keys.at);
}
