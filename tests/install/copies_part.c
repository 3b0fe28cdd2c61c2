#include "copies.h"

#include <flowprof/meter.h>

static struct journey begin(void)
{
    const struct journey journey = { flp_born(flp_declare_source("source", NULL)),
                                     flp_declare_stage("sink", NULL),
                                     flp_declare_meter("model", NULL) };
    flp_begin(flp_declare_stage("outer", NULL), journey.item);
    return journey;
}

static void end(struct journey journey)
{
    flp_begin(flp_declare_stage("inner", NULL), journey.item);
    flp_end();
    flp_end();
    flp_done(journey.sink, journey.item);
    flp_meter_add(journey.meter, 0, 1, 0);
}

static uint64_t frames(void)
{
    const flp_meter meter = flp_declare_meter("model", NULL);
    flp_meter_tick(meter, INT64_C(60000000000));
    return flp_meter_read(meter, FLP_ALL_SOURCES).total_frames;
}

__attribute__((visibility("default"))) const struct part part = { begin, end, frames };
