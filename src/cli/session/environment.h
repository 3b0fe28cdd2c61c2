/* The variables through which a command that flowprof starts finds the collector and the tracer. */
#ifndef FLP_CLI_SESSION_ENVIRONMENT_H
#define FLP_CLI_SESSION_ENVIRONMENT_H

#include "base/error.h"

#include <stdbool.h>

/* `pool_bytes` is 0 for the default. */
enum flp_status cli_export_collector(const char *socket_name, uint64_t pool_bytes,
                                     struct flp_error *err);

/* Tells bindings, such as the Python module, where libflowprof is, unless the user has. */
enum flp_status cli_export_library(struct flp_error *err);

/* Adds the GStreamer tracer to the user's own settings, if it was built; sets whether it was. */
enum flp_status cli_export_tracer(bool *found, struct flp_error *err);

#endif
