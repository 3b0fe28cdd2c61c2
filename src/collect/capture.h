/* A collector that writes a file: what `flowprof record` and flp_collect_start() have in common. */
#ifndef FLP_COLLECT_CAPTURE_H
#define FLP_COLLECT_CAPTURE_H

#include "collect/listener.h"
#include "collect/sampler.h"
#include "formats/native/writer.h"

#define FLP_DEFAULT_FLUSH_NS (500 * FLP_MS)

struct flp_capture {
    struct flp_clock clock;
    struct flp_catalog catalog;
    struct flp_collector *collector;
    struct flp_sampler sampler;
    struct flp_native_writer *writer;
    char *path;
    int fd;
    bool created; /* the file was not there before */
};

/* Makes sure that `path` can be written, but leaves what it holds until flp_capture_start().
 * Close the capture even after a failure. */
enum flp_status flp_capture_open(struct flp_capture *capture, const char *path,
                                 struct flp_error *err);

enum flp_status flp_capture_start(struct flp_capture *capture, int64_t flush_ns,
                                  struct flp_error *err);

/* One round. `listener` may be NULL. */
enum flp_status flp_capture_poll(struct flp_capture *capture, struct flp_listener *listener,
                                 struct flp_error *err);

/* The last round, and the end of the file. */
enum flp_status flp_capture_finish(struct flp_capture *capture, struct flp_listener *listener,
                                   struct flp_error *err);

/* Switches recording off everywhere. A file made for a capture that never started is removed. */
void flp_capture_close(struct flp_capture *capture);

#endif
