#include "analysis/whatif/agenda.h"

#include <stdlib.h>

bool flp_agenda_init(struct flp_agenda *agenda, uint32_t parties)
{
    *agenda = (struct flp_agenda){ .heap = calloc((size_t)parties + 1, sizeof *agenda->heap),
                                   .place = calloc((size_t)parties + 1, sizeof *agenda->place) };
    return agenda->heap && agenda->place;
}

void flp_agenda_free(struct flp_agenda *agenda)
{
    free(agenda->heap);
    free(agenda->place);
}

static bool precedes(const struct flp_appointment *a, const struct flp_appointment *b)
{
    return a->time != b->time ? a->time < b->time : a->serial < b->serial;
}

static void put(struct flp_agenda *agenda, uint32_t at, struct flp_appointment appointment)
{
    agenda->heap[at] = appointment;
    agenda->place[appointment.party] = at;
}

/* Fills the hole at `at`. */
static void settle(struct flp_agenda *agenda, uint32_t at, struct flp_appointment appointment)
{
    const struct flp_appointment *heap = agenda->heap;
    for (; at > 1 && precedes(&appointment, &heap[at / 2]); at /= 2)
        put(agenda, at, heap[at / 2]);
    for (uint32_t child = 2 * at; child <= agenda->count; at = child, child *= 2) {
        child += child < agenda->count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &appointment))
            break;
        put(agenda, at, heap[child]);
    }
    put(agenda, at, appointment);
}

void flp_agenda_set(struct flp_agenda *agenda, uint32_t party, int64_t time)
{
    const uint32_t at = agenda->place[party] ? agenda->place[party] : ++agenda->count;
    settle(agenda, at, (struct flp_appointment){ time, agenda->serial++, party });
}

void flp_agenda_cancel(struct flp_agenda *agenda, uint32_t party)
{
    const uint32_t at = agenda->place[party];
    if (at == 0)
        return;
    agenda->place[party] = 0;
    const struct flp_appointment last = agenda->heap[agenda->count--];
    if (at <= agenda->count)
        settle(agenda, at, last);
}
