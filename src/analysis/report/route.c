#include "analysis/report/route.h"

#define MAX_WAYPOINTS 2000

struct stop {
    size_t first_wire; /* that leaves it */
    uint32_t search;   /* the latest to reach it */
    size_t reached_by; /* in that one */
};

struct router {
    const struct flp_wiring *wiring;
    struct stop *stops; /* by name */
    uint32_t *frontier;
    uint32_t searches;
    uint32_t here, end;
    bool *is_taken;
};

/* Breadth first. */
static bool find_way(struct router *router, uint32_t from, uint32_t to)
{
    const struct flp_wire *wires = router->wiring->wires.at;
    struct stop *stops = router->stops;
    const uint32_t search = ++router->searches;
    size_t count = 0;
    router->frontier[count++] = from;
    stops[from].search = search;
    for (size_t next = 0; next < count && stops[to].search != search; next++) {
        const uint32_t place = router->frontier[next];
        for (size_t i = stops[place].first_wire;
             i < router->wiring->wires.count && wires[i].from == place; i++) {
            struct stop *stop = &stops[wires[i].to];
            if (stop->search == search || wires[i].leads_back)
                continue;
            stop->search = search;
            stop->reached_by = i;
            router->frontier[count++] = wires[i].to;
        }
    }
    return stops[to].search == search;
}

/* A place that is not on the way to the end, such as a function that a stage calls, is left out. */
static bool go_to(struct router *router, uint32_t place)
{
    if (!find_way(router, place, router->end) || !find_way(router, router->here, place))
        return false;
    for (uint32_t at = place; at != router->here;) {
        const size_t wire = router->stops[at].reached_by;
        router->is_taken[wire] = true;
        at = router->wiring->wires.at[wire].from;
    }
    router->here = place;
    return true;
}

static void go_through(struct router *router, uint32_t stream)
{
    const uint32_t number = router->wiring->places.at[stream].wire;
    const struct flp_wire *wire = number ? &router->wiring->wires.at[number - 1] : NULL;
    if (!wire) {
        go_to(router, stream);
    } else if (find_way(router, wire->to, router->end) && go_to(router, wire->from)) {
        router->is_taken[number - 1] = true;
        router->here = wire->to;
    }
}

static void travel(struct router *router, const struct flp_journey *journey)
{
    for (size_t i = router->wiring->wires.count; i-- > 0;)
        router->stops[router->wiring->wires.at[i].from].first_wire = i;
    for (size_t i = 0; i < FLP_MIN(journey->part_count, MAX_WAYPOINTS); i++) {
        const struct flp_part *part = &journey->parts[i];
        if (part->stream)
            go_through(router, part->stream);
        else if (part->cause.kind == FLP_CAUSE_WORK)
            go_to(router, part->cause.stage);
    }
    go_to(router, router->end);
}

bool flp_route_mark(const struct flp_wiring *wiring, const struct flp_journey *journey,
                    bool *is_taken)
{
    if (!wiring->wires.at)
        return true;
    struct router router = { .wiring = wiring, .here = journey->source, .end = journey->end };
    router.is_taken = is_taken;
    router.stops = calloc(wiring->places.count, sizeof *router.stops);
    router.frontier = calloc(wiring->places.count, sizeof *router.frontier);
    const bool ok = router.stops && router.frontier;
    if (ok)
        travel(&router, journey);
    free(router.stops);
    free(router.frontier);
    return ok;
}
