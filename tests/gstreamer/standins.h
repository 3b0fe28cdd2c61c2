/* Elements that behave as NVIDIA documents DeepStream's: standinmux, standininfer, standindemux.
 * And standincamera, a bin of the class of rtspsrc. */
#ifndef FLP_TESTS_GSTREAMER_STANDINS_H
#define FLP_TESTS_GSTREAMER_STANDINS_H

#include <gst/gst.h>

GType standin_mux_get_type(void);
GType standin_infer_get_type(void);
GType standin_demux_get_type(void);
GType standin_camera_get_type(void);

struct standin_frame {
    guint pad;
    GstBuffer *buffer;
};

/* A buffer with batch metadata that owns the frames. It lists each once for every surface, as
 * behind a dewarper, and claims `miscount` more than it lists. */
GstBuffer *standin_batch_new(const struct standin_frame *frames, guint count, guint surfaces,
                             guint miscount);

/* NULL past the last. */
const struct standin_frame *standin_batch_frame(GstBuffer *batch, guint index);

void standin_describe(GstElementClass *klass, const char *sink_name, const char *source_name);

#endif
