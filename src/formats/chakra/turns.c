#include "formats/chakra/turns.h"

#include <stdbool.h>
#include <stdlib.h>

#define DIGIT_BITS 11

static bool are_sorted(const struct et_turn *turns, size_t count, uint64_t *varying)
{
    bool sorted = true;
    *varying = 0;
    for (size_t i = 1; i < count; i++) {
        sorted &= turns[i - 1].key <= turns[i].key;
        *varying |= turns[i - 1].key ^ turns[i].key;
    }
    return sorted;
}

static void sort_by_digit(const struct et_turn *from, struct et_turn *to, size_t count,
                          unsigned shift)
{
    const uint64_t mask = (1U << DIGIT_BITS) - 1;
    uint32_t places[1U << DIGIT_BITS] = { 0 };
    for (size_t i = 0; i < count; i++)
        places[from[i].key >> shift & mask]++;
    for (uint32_t digit = 0, place = 0; digit <= mask; digit++) {
        place += places[digit];
        places[digit] = place - places[digit];
    }
    for (size_t i = 0; i < count; i++)
        to[places[from[i].key >> shift & mask]++] = from[i];
}

struct et_turn *flp_et_sort_turns(struct et_turn *turns, size_t count)
{
    uint64_t varying;
    if (are_sorted(turns, count, &varying))
        return turns;
    struct et_turn *spare = calloc(count, sizeof *spare);
    if (!spare) {
        free(turns);
        return NULL;
    }
    for (unsigned shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
        struct et_turn *sorted = spare;
        sort_by_digit(turns, sorted, count, shift);
        spare = turns;
        turns = sorted;
    }
    free(spare);
    return turns;
}
