#include "live/server.h"

#include "base/thread.h"
#include "live/http/site.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define MAX_CLIENTS 64
#define REQUEST_BYTES ((size_t)32 << 10)
/* For a whole request and its answer. The library's own limit is on silence, which a client that
 * trickles bytes never reaches. */
#define EXCHANGE_NS (10 * FLP_SECOND)
#define LONGEST_SLEEP_MS 1000

struct client {
    int fd;
    int64_t deadline; /* 0 in a free slot; INT64_MAX once it has been cut off */
};

struct flp_server {
    struct flp_listening address;
    struct MHD_Daemon *daemon;
    pthread_t thread;
    int bell; /* an eventfd, rung for the mailbox and to stop */
    _Atomic(const struct flp_snapshot *) mailbox;
    atomic_bool stopping;

    /* The thread's own. */
    struct flp_site site;
    struct client clients[MAX_CLIENTS];
    bool has_closed_one; /* a library that was full listens again only when it next runs */
};

static void renew(struct client *client)
{
    client->deadline = flp_clock_ns(CLOCK_MONOTONIC) + EXCHANGE_NS;
}

/* The library then finds the socket closed, and frees the connection. */
static void cut_off(struct client *client)
{
    shutdown(client->fd, SHUT_RDWR);
    client->deadline = INT64_MAX;
}

static struct client *longest_waiting(struct flp_server *server)
{
    struct client *first = server->clients;
    for (struct client *client = first; client < server->clients + MAX_CLIENTS; client++)
        first = client->deadline < first->deadline ? client : first;
    return first;
}

/* A slot is kept free, so that slow clients cannot shut out a scrape. */
static struct client *admit(struct flp_server *server, int fd)
{
    struct client *client = longest_waiting(server);
    if (client->deadline)
        return NULL;
    client->fd = fd;
    renew(client);
    struct client *next = longest_waiting(server);
    if (next->deadline && next != client)
        cut_off(next);
    return client;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **client,
                          enum MHD_ConnectionNotificationCode code)
{
    struct flp_server *server = context;
    server->has_closed_one |= code == MHD_CONNECTION_NOTIFY_CLOSED;
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *client = admit(
            server,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else if (*client)
        *(struct client *)*client = (struct client){ 0 };
}

static void on_answered(void *context, struct MHD_Connection *connection, void **request,
                        enum MHD_RequestTerminationCode code)
{
    (void)context, (void)request;
    struct client *client =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (client && code == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        renew(client);
}

/* The first call comes with the headers. An answer then would close the connection, which is right
 * only for a request that may bring a body. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *body, size_t *body_size, void **request)
{
    (void)version, (void)body;
    struct flp_server *server = context;
    const bool is_first_call = !*request;
    *request = server;
    if ((is_first_call && strcmp(method, MHD_HTTP_METHOD_GET) == 0) || *body_size) {
        *body_size = 0;
        return MHD_YES;
    }
    return flp_site_answer(&server->site, connection, method, path);
}

static void wait_for_work(struct flp_server *server)
{
    MHD_UNSIGNED_LONG_LONG ms = LONGEST_SLEEP_MS;
    MHD_get_timeout(server->daemon, &ms);
    struct pollfd fds[] = {
        { .fd = server->bell, .events = POLLIN },
        { .fd = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
          .events = POLLIN },
    };
    eventfd_t rings;
    if (poll(fds, FLP_COUNT(fds), (int)FLP_MIN(ms, LONGEST_SLEEP_MS)) > 0 && fds[0].revents)
        eventfd_read(server->bell, &rings);
}

static void *serve(void *context)
{
    struct flp_server *server = context;
    while (!atomic_load(&server->stopping)) {
        if (!server->has_closed_one)
            wait_for_work(server);
        server->has_closed_one = false;
        const struct flp_snapshot *news = atomic_exchange(&server->mailbox, NULL);
        if (news)
            flp_site_show(&server->site, news);
        MHD_run(server->daemon);
        const int64_t now = flp_clock_ns(CLOCK_MONOTONIC);
        for (struct client *client = server->clients; client < server->clients + MAX_CLIENTS;
             client++)
            if (client->deadline && client->deadline < now)
                cut_off(client);
    }
    return NULL;
}

static void free_server(struct flp_server *server)
{
    if (server->daemon)
        MHD_stop_daemon(server->daemon); /* which closes the socket */
    if (server->bell >= 0)
        close(server->bell);
    flp_site_show(&server->site, NULL);
    flp_snapshot_release(atomic_load(&server->mailbox));
    free(server);
}

static enum flp_status open_server(struct flp_server *server, const char *address,
                                   struct flp_error *err)
{
    server->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (server->bell < 0)
        return flp_fail_errno(err, "cannot start the HTTP server");
    const enum flp_status status = flp_listen_at(&server->address, address, err);
    if (status != FLP_OK)
        return status;
    /* clang-format off */
    server->daemon = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, on_request, server,
        MHD_OPTION_LISTEN_SOCKET, server->address.fd,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CLIENTS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, REQUEST_BYTES,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_NOTIFY_COMPLETED, on_answered, server,
        MHD_OPTION_END);
    /* clang-format on */
    if (!server->daemon)
        return flp_fail_errno(err, "cannot start the HTTP server");
    errno = flp_thread_start(&server->thread, serve, server);
    return errno ? flp_fail_errno(err, "cannot start the HTTP server") : FLP_OK;
}

enum flp_status flp_server_start(struct flp_server **out, const char *address,
                                 const struct flp_snapshot *first, struct flp_error *err)
{
    *out = NULL;
    struct flp_server *server = calloc(1, sizeof *server);
    if (!server)
        return flp_fail_memory(err);
    flp_site_show(&server->site, flp_snapshot_hold(first));
    const enum flp_status status = open_server(server, address, err);
    if (status == FLP_OK)
        *out = server;
    else
        free_server(server);
    return status;
}

const struct flp_listening *flp_server_address(const struct flp_server *server)
{
    return &server->address;
}

void flp_server_publish(struct flp_server *server, const struct flp_snapshot *snapshot)
{
    flp_snapshot_release(atomic_exchange(&server->mailbox, flp_snapshot_hold(snapshot)));
    eventfd_write(server->bell, 1);
}

void flp_server_stop(struct flp_server *server)
{
    if (!server)
        return;
    atomic_store(&server->stopping, true);
    eventfd_write(server->bell, 1);
    pthread_join(server->thread, NULL);
    free_server(server);
}
