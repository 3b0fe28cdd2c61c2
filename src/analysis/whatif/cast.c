#include "analysis/whatif/cast.h"

#include <stdlib.h>

static const char *name_of(const struct flp_script *script, const struct flp_change *change)
{
    return script->catalog->names.at[change->subject].name;
}

static enum flp_status set_workers(struct flp_cast *cast, const struct flp_script *script,
                                   const struct flp_change *change, struct flp_error *err)
{
    uint32_t left = (uint32_t)change->value;
    struct flp_cast_actor *first = NULL;
    for (size_t i = 0; i < script->actors.count; i++) {
        const struct flp_actor *actor = &script->actors.at[i];
        if (!flp_actor_runs(actor, change->subject) || (actor->epilogue == 1 && !actor->source))
            continue;
        if (actor->source || actor->joins)
            return flp_fail(err, FLP_ERR_ARGUMENT,
                            "`%.200s` runs on a thread that %s, so it cannot have more workers; "
                            "record it behind a queue of its own",
                            name_of(script, change),
                            actor->source ? "is a source's" : "joins inputs");
        first = first ? first : &cast->actors[i];
        cast->actors[i].workers = left > 0;
        left -= left > 0;
    }
    if (!first)
        return flp_fail(err, FLP_ERR_ARGUMENT, "no thread takes items from a queue to run `%.200s`",
                        name_of(script, change));
    first->workers += left;
    return FLP_OK;
}

static enum flp_status set_capacity(struct flp_cast *cast, const struct flp_script *script,
                                    const struct flp_change *change, struct flp_error *err)
{
    for (size_t i = 0; i < script->channels.count; i++)
        if (script->channels.at[i].stream == change->subject) {
            cast->channels[i].capacity = (uint64_t)change->value;
            cast->channels[i].is_changed = true;
            return FLP_OK;
        }
    return flp_fail(err, FLP_ERR_ARGUMENT, "no item went through `%.200s`",
                    name_of(script, change));
}

static bool is_shared(const struct flp_actor *actor, struct flp_changes changes)
{
    for (size_t i = 0; i < changes.count; i++)
        if (changes.at[i].kind == FLP_CHANGE_SHARE && flp_actor_runs(actor, changes.at[i].subject))
            return true;
    return false;
}

/* Of sources: 0 for none and FLP_NO_INDEX for several. Returns whether `*into` changed. */
static bool mix(uint32_t *into, uint32_t source)
{
    const uint32_t before = *into;
    if (source)
        *into = before == 0 || before == source ? source : FLP_NO_INDEX;
    return *into != before;
}

/* Finds whose items each actor and channel sees. Each can change twice at most. */
static void trace_sources(const struct flp_script *script, uint32_t *of_actor, uint32_t *of_channel)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < script->actors.count; i++) {
            const struct flp_actor *actor = &script->actors.at[i];
            for (size_t lane = 1; lane < actor->lanes.count; lane++)
                changed |= mix(&of_actor[i], of_channel[actor->lanes.at[lane].channel]);
            for (size_t out = 0; out < actor->outputs.count; out++)
                changed |= mix(&of_channel[actor->outputs.at[out]], of_actor[i]);
        }
    }
}

static void copy_what_serves(struct flp_cast *cast, const struct flp_script *script,
                             const struct flp_change *change, const uint32_t *of_actor,
                             const uint32_t *of_channel)
{
    const uint32_t copies = (uint32_t)change->value;
    for (size_t i = 0; i < script->channels.count; i++)
        if (of_channel[i] == change->subject)
            cast->channels[i].copies = copies;
    for (size_t i = 0; i < script->actors.count; i++) {
        const struct flp_actor *actor = &script->actors.at[i];
        if (of_actor[i] == change->subject)
            cast->actors[i].copies = copies;
        for (size_t lane = 1; of_actor[i] != change->subject && lane < actor->lanes.count; lane++)
            if (of_channel[actor->lanes.at[lane].channel] == change->subject) {
                cast->channels[actor->lanes.at[lane].channel].copies = 1;
                cast->channels[actor->lanes.at[lane].channel].feeders = copies;
            }
    }
}

static bool has_own_thread(const struct flp_script *script, const uint32_t *of_actor,
                           uint32_t source)
{
    for (size_t i = 0; i < script->actors.count; i++)
        if (script->actors.at[i].source == source && of_actor[i] == source)
            return true;
    return false;
}

static enum flp_status set_copies(struct flp_cast *cast, const struct flp_script *script,
                                  const struct flp_change *change, struct flp_changes all,
                                  struct flp_error *err)
{
    uint32_t *of_actor =
        calloc(script->actors.count + script->channels.count + 1, sizeof *of_actor);
    if (!of_actor)
        return flp_fail_memory(err);
    uint32_t *of_channel = of_actor + script->actors.count;
    for (size_t i = 0; i < script->actors.count; i++)
        of_actor[i] =
            is_shared(&script->actors.at[i], all) ? FLP_NO_INDEX : script->actors.at[i].source;
    trace_sources(script, of_actor, of_channel);
    const bool can_copy = has_own_thread(script, of_actor, change->subject);
    if (can_copy)
        copy_what_serves(cast, script, change, of_actor, of_channel);
    free(of_actor);
    return can_copy ? FLP_OK
                    : flp_fail(err, FLP_ERR_ARGUMENT,
                               "`%.200s` has no thread of its own, so it cannot be copied",
                               name_of(script, change));
}

static enum flp_status apply(struct flp_cast *cast, const struct flp_script *script,
                             const struct flp_change *change, struct flp_changes all,
                             struct flp_error *err)
{
    switch (change->kind) {
    case FLP_CHANGE_SPEEDUP:
        cast->stages[change->subject].slowness /= change->value;
        return FLP_OK;
    case FLP_CHANGE_RATE:
        cast->stages[change->subject].interval_ns = (double)FLP_SECOND / change->value;
        return FLP_OK;
    case FLP_CHANGE_CORES:
        cast->cores = (uint32_t)change->value;
        return FLP_OK;
    case FLP_CHANGE_CAPACITY:
        return set_capacity(cast, script, change, err);
    case FLP_CHANGE_WORKERS:
        return set_workers(cast, script, change, err);
    case FLP_CHANGE_COPIES:
        return set_copies(cast, script, change, all, err);
    default:
        return FLP_OK;
    }
}

static enum flp_status check_size(const struct flp_cast *cast, const struct flp_script *script,
                                  struct flp_error *err)
{
    uint64_t threads = 0, queues = 0;
    for (size_t i = 0; i < script->actors.count; i++)
        threads += (uint64_t)cast->actors[i].workers * cast->actors[i].copies;
    for (size_t i = 0; i < script->channels.count; i++)
        queues += cast->channels[i].copies;
    return FLP_MAX(threads, queues) <= FLP_MAX_CAST
               ? FLP_OK
               : flp_fail(err, FLP_ERR_LIMIT, "that makes more than %u threads or queues",
                          FLP_MAX_CAST);
}

enum flp_status flp_cast_make(struct flp_cast *cast, const struct flp_script *script,
                              struct flp_changes changes, struct flp_error *err)
{
    *cast = (struct flp_cast){ calloc(script->actors.count + 1, sizeof *cast->actors),
                               calloc(script->channels.count + 1, sizeof *cast->channels),
                               calloc(script->stages.count, sizeof *cast->stages), script->cores };
    if (!cast->actors || !cast->channels || !cast->stages)
        return flp_fail_memory(err);
    for (size_t i = 0; i < script->actors.count; i++)
        cast->actors[i] = (struct flp_cast_actor){ 1, 1 };
    for (size_t i = 0; i < script->channels.count; i++)
        cast->channels[i] =
            (struct flp_cast_channel){ script->channels.at[i].capacity, 1, 1, false };
    for (size_t i = 0; i < script->stages.count; i++)
        cast->stages[i].slowness = 1;
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < changes.count; i++)
        status = apply(cast, script, &changes.at[i], changes, err);
    return status == FLP_OK ? check_size(cast, script, err) : status;
}

void flp_cast_free(struct flp_cast *cast)
{
    free(cast->actors);
    free(cast->channels);
    free(cast->stages);
}
