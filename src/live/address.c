#include "live/address.h"

#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_HOST "127.0.0.1"

static bool is_port(const char *text)
{
    const size_t digits = strspn(text, "0123456789");
    return digits > 0 && !text[digits] && strtoul(text, NULL, 10) <= UINT16_MAX;
}

/* Returns the port, or NULL. */
static const char *split(const char *address, char host[NI_MAXHOST])
{
    const char *colon = strrchr(address, ':');
    const char *port = colon ? colon + 1 : address;
    size_t length = colon ? (size_t)(colon - address) : 0;
    const bool has_brackets = length > 2 && address[0] == '[' && address[length - 1] == ']';
    length -= has_brackets ? 2 : 0;
    if (!is_port(port) || length >= NI_MAXHOST || (!has_brackets && memchr(address, ':', length)))
        return NULL;
    if (length)
        snprintf(host, NI_MAXHOST, "%.*s", (int)length, address + has_brackets);
    return port;
}

/* Returns -1 with errno set if it fails. */
static int open_socket(const struct addrinfo *at)
{
    const int fd = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), on = 1;
    /* A restart need not wait for the last run's connections to time out. */
    if (fd < 0 || (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
                   bind(fd, at->ai_addr, at->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0))
        return fd;
    const int error = errno;
    close(fd);
    errno = error;
    return -1;
}

static void describe(struct flp_listening *out)
{
    struct sockaddr_storage bound = { 0 };
    socklen_t size = sizeof bound;
    char host[96] = "?", port[8] = "?";
    if (getsockname(out->fd, (struct sockaddr *)&bound, &size) == 0)
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    const bool is_v6 = bound.ss_family == AF_INET6;
    snprintf(out->url, sizeof out->url, "http://%s%s%s:%s/", is_v6 ? "[" : "", host,
             is_v6 ? "]" : "", port);
    out->is_private = strcmp(host, "::1") == 0 || strncmp(host, "127.", 4) == 0;
}

enum flp_status flp_listen_at(struct flp_listening *out, const char *address, struct flp_error *err)
{
    char host[NI_MAXHOST] = DEFAULT_HOST;
    const char *port = split(address, host);
    if (!port)
        return flp_fail(err, FLP_ERR_ARGUMENT,
                        "cannot listen on `%.256s`: give PORT, HOST:PORT or [IPV6]:PORT", address);
    const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
    struct addrinfo *found;
    const int fault = getaddrinfo(host, port, &hints, &found);
    if (fault)
        return flp_fail(err, FLP_ERR_ARGUMENT, "cannot listen on `%.256s`: %s", address,
                        gai_strerror(fault));
    /* A port in use is no reason to take the host's next address: clients would try this first. */
    int error = 0;
    out->fd = -1;
    for (const struct addrinfo *at = found; at && out->fd < 0 && error != EADDRINUSE;
         at = at->ai_next) {
        out->fd = open_socket(at);
        error = errno;
    }
    freeaddrinfo(found);
    if (out->fd < 0)
        return flp_fail(err, FLP_ERR_SYSTEM, "cannot listen on `%.256s`: %s%s", address,
                        strerror(error),
                        error == EADDRINUSE ? "; choose another port, or 0 for any free one" : "");
    describe(out);
    return FLP_OK;
}
