/* Handing the process's shared memory to the collector that started it. */
#ifndef FLP_RECORD_HELLO_H
#define FLP_RECORD_HELLO_H

#include "record/shared.h"

#include <stdbool.h>

/* Sends `memory_fd`, or `error` if that is -1, without waiting for an answer: the kernel holds the
 * memory from then on, even if this process dies first. Safe in a forked child.
 * False if there is no collector. */
bool flp_say_hello(const struct sockaddr_un *address, socklen_t length, int memory_fd, int error);

#endif
