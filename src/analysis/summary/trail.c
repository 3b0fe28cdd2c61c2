#include "analysis/summary/trail.h"

#include <stdlib.h>

bool flp_trail_extend(struct flp_leg_pool *pool, struct flp_leg **trail, const struct flp_leg *leg)
{
    if (*trail && (*trail)->number + 1 == FLP_MAX_TRAIL_LEGS) {
        flp_trail_release(pool, *trail);
        *trail = NULL;
        return true;
    }
    struct flp_leg *head = pool->spare ? pool->spare : malloc(sizeof *head);
    if (!head)
        return false;
    if (pool->spare)
        pool->spare = head->previous;
    *head = *leg;
    head->previous = *trail;
    head->users = 1;
    head->number = *trail ? (uint16_t)((*trail)->number + 1) : 0;
    *trail = head;
    return true;
}

void flp_trail_release(struct flp_leg_pool *pool, struct flp_leg *trail)
{
    while (trail && --trail->users == 0) {
        struct flp_leg *previous = trail->previous;
        trail->previous = pool->spare;
        pool->spare = trail;
        trail = previous;
    }
}

void flp_leg_pool_free(struct flp_leg_pool *pool)
{
    while (pool->spare) {
        struct flp_leg *leg = pool->spare;
        pool->spare = leg->previous;
        free(leg);
    }
}
