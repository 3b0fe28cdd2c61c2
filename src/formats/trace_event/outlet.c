#include "formats/trace_event/outlet.h"

#include "formats/json/decimal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void flp_te_outlet_out_of_memory(struct flp_te_outlet *outlet)
{
    if (outlet->status == FLP_OK)
        outlet->status = flp_fail_memory(outlet->err);
}

void flp_te_outlet_flush(struct flp_te_outlet *outlet)
{
    if (outlet->status == FLP_OK && outlet->count)
        outlet->status =
            outlet->out->events(outlet->out, outlet->batch, outlet->count, outlet->err);
    outlet->count = 0;
}

static uint32_t declare(struct flp_te_outlet *outlet, struct flp_declaration declaration)
{
    uint32_t id = 0;
    if (declaration.name.size == 0)
        declaration.name = flp_bytes_of("(unnamed)");
    if (outlet->status == FLP_OK)
        outlet->status = flp_catalog_declare(outlet->run->catalog, &declaration, &id, outlet->err);
    return id;
}

static FLP_COLD uint32_t add_name(struct flp_te_outlet *outlet, uint32_t symbol,
                                  enum flp_te_use use)
{
    static const struct {
        const char *scope;
        uint32_t kind, flags;
    } uses[] = {
        [FLP_TE_AS_STAGE] = { "", FLP_NAME_STAGE, 0 },
        [FLP_TE_AS_ASYNC_STAGE] = { "async", FLP_NAME_STAGE, 0 },
        [FLP_TE_AS_SOURCE] = { "flow", FLP_NAME_STAGE, FLP_NAME_SOURCE },
        [FLP_TE_AS_STREAM] = { "flow", FLP_NAME_STREAM, 0 },
        [FLP_TE_AS_KEY] = { "", FLP_NAME_KEY, 0 },
    };
    const struct flp_te_run *run = outlet->run;
    const bool has_type = use <= FLP_TE_AS_ASYNC_STAGE && symbol < run->categories.count;
    const struct flp_declaration declaration = {
        .kind = uses[use].kind,
        .name = flp_te_text(run, symbol),
        .scope = flp_bytes_of(uses[use].scope),
        .type = flp_te_text(run, has_type ? run->categories.at[symbol] : 0),
        .traits.flags = uses[use].flags,
    };
    if (!flp_array_cover(&outlet->names, symbol)) {
        flp_te_outlet_out_of_memory(outlet);
        return 0;
    }
    return outlet->names.at[symbol].id[use] = declare(outlet, declaration);
}

uint32_t flp_te_name(struct flp_te_outlet *outlet, uint32_t symbol, enum flp_te_use use)
{
    const uint32_t id = symbol < outlet->names.count ? outlet->names.at[symbol].id[use] : 0;
    return FLP_LIKELY(id) ? id : add_name(outlet, symbol, use);
}

/* Of a thread, or of a process if `thread` is one: "trace 2/pid 7/tid 9". */
static struct flp_bytes scope_of(struct flp_te_run *run, uint32_t thread)
{
    const struct flp_te_thread *owner = &run->threads.at[thread];
    char trace[32];
    snprintf(trace, sizeof trace, "trace %u/", owner->group + 1);
    run->text.size = 0;
    flp_put_bytes(&run->text, flp_bytes_of(owner->group ? trace : ""));
    flp_put_bytes(&run->text, flp_bytes_of("pid "));
    flp_put_bytes(&run->text, flp_te_text(run, owner->pid));
    if (owner->process != thread) {
        flp_put_bytes(&run->text, flp_bytes_of("/tid "));
        flp_put_bytes(&run->text, flp_te_text(run, owner->tid));
    }
    return flp_buffer_bytes(&run->text);
}

static uint32_t owned_name(struct flp_te_outlet *outlet, struct flp_map *known, uint32_t kind,
                           uint32_t symbol, uint32_t owner)
{
    struct flp_te_run *run = outlet->run;
    struct flp_map_entry *entry = flp_map_insert(known, flp_map_pair(symbol, owner));
    if (entry && entry->index == 0)
        entry->index = declare(outlet, (struct flp_declaration){ .kind = kind,
                                                                 .name = flp_te_text(run, symbol),
                                                                 .scope = scope_of(run, owner) });
    if (!entry || run->text.failed)
        flp_te_outlet_out_of_memory(outlet);
    return entry ? (uint32_t)entry->index : 0;
}

/* Each process has its own counters. */
uint32_t flp_te_counter(struct flp_te_outlet *outlet, uint32_t symbol, uint32_t thread)
{
    return owned_name(outlet, &outlet->counters, FLP_NAME_KEY, symbol,
                      outlet->run->threads.at[thread].process);
}

/* Each receiver has its own stream, so that a wait in it is put down to the right thread. */
uint32_t flp_te_stream(struct flp_te_outlet *outlet, uint32_t symbol, uint32_t to_thread)
{
    return to_thread == FLP_TE_NONE
               ? flp_te_name(outlet, symbol, FLP_TE_AS_STREAM)
               : owned_name(outlet, &outlet->streams, FLP_NAME_STREAM, symbol, to_thread);
}

/* An id that is no number is 0, and serves as the name unless there is another. */
static uint64_t identify(const struct flp_te_run *run, uint32_t id, uint32_t given_name,
                         struct flp_bytes *name)
{
    uint64_t number = 0;
    const bool is_number = flp_decimal_unsigned(flp_te_text(run, id), &number);
    *name = flp_te_text(run, given_name || is_number ? given_name : id);
    return number;
}

/* Appends to the run's text: "rank 3 stream 7", or the name alone. */
static void put_name(struct flp_te_run *run, uint32_t rank, struct flp_bytes name)
{
    char prefix[32] = "";
    if (run->names_ranks)
        snprintf(prefix, sizeof prefix, "rank %" PRIu32 "%s", rank, name.size ? " " : "");
    flp_put_bytes(&run->text, flp_bytes_of(prefix));
    flp_put_bytes(&run->text, name);
}

uint32_t flp_te_add_track(struct flp_te_outlet *outlet, uint32_t thread)
{
    struct flp_te_run *run = outlet->run;
    const struct flp_te_thread *own = &run->threads.at[thread];
    const struct flp_te_thread *process = &run->threads.at[own->process];
    struct flp_bytes name, process_name;
    const uint64_t tid = identify(run, own->tid, own->name, &name);
    const uint64_t pid = identify(run, own->pid, process->name, &process_name);
    run->text.size = 0;
    put_name(run, own->rank, process_name);
    flp_put_bytes(&run->text, flp_bytes_of(run->text.size && process->labels ? ", " : ""));
    flp_put_bytes(&run->text, flp_te_text(run, process->labels));
    const size_t process_size = run->text.size;
    put_name(run, own->rank, name);
    if (run->text.failed)
        flp_te_outlet_out_of_memory(outlet);
    struct flp_cursor names = flp_cursor_over(flp_buffer_bytes(&run->text));
    process_name = flp_take_bytes(&names, process_size);
    name = flp_take_bytes(&names, run->text.size - process_size);
    if (outlet->status == FLP_OK)
        outlet->status = flp_catalog_set_track(run->catalog, &outlet->tracks.at[thread], pid, tid,
                                               name, process_name, outlet->err);
    if (outlet->status == FLP_OK && (own->rank || own->flags))
        flp_catalog_place_track(run->catalog, outlet->tracks.at[thread], own->rank, own->flags);
    return outlet->tracks.at[thread];
}

/* An integer too large for 64 signed bits stays text, which keeps its digits. */
static void set_value(struct flp_event *event, struct flp_json_value value)
{
    int64_t integer;
    double real;
    const bool is_number = value.kind == FLP_JSON_NUMBER;
    bool is_whole = true;
    for (size_t i = 0; is_number && i < value.text.size; i++)
        is_whole &= value.text.data[i] <= '9' && value.text.data[i] != '.';
    if (is_number && flp_decimal_signed(value.text, &integer)) {
        event->detail = FLP_VALUE_INT;
        event->value = (uint64_t)integer;
    } else if (is_number && !is_whole && flp_decimal_real(value.text, &real)) {
        event->detail = FLP_VALUE_REAL;
        event->value = flp_real_to_bits(real);
    } else {
        event->detail = FLP_VALUE_TEXT;
        event->value = value.text.size;
        event->data = value.text.data;
    }
}

void flp_te_emit_attributes(struct flp_te_outlet *outlet, uint32_t row)
{
    struct flp_te_run *run = outlet->run;
    for (uint64_t at = run->rows.data[row]; at; at = flp_load_le64(run->attributes.data + at)) {
        struct flp_cursor block = flp_cursor_over(flp_buffer_bytes(&run->attributes));
        flp_take_bytes(&block, at + sizeof at);
        struct flp_cursor args = flp_cursor_over(flp_take_sized(&block));
        for (struct flp_te_arg arg; flp_te_next_arg(&args, &arg);) {
            if (arg.value.kind == FLP_JSON_NULL)
                continue;
            const uint32_t symbol = flp_symbol_of(&run->listener.symbols, arg.key);
            const uint32_t key = flp_te_name(outlet, symbol, FLP_TE_AS_KEY);
            set_value(flp_te_emit(outlet, FLP_EVENT_ATTRIBUTE, run->rows.start[row],
                                  run->rows.track[row], key),
                      arg.value);
        }
    }
    if (run->listener.symbols.failed)
        flp_te_outlet_out_of_memory(outlet);
}

void flp_te_outlet_open(struct flp_te_outlet *outlet, struct flp_te_run *run,
                        struct flp_consumer *out, struct flp_error *err)
{
    *outlet = (struct flp_te_outlet){
        .run = run, .out = out, .err = err, .shift = FLP_MAX(-run->earliest, 0)
    };
    if (!flp_array_cover(&outlet->tracks, run->threads.count))
        flp_te_outlet_out_of_memory(outlet);
}

enum flp_status flp_te_outlet_close(struct flp_te_outlet *outlet)
{
    flp_te_outlet_flush(outlet);
    free(outlet->names.at);
    free(outlet->tracks.at);
    flp_map_free(&outlet->streams);
    flp_map_free(&outlet->counters);
    return outlet->status;
}
