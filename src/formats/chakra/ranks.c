#include "formats/chakra/ranks.h"

#include "base/ascii.h"
#include "formats/chakra/output.h"
#include "formats/json/decimal.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_SETS_NAMED 4

/* "runs/job.3.et.gz" is in the set "job", and has the ending ".et.gz". */
struct file_name {
    struct flp_bytes set;
    const char *ending;
    uint32_t rank;
};

static bool is_extension(struct flp_bytes part)
{
    static const char *const known[] = { "et", "eg", "gz", "zst", "json", "jsonizer", "txt" };
    for (size_t i = 0; i < FLP_COUNT(known); i++)
        if (flp_is_word(part, known[i]))
            return true;
    return false;
}

static struct file_name parse_name(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *end = strchr(name, '\0');
    for (const char *dot; (dot = memrchr(name, '.', (size_t)(end - name))); end = dot) {
        const struct flp_bytes part = { (const uint8_t *)dot + 1, (size_t)(end - dot) - 1 };
        uint64_t rank;
        if (flp_decimal_unsigned(part, &rank) && rank < FLP_MAX_RANKS)
            return (struct file_name){ { (const uint8_t *)name, (size_t)(dot - name) },
                                       end,
                                       (uint32_t)rank };
        if (!is_extension(part))
            break;
    }
    return (struct file_name){ .rank = ET_NO_RANK };
}

struct flp_place flp_et_place_rank(const char *path)
{
    const struct file_name name = parse_name(path);
    if (name.rank == ET_NO_RANK)
        return (struct flp_place){ 0 };
    const uint64_t set = flp_hash_key(name.set);
    return (struct flp_place){ .family = set, .seat = name.rank + 1, .bond = set };
}

struct flp_place flp_et_place_groups(const char *path)
{
    const char *name = basename(path), *end = strstr(name, ET_GROUPS_ENDING);
    end = end ? end : strstr(name, ".json");
    const struct flp_bytes set = { (const uint8_t *)name,
                                   end ? (size_t)(end - name) : strlen(name) };
    return (struct flp_place){ .bond = flp_hash_key(set), .role = FLP_FILE_LEGEND };
}

static enum flp_status refuse_sets(const struct et_run *run, const struct flp_symbols *sets,
                                   const char *path, struct flp_error *err)
{
    char names[MAX_SETS_NAMED * 48] = "";
    for (uint32_t set = 1; set <= FLP_MIN(sets->entries.count, MAX_SETS_NAMED); set++) {
        const struct flp_bytes name = flp_symbol_text(sets, set);
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%.*s", set > 1 ? ", " : "",
                 (int)FLP_MIN(name.size, 40), (const char *)name.data);
    }
    const struct file_name name = parse_name(path);
    const int prefix = (int)((const char *)name.set.data + name.set.size - path);
    return flp_fail(err, FLP_ERR_FORMAT,
                    "these files are %zu sets of ranks (%s%s); name one set, as in `%.*s.*%s%s%s`",
                    sets->entries.count, names, sets->entries.count > MAX_SETS_NAMED ? ", ..." : "",
                    prefix, path, name.ending, run->groups_path ? " " : "",
                    run->groups_path ? run->groups_path : "");
}

static enum flp_status refuse_repeat(const struct et_run *run, const struct et_graph *first,
                                     const struct et_graph *second, struct flp_error *err)
{
    struct flp_symbols sets = { 0 };
    for (size_t i = 0; i < run->graphs.count; i++)
        (void)flp_symbol_of(&sets, parse_name(run->graphs.at[i].path).set);
    const uint32_t set = flp_symbol_of(&sets, parse_name(first->path).set);
    const uint32_t other = flp_symbol_of(&sets, parse_name(second->path).set);
    const enum flp_status status =
        set && other && set != other
            ? refuse_sets(run, &sets, first->path, err)
            : flp_fail(err, FLP_ERR_FORMAT,
                       "%.200s and %.200s both hold rank %" PRIu32 "; name only one of them",
                       first->path, second->path, first->rank);
    flp_symbols_free(&sets);
    return status;
}

static enum flp_status claim(const struct et_run *run, struct flp_map *owners,
                             struct et_graph *graph, struct flp_error *err)
{
    struct flp_map_entry *owner = flp_map_insert(owners, graph->rank + 1);
    if (!owner)
        return flp_fail_memory(err);
    if (owner->pointer)
        return refuse_repeat(run, owner->pointer, graph, err);
    owner->pointer = graph;
    return FLP_OK;
}

enum flp_status flp_et_assign_ranks(struct et_run *run, struct flp_error *err)
{
    if (run->graphs.count > FLP_MAX_RANKS)
        return flp_fail(err, FLP_ERR_LIMIT, "more than %u ranks", FLP_MAX_RANKS);
    struct flp_map owners = { 0 };
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < run->graphs.count; i++) {
        struct et_graph *graph = &run->graphs.at[i];
        if (graph->rank == ET_NO_RANK)
            graph->rank = parse_name(graph->path).rank;
        if (graph->rank != ET_NO_RANK)
            status = claim(run, &owners, graph, err);
    }
    uint32_t next = 0;
    for (size_t i = 0; i < run->graphs.count; i++) {
        while (flp_map_find(&owners, next + 1))
            next++;
        if (run->graphs.at[i].rank == ET_NO_RANK)
            run->graphs.at[i].rank = next++;
    }
    flp_map_free(&owners);
    return status;
}
