#include "collect/listener.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_SILENT_CALLERS 256

enum flp_status flp_listener_open(struct flp_listener *listener, enum flp_switch_state source,
                                  struct flp_error *err)
{
    *listener = (struct flp_listener){ 0 };
    snprintf(listener->name, sizeof listener->name, "%sflowprof.%d.%" PRIx64,
             source == FLP_SWITCH_COUNTER ? FLP_COUNTER_PREFIX : "", getpid(),
             (uint64_t)flp_clock_ns(CLOCK_REALTIME));
    struct sockaddr_un address;
    const socklen_t length = flp_collector_address(&address, listener->name);
    listener->fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener->fd < 0 || bind(listener->fd, (struct sockaddr *)&address, length) != 0 ||
        listen(listener->fd, SOMAXCONN) != 0)
        return flp_fail_errno(err, "cannot open the collector's socket");
    return FLP_OK;
}

/* Sets `*memory_fd` to the descriptor that came along, or -1. */
static ssize_t receive_hello(int caller, struct flp_hello *hello, int *memory_fd)
{
    /* With room for exactly one descriptor, the kernel closes any others. */
    alignas(struct cmsghdr) char rights[CMSG_SPACE(sizeof *memory_fd)];
    struct iovec body = { hello, sizeof *hello };
    struct msghdr message = { .msg_iov = &body,
                              .msg_iovlen = 1,
                              .msg_control = rights,
                              .msg_controllen = CMSG_LEN(sizeof *memory_fd) };
    const ssize_t size = recvmsg(caller, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    const struct cmsghdr *header = size >= 0 ? CMSG_FIRSTHDR(&message) : NULL;
    *memory_fd = -1;
    if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS &&
        header->cmsg_len == CMSG_LEN(sizeof *memory_fd))
        memcpy(memory_fd, CMSG_DATA(header), sizeof *memory_fd);
    return size;
}

static enum flp_status welcome(struct flp_collector *collector, const struct flp_hello *hello,
                               int memory_fd, pid_t pid, struct flp_error *err)
{
    if (memory_fd >= 0)
        return flp_collector_add(collector, memory_fd, pid, err);
    errno = hello->error ? hello->error : EMFILE;
    if (errno == EFBIG)
        return flp_fail(err, FLP_ERR_LIMIT,
                        "process %d could not get shared memory: its limit on file size "
                        "(ulimit -f) is too low; raise it or pass a smaller --pool",
                        pid);
    return flp_fail_errno(err, "process %d could not get shared memory", pid);
}

static bool may_record(int caller, struct ucred *peer)
{
    socklen_t size = sizeof *peer;
    return getsockopt(caller, SOL_SOCKET, SO_PEERCRED, peer, &size) == 0 &&
           (geteuid() == 0 || peer->uid == geteuid());
}

static struct flp_error *room_for_refusal(struct flp_listener *listener)
{
    return listener->refused ? NULL : &listener->first_refusal;
}

/* False while the caller has still to speak. */
static bool hear(struct flp_listener *listener, int caller, struct flp_collector *collector)
{
    struct ucred peer;
    if (!may_record(caller, &peer))
        return true;
    struct flp_hello hello;
    int memory_fd;
    const ssize_t size = receive_hello(caller, &hello, &memory_fd);
    if (size < 0 && errno == EAGAIN)
        return false;
    if (size == (ssize_t)sizeof hello && hello.magic == FLP_SHARED_MAGIC) {
        struct flp_error *err = room_for_refusal(listener);
        listener->refused += welcome(collector, &hello, memory_fd, peer.pid, err) != FLP_OK;
    }
    if (memory_fd >= 0)
        close(memory_fd);
    return true;
}

static void hear_or_keep(struct flp_listener *listener, int caller, struct flp_collector *collector)
{
    int *kept = NULL;
    if (!hear(listener, caller, collector) && listener->callers.count < MAX_SILENT_CALLERS) {
        kept = flp_array_push(&listener->callers);
        if (!kept) {
            flp_error_set(room_for_refusal(listener), "out of memory for another process");
            listener->refused++;
        }
    }
    if (kept)
        *kept = caller;
    else
        close(caller);
}

void flp_listener_admit(struct flp_listener *listener, struct flp_collector *collector)
{
    const size_t waiting = listener->callers.count;
    listener->callers.count = 0;
    for (size_t i = 0; i < waiting; i++)
        hear_or_keep(listener, listener->callers.at[i], collector);
    for (int i = 0, caller; i < SOMAXCONN; i++) {
        caller = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC);
        if (caller < 0)
            break;
        hear_or_keep(listener, caller, collector);
    }
}

void flp_listener_close(struct flp_listener *listener, struct flp_collector *collector)
{
    if (listener->fd < 0)
        return;
    shutdown(listener->fd, SHUT_RDWR);
    flp_listener_admit(listener, collector);
    for (size_t i = 0; i < listener->callers.count; i++)
        close(listener->callers.at[i]);
    free(listener->callers.at);
    close(listener->fd);
    listener->fd = -1;
}
