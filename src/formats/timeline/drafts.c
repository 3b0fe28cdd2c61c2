#include "formats/timeline/drafts.h"

#include <stdlib.h>

#define MAX_HELD (1U << 17)
#define MAX_NOTE_BYTES_HELD (16U << 20)
/* A span that lasts the whole run may be given attributes without end. */
#define MAX_NOTE_BYTES_PER_SPAN (1U << 20)

static struct flp_mark_draft *slot_of(const struct flp_drafts *drafts, uint64_t handle)
{
    return &drafts->ring.at[(handle - 1) % MAX_HELD];
}

static bool keep_open_span(struct flp_drafts *drafts, uint64_t handle, struct flp_mark_draft *draft)
{
    struct flp_mark_draft *kept = malloc(sizeof *kept);
    struct flp_map_entry *entry = kept ? flp_map_insert(&drafts->outlasting, handle) : NULL;
    if (!entry) {
        free(kept);
        return false;
    }
    *kept = *draft;
    entry->pointer = kept;
    draft->notes = (struct flp_buffer){ 0 };
    return true;
}

static bool publish_oldest(struct flp_drafts *drafts)
{
    const uint64_t handle = ++drafts->published;
    struct flp_mark_draft *draft = slot_of(drafts, handle);
    drafts->note_bytes -= draft->notes.size;
    draft->described &= draft->end != FLP_UNKNOWN;
    const bool ok = drafts->publish(drafts->context, draft) &&
                    (draft->end != FLP_UNKNOWN || keep_open_span(drafts, handle, draft));
    flp_buffer_free(&draft->notes);
    return ok;
}

uint64_t flp_drafts_add(struct flp_drafts *drafts, struct flp_mark_draft draft)
{
    if ((drafts->added - drafts->published == MAX_HELD && !publish_oldest(drafts)) ||
        !flp_array_cover(&drafts->ring, drafts->added % MAX_HELD)) {
        flp_buffer_free(&draft.notes);
        return 0;
    }
    drafts->note_bytes += draft.notes.size;
    *slot_of(drafts, ++drafts->added) = draft;
    return drafts->added;
}

bool flp_drafts_note(struct flp_drafts *drafts, uint64_t handle, const struct flp_note *note)
{
    const bool is_held = flp_drafts_holds(drafts, handle);
    struct flp_mark_draft *draft =
        is_held ? slot_of(drafts, handle) : flp_map_find(&drafts->outlasting, handle)->pointer;
    struct flp_buffer *notes = &draft->notes;
    const size_t size = notes->size;
    if (size > MAX_NOTE_BYTES_PER_SPAN && note->type < FLP_NOTE_FLOW_IN)
        return true;
    if (!flp_buffer_reserve(notes, note->text.size + 24))
        return false;
    flp_put_varint(notes, note->type);
    flp_put_varint(notes, note->key);
    flp_put_varint(notes, note->value);
    flp_put_sized(notes, note->text);
    flp_put_varint(notes, 0);
    drafts->note_bytes += is_held ? notes->size - size : 0;
    return !notes->failed;
}

struct flp_note flp_take_note(struct flp_cursor *notes)
{
    struct flp_note note;
    note.type = (uint32_t)flp_take_varint(notes);
    note.key = (uint32_t)flp_take_varint(notes);
    note.value = flp_take_varint(notes);
    note.text = flp_take_sized(notes);
    flp_take_byte(notes);
    return note;
}

static void complete(struct flp_mark_draft *span, int64_t end, bool finished)
{
    span->end = end;
    span->topic = finished ? span->topic : FLP_TOPIC_UNFINISHED;
}

bool flp_drafts_end_span(struct flp_drafts *drafts, uint64_t handle, int64_t end, bool finished)
{
    struct flp_mark_draft ending = { .end = end };
    if (flp_drafts_holds(drafts, handle)) {
        complete(slot_of(drafts, handle), end, finished);
        ending.lane = slot_of(drafts, handle)->lane;
    } else {
        struct flp_map_entry *entry = flp_map_find(&drafts->outlasting, handle);
        ending = *(struct flp_mark_draft *)entry->pointer;
        free(entry->pointer);
        flp_map_remove(&drafts->outlasting, entry);
        complete(&ending, end, finished);
        ending.described = true;
    }
    ending.type = FLP_MARK_END;
    return flp_drafts_add(drafts, ending) != 0;
}

bool flp_drafts_trim(struct flp_drafts *drafts)
{
    bool ok = true;
    while (ok && drafts->note_bytes > MAX_NOTE_BYTES_HELD)
        ok = publish_oldest(drafts);
    return ok;
}

bool flp_drafts_flush(struct flp_drafts *drafts)
{
    bool ok = true;
    while (ok && drafts->published < drafts->added)
        ok = publish_oldest(drafts);
    return ok;
}

void flp_drafts_free(struct flp_drafts *drafts)
{
    for (size_t i = 0; i < drafts->ring.count; i++)
        flp_buffer_free(&drafts->ring.at[i].notes);
    for (size_t i = 0; i < drafts->outlasting.capacity; i++) {
        struct flp_mark_draft *kept = drafts->outlasting.slots[i].pointer;
        if (kept)
            flp_buffer_free(&kept->notes);
        free(kept);
    }
    free(drafts->ring.at);
    flp_map_free(&drafts->outlasting);
}
