/* Graphviz, which lays out the graph of a report. */
#ifndef FLP_CLI_COMMON_GRAPHVIZ_H
#define FLP_CLI_COMMON_GRAPHVIZ_H

#include "base/error.h"

/* An flp_graphviz that runs the `dot` on PATH, for a limited time. */
enum flp_status cli_graphviz(const char *graphs, char **plain, struct flp_error *err);

#endif
