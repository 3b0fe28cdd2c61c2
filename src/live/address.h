/* The socket that an address on the command line stands for. */
#ifndef FLP_LIVE_ADDRESS_H
#define FLP_LIVE_ADDRESS_H

#include "base/error.h"

#include <stdbool.h>

struct flp_listening {
    int fd;
    char url[128];   /* with the port that the system chose, if it was asked to */
    bool is_private; /* only this machine can reach it */
};

/* `address` is PORT, :PORT, HOST:PORT or [IPV6]:PORT. Without a host it is 127.0.0.1. */
enum flp_status flp_listen_at(struct flp_listening *out, const char *address,
                              struct flp_error *err);

#endif
