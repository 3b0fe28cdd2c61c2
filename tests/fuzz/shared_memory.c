/* The collector, on a process whose names and blocks hold anything, and change between rounds. */
#include "collect/collector.h"
#include "fuzz/analyses.h"
#include "support/fake_process.h"

static void fill(void *place, size_t room, struct flp_cursor *input)
{
    const struct flp_bytes bytes = flp_take_sized(input);
    if (bytes.size)
        memcpy(place, bytes.data, FLP_MIN(bytes.size, room));
}

static void scribble(struct flp_control *control, struct flp_cursor *input)
{
    control->taken[0] = flp_take_byte(input);
    control->lost = flp_take_varint(input);
    control->names_used = (uint32_t)flp_take_varint(input);
    fill(flp_shared_names(control), FLP_NAMES_BYTES, input);
    for (size_t i = 0; i < FAKE_BLOCKS; i++)
        fill(&flp_shared_blocks(control)[i], FLP_BLOCK_BYTES, input);
}

static void parse(struct flp_bytes input, struct flp_catalog *catalog, struct flp_consumer *out)
{
    struct fake_process process = fake_process_new();
    struct flp_clock clock = { .source = FLP_SWITCH_MONOTONIC };
    flp_clock_advance(&clock);
    struct flp_collector *collector;
    if (flp_collector_new(&collector, &clock, catalog, NULL) != FLP_OK ||
        flp_collector_add(collector, process.fd, getpid(), NULL) != FLP_OK)
        abort();
    struct flp_cursor cursor = flp_cursor_over(input);
    for (int round = 0; round < 3; round++) {
        scribble(process.control, &cursor);
        flp_collector_begin_round(collector, round == 2);
        if (flp_collector_drain(collector, out, NULL) != FLP_OK)
            abort(); /* nothing that one process writes may end the recording */
    }
    flp_collector_free(collector);
    fake_process_free(&process);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_through_analyses(parse, data, size);
}
