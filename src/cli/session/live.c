#include "cli/session/live.h"

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    return flp_consume(flp_live_consumer(((struct cli_live *)self)->figures), events, count, err);
}

static enum flp_status on_news(struct flp_meter_sink *self, const struct flp_meter_news *news,
                               struct flp_error *err)
{
    struct cli_live *live = FLP_CONTAINER(self, struct cli_live, sink);
    live->session->needs_no_events = true;
    return flp_live_take_news(live->figures, news, err);
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    struct cli_live *live = (struct cli_live *)self;
    if (!flp_live_is_due(live->figures, time))
        return flp_consume_watermark(flp_live_consumer(live->figures), time, err);
    struct flp_capture *capture = &live->session->capture;
    const struct flp_gpu_sample *sample = &capture->sampler.gpus.latest;
    flp_live_set_gpus(live->figures, sample->gpus, sample->count);
    enum flp_status status = flp_collector_read_meters(capture->collector, &live->sink, err);
    if (status == FLP_OK)
        status = flp_consume_watermark(flp_live_consumer(live->figures), time, err);
    if (live->server)
        flp_server_publish(live->server, flp_live_snapshot(live->figures));
    return status;
}

int cli_live_open(struct cli_live *live, struct cli_session *session)
{
    live->consumer = (struct flp_consumer){ .events = on_events, .watermark = on_watermark };
    live->sink.take = on_news;
    live->session = session;
    struct flp_error err;
    enum flp_status status =
        flp_live_new(&live->figures, &session->capture.catalog, &live->opts, &err);
    if (status == FLP_OK)
        status = flp_capture_add(&session->capture, &live->consumer, &err);
    if (status == FLP_OK && live->address)
        status =
            flp_server_start(&live->server, live->address, flp_live_snapshot(live->figures), &err);
    if (status != FLP_OK)
        return cli_fail("%s", err.message);
    const struct flp_listening *address = live->server ? flp_server_address(live->server) : NULL;
    if (address)
        cli_warn("serving on %s%s", address->url,
                 address->is_private ? "" : " to anyone who can reach it, with no password");
    return CLI_GO_ON;
}

void cli_live_close(struct cli_live *live)
{
    flp_server_stop(live->server);
    flp_live_free(live->figures);
    live->server = NULL;
    live->figures = NULL;
}
