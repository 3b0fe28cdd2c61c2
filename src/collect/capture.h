/* A collector with its outputs: a file, other consumers, or both. */
#ifndef FLP_COLLECT_CAPTURE_H
#define FLP_COLLECT_CAPTURE_H

#include "collect/listener.h"
#include "collect/sampler.h"
#include "formats/native/writer.h"

#define FLP_DEFAULT_FLUSH_NS (500 * FLP_MS)

struct flp_capture {
    struct flp_consumer fan; /* hands everything to each of the outputs */
    FLP_ARRAY(struct flp_consumer *) outputs;
    struct flp_clock clock;
    struct flp_catalog catalog;
    struct flp_collector *collector;
    struct flp_sampler sampler;
    struct flp_native_writer *writer;
    int64_t start;
    char *path;
    int fd;
    bool created;    /* the file was not there before */
    bool joins_late; /* the processes may be in the middle of their work */
};

/* Makes sure that `path` can be written, but leaves what it holds until flp_capture_start().
 * With NULL there is no file. Close the capture even after a failure. */
enum flp_status flp_capture_open(struct flp_capture *capture, const char *path,
                                 struct flp_error *err);

/* Before the start. The consumer's first call is a watermark, at the time of the start. */
enum flp_status flp_capture_add(struct flp_capture *capture, struct flp_consumer *consumer,
                                struct flp_error *err);

/* What is recorded: a command that was launched, or else a process. */
struct flp_subject {
    const char *const *argv; /* ends with NULL */
    pid_t pid;
    bool no_context;
};

/* Before the start. It replaces no metadata that is already there. */
enum flp_status flp_capture_describe(struct flp_capture *capture, const struct flp_subject *subject,
                                     struct flp_error *err);

enum flp_status flp_capture_start(struct flp_capture *capture, int64_t flush_ns,
                                  struct flp_error *err);

/* One round. `listener` may be NULL. */
enum flp_status flp_capture_poll(struct flp_capture *capture, struct flp_listener *listener,
                                 struct flp_error *err);

/* The last round, and the end of the file. */
enum flp_status flp_capture_finish(struct flp_capture *capture, struct flp_listener *listener,
                                   struct flp_error *err);

/* Switches recording off everywhere, and closes the file. The catalog stays. */
void flp_capture_release(struct flp_capture *capture);

/* The same, and frees the rest. A file made for a capture that never started is removed. */
void flp_capture_close(struct flp_capture *capture);

#endif
