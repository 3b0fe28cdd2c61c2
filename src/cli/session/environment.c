#include "cli/session/environment.h"

#include "record/shared.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define TRACER "flowprof"
#define PLUGIN "flowprof/gstreamer-1.0/libgstflowprof.so"
#define LIBRARY "libflowprof.so.0"
#define ENV_LIBRARY "FLOWPROF_LIBRARY"

enum flp_status cli_export_collector(const char *socket_name, uint64_t pool_bytes,
                                     struct flp_error *err)
{
    char pool[24];
    snprintf(pool, sizeof pool, "%llu", (unsigned long long)pool_bytes);
    if (setenv(FLP_ENV_COLLECTOR, socket_name, 1) != 0 ||
        (pool_bytes && setenv(FLP_ENV_POOL, pool, 1) != 0))
        return flp_fail_memory(err);
    return FLP_OK;
}

/* An entry of GST_TRACERS may carry its parameters in brackets. */
static bool lists(const char *list, char separator, const char *entry)
{
    const size_t length = strlen(entry);
    for (const char *at = list; (at = strstr(at, entry)); at++)
        if ((at == list || at[-1] == separator) &&
            (at[length] == '\0' || at[length] == separator || at[length] == '('))
            return true;
    return false;
}

static bool add_to_list(const char *variable, char separator, const char *entry)
{
    const char *list = getenv(variable);
    if (!list || !*list)
        return setenv(variable, entry, 1) == 0;
    if (lists(list, separator, entry))
        return true;
    char *longer;
    if (asprintf(&longer, "%s%c%s", list, separator, entry) < 0)
        return false;
    const bool done = setenv(variable, longer, 1) == 0;
    free(longer);
    return done;
}

/* Our libraries lie at a fixed place relative to this program, installed or in the build tree. */
static bool find_in_libraries(const char *name, char found[PATH_MAX])
{
    static const char *const places[] = { FLP_LIBRARIES_INSTALLED, FLP_LIBRARIES_BUILT };
    char program[PATH_MAX], path[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return false;
    const char *home = dirname(program);
    for (size_t i = 0; i < FLP_COUNT(places); i++) {
        snprintf(path, sizeof path, "%s/%s/%s", home, places[i], name);
        if (realpath(path, found))
            return true;
    }
    return false;
}

enum flp_status cli_export_library(struct flp_error *err)
{
    char library[PATH_MAX];
    if (find_in_libraries(LIBRARY, library) && setenv(ENV_LIBRARY, library, 0) != 0)
        return flp_fail_memory(err);
    return FLP_OK;
}

enum flp_status cli_export_tracer(bool *found, struct flp_error *err)
{
    char plugin[PATH_MAX];
    *found = find_in_libraries(PLUGIN, plugin);
    /* GStreamer ignores the plain variable when the one with its version is set. */
    const char *path = getenv("GST_PLUGIN_PATH_1_0") ? "GST_PLUGIN_PATH_1_0" : "GST_PLUGIN_PATH";
    if (*found &&
        !(add_to_list(path, ':', dirname(plugin)) && add_to_list("GST_TRACERS", ';', TRACER)))
        return flp_fail_memory(err);
    return FLP_OK;
}
