/* Serves snapshots over HTTP, from a thread of its own. */
#ifndef FLP_LIVE_SERVER_H
#define FLP_LIVE_SERVER_H

#include "analysis/live/snapshot.h"
#include "live/address.h"

struct flp_server;

/* `address` is as for flp_listen_at(). The thread takes no signals. In a build without
 * libmicrohttpd it fails with FLP_ERR_UNSUPPORTED. */
enum flp_status flp_server_start(struct flp_server **out, const char *address,
                                 const struct flp_snapshot *first, struct flp_error *err);

const struct flp_listening *flp_server_address(const struct flp_server *server);

/* Holds the snapshot for the requests to come. It takes no lock, so no client can delay it. */
void flp_server_publish(struct flp_server *server, const struct flp_snapshot *snapshot);

/* Accepts NULL. */
void flp_server_stop(struct flp_server *server);

#endif
