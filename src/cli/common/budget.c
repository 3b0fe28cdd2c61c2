#include "cli/common/budget.h"

#include <ctype.h>
#include <limits.h>
#include <malloc.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define UNLIMITED UINT64_MAX
#define SPARE_FILES 16
#define CGROUPS "/sys/fs/cgroup"

struct cli_budget cli_budget;

void cli_budget_keep_freed_memory(void)
{
#ifdef M_TRIM_THRESHOLD
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    mallopt(M_MMAP_THRESHOLD, 4 << 20); /* which the above stops from adapting */
#endif
}

size_t cli_budget_threads(void)
{
    cpu_set_t cores;
    if (cli_budget.threads)
        return cli_budget.threads;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

size_t cli_budget_threads_with_files(size_t each)
{
    const size_t threads = cli_budget_threads();
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return threads;
    const rlim_t room = files.rlim_cur - FLP_MIN(files.rlim_cur, SPARE_FILES);
    return FLP_MIN(threads, FLP_MAX(room / each, 1));
}

/* The rest of the first line that has `key` in it. */
static bool read_field(const char *path, const char *key, char value[PATH_MAX])
{
    FILE *file = fopen(path, "re");
    char line[PATH_MAX];
    const char *found = NULL;
    while (file && !found && fgets(line, sizeof line, file))
        found = strstr(line, key);
    if (file)
        fclose(file);
    if (found) {
        found += strlen(key) + strspn(found + strlen(key), " \t");
        snprintf(value, PATH_MAX, "%.*s", (int)strcspn(found, "\n"), found);
    }
    return found != NULL;
}

static uint64_t read_number(const char *path, const char *key, uint64_t otherwise)
{
    char value[PATH_MAX];
    if (!read_field(path, key, value) || !isdigit((unsigned char)*value))
        return otherwise;
    return flp_multiply_saturating(strtoull(value, NULL, 10), strstr(value, "kB") ? 1024 : 1);
}

uint64_t cli_memory_in_use(void)
{
    return read_number("/proc/self/status", "VmRSS:", 0);
}

struct hierarchy {
    const char *line_key, *root;
    const char *limit_file,
        *held_key; /* held: what the kernel cannot take back, as it can caches */
};

static uint64_t room_in(const struct hierarchy *hierarchy, const char *group)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s%s/%s", hierarchy->root, group, hierarchy->limit_file);
    const uint64_t limit = read_number(path, "", UNLIMITED);
    snprintf(path, sizeof path, "%s%s/memory.stat", hierarchy->root, group);
    return limit == UNLIMITED ? limit
                              : limit - FLP_MIN(limit, read_number(path, hierarchy->held_key, 0));
}

/* The group and each above it may have a limit. */
static uint64_t room_under(const struct hierarchy *hierarchy)
{
    char group[PATH_MAX];
    if (!read_field("/proc/self/cgroup", hierarchy->line_key, group))
        return UNLIMITED;
    uint64_t room = room_in(hierarchy, group);
    for (char *slash; (slash = strrchr(group, '/'));) {
        *slash = '\0';
        const uint64_t above = room_in(hierarchy, group);
        room = FLP_MIN(room, above);
    }
    return room;
}

uint64_t cli_budget_memory(void)
{
    static const struct hierarchy hierarchies[] = {
        { "0::", CGROUPS, "memory.max", "anon " },
        { ":memory:", CGROUPS "/memory", "memory.limit_in_bytes", "total_rss " },
    };
    if (cli_budget.memory)
        return cli_budget.memory;
    uint64_t room = flp_add_saturating(read_number("/proc/meminfo", "MemAvailable:", UNLIMITED),
                                       read_number("/proc/meminfo", "SwapFree:", 0));
    for (size_t i = 0; i < FLP_COUNT(hierarchies); i++) {
        const uint64_t within = room_under(&hierarchies[i]);
        room = FLP_MIN(room, within);
    }
    /* The rest is for what it takes between two looks. */
    return flp_add_saturating(room, cli_memory_in_use()) / 10 * 9;
}
