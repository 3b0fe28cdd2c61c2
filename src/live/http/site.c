#include "live/http/site.h"

#include "base/text_stream.h"

#include <stdlib.h>

#define PLAIN "text/plain; charset=utf-8"
#define JSON "application/json"
#define PROMETHEUS "text/plain; version=0.0.4; charset=utf-8"

/* Figures this old are no longer the present ones: the collector has stopped or hangs. */
#define STALE_NS (10 * FLP_SECOND)

static bool write_index(FILE *out, const struct flp_page_input *input)
{
    (void)input;
    fputs("flowprof " FLOWPROF_VERSION "\n\n"
          "/api/v1/metrics       the present figures, as JSON\n"
          "/api/v1/model/status  models and their streams; ?model=, &version=, ?stream=, "
          "?source_id=\n"
          "/metrics              counters and histograms for Prometheus\n"
          "/healthz              200 while the figures are fresh\n",
          out);
    return true;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    const char *value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
    return value ? value : "";
}

/* Some libraries for JSON accept plain text too. */
static bool wants_text(struct MHD_Connection *connection)
{
    const char *accepted = header(connection, MHD_HTTP_HEADER_ACCEPT);
    return strstr(accepted, "text/plain") && !strstr(accepted, JSON);
}

static bool is_browser(struct MHD_Connection *connection)
{
    return strstr(header(connection, MHD_HTTP_HEADER_ACCEPT), "text/html");
}

static const struct page {
    const char *path, *type;
    bool (*write)(FILE *out, const struct flp_page_input *input);
    bool (*applies)(struct MHD_Connection *connection); /* NULL if it always does */
} pages[] = {
    { "/", "text/html; charset=utf-8", flp_write_dashboard, is_browser },
    { "/", PLAIN, write_index, NULL },
    { "/metrics", PROMETHEUS, flp_write_prometheus, NULL },
    { "/api/v1/metrics", PROMETHEUS, flp_write_deepstream_gauges, wants_text },
    { "/api/v1/metrics", JSON, flp_write_metrics, NULL },
    { "/api/v1/model/status", JSON, flp_write_model_status, NULL },
};
_Static_assert(FLP_COUNT(pages) == FLP_SITE_PAGES, "the site keeps each page");

static const struct page *find_page(struct MHD_Connection *connection, const char *path)
{
    for (const struct page *page = pages; page < pages + FLP_COUNT(pages); page++)
        if (strcmp(page->path, path) == 0 && (!page->applies || page->applies(connection)))
            return page;
    return NULL;
}

/* Accepts NULL, and returns it for want of memory. */
static struct MHD_Response *with_headers(struct MHD_Response *response, const char *type)
{
    const char *const headers[][2] = { { MHD_HTTP_HEADER_CONTENT_TYPE, type },
                                       { MHD_HTTP_HEADER_CACHE_CONTROL, "no-store" },
                                       { MHD_HTTP_HEADER_ALLOW, "GET, HEAD" },
                                       { "X-Content-Type-Options", "nosniff" } };
    for (size_t i = 0; response && i < FLP_COUNT(headers); i++) {
        if (MHD_add_response_header(response, headers[i][0], headers[i][1]) == MHD_NO) {
            MHD_destroy_response(response);
            return NULL;
        }
    }
    return response;
}

/* NULL for want of memory. */
static struct MHD_Response *write_page(const struct page *page, const struct flp_page_input *input)
{
    struct flp_text_stream stream;
    FILE *out = flp_text_stream_open(&stream);
    if (!out)
        return NULL;
    const bool is_whole = page->write(out, input);
    char *body = flp_text_stream_close(&stream);
    struct MHD_Response *response = NULL;
    if (body && is_whole)
        response = MHD_create_response_from_buffer(strlen(body), body, MHD_RESPMEM_MUST_FREE);
    if (!response)
        free(body);
    return with_headers(response, page->type);
}

/* Without a response the connection is closed. */
static enum MHD_Result send_once(struct MHD_Connection *connection, unsigned code,
                                 struct MHD_Response *response)
{
    if (!response)
        return MHD_NO;
    const enum MHD_Result result = MHD_queue_response(connection, code, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result say(struct MHD_Connection *connection, unsigned code, const char *text)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_PERSISTENT);
    return send_once(connection, code, with_headers(response, PLAIN));
}

static const char *argument(struct MHD_Connection *connection, const char *name)
{
    const char *value = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, name);
    return value && *value ? value : NULL;
}

static enum MHD_Result send_page(struct flp_site *site, struct MHD_Connection *connection,
                                 const struct page *page)
{
    const struct flp_page_input input = {
        .snapshot = site->snapshot,
        .host = &site->host,
        .filter = { argument(connection, "model"), argument(connection, "version"),
                    argument(connection, "stream"), argument(connection, "source_id") },
    };
    const bool has_filter = input.filter.model || input.filter.stream || input.filter.source_id;
    if (has_filter && page->write == flp_write_model_status)
        return send_once(connection, MHD_HTTP_OK, write_page(page, &input));
    struct MHD_Response **written = &site->written[page - pages];
    if (!*written)
        *written = write_page(page, &input);
    return *written ? MHD_queue_response(connection, MHD_HTTP_OK, *written) : MHD_NO;
}

enum MHD_Result flp_site_answer(struct flp_site *site, struct MHD_Connection *connection,
                                const char *method, const char *path)
{
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
        return say(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "flowprof only answers GET\n");
    const struct page *page = find_page(connection, path);
    if (!page && strcmp(path, "/healthz") != 0)
        return say(connection, MHD_HTTP_NOT_FOUND, "no such page; / lists them\n");
    const int64_t made = site->snapshot->time ? site->snapshot->time : site->opened;
    if (flp_clock_ns(CLOCK_MONOTONIC) - made > STALE_NS)
        return say(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
                   "the collector gives no new figures\n");
    return page ? send_page(site, connection, page) : say(connection, MHD_HTTP_OK, "ok\n");
}

void flp_site_show(struct flp_site *site, const struct flp_snapshot *snapshot)
{
    for (size_t i = 0; i < FLP_SITE_PAGES; i++) {
        if (site->written[i])
            MHD_destroy_response(site->written[i]);
        site->written[i] = NULL;
    }
    site->opened = site->snapshot ? site->opened : flp_clock_ns(CLOCK_MONOTONIC);
    flp_snapshot_release(site->snapshot);
    site->snapshot = snapshot;
    if (snapshot)
        flp_host_read(&site->host);
}
