#include "cli/cli.h"

const struct cli_command cli_resources = { .name = "resources", .purpose = "" };
