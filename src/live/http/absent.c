/* Stands in for the rest of this folder in a build without libmicrohttpd. */
#include "live/server.h"

enum flp_status flp_server_start(struct flp_server **out, const char *address,
                                 const struct flp_snapshot *first, struct flp_error *err)
{
    (void)address, (void)first;
    *out = NULL;
    return flp_fail(err, FLP_ERR_UNSUPPORTED,
                    "this flowprof cannot serve HTTP; install libmicrohttpd-dev and build again");
}

const struct flp_listening *flp_server_address(const struct flp_server *server)
{
    (void)server;
    return NULL;
}

void flp_server_publish(struct flp_server *server, const struct flp_snapshot *snapshot)
{
    (void)server, (void)snapshot;
}

void flp_server_stop(struct flp_server *server)
{
    (void)server;
}
