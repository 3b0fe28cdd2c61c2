#include "record/hello.h"

#include <unistd.h>

/* Anyone can take an abstract name once its collector has gone. */
static bool peer_is_trusted(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == 0 || peer.uid == geteuid());
}

static bool send_hello(int connection, int memory_fd, int error)
{
    struct flp_hello hello = { FLP_SHARED_MAGIC, FLP_SHARED_VERSION, error };
    struct iovec body = { &hello, sizeof hello };
    struct msghdr message = { .msg_iov = &body, .msg_iovlen = 1 };
    alignas(struct cmsghdr) char rights[CMSG_SPACE(sizeof memory_fd)] = { 0 };
    if (memory_fd >= 0) {
        message.msg_control = rights;
        message.msg_controllen = sizeof rights;
        struct cmsghdr *header = CMSG_FIRSTHDR(&message);
        header->cmsg_level = SOL_SOCKET;
        header->cmsg_type = SCM_RIGHTS;
        header->cmsg_len = CMSG_LEN(sizeof memory_fd);
        memcpy(CMSG_DATA(header), &memory_fd, sizeof memory_fd);
    }
    return sendmsg(connection, &message, MSG_NOSIGNAL) == (ssize_t)sizeof hello;
}

bool flp_say_hello(const struct sockaddr_un *address, socklen_t length, int memory_fd, int error)
{
    const int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (connection < 0)
        return false;
    const bool sent = connect(connection, (const struct sockaddr *)address, length) == 0 &&
                      peer_is_trusted(connection) && send_hello(connection, memory_fd, error);
    close(connection);
    return sent;
}
