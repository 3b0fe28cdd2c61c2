/* As rtspsrc over UDP, but with no socket: a bin that the test fills with sources. */
#include "standins.h"

typedef GstBin StandinCamera;
typedef GstBinClass StandinCameraClass;

G_DEFINE_TYPE(StandinCamera, standin_camera, GST_TYPE_BIN)

static void standin_camera_class_init(StandinCameraClass *klass)
{
    gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), "Stand-in", "Source/Network",
                                          "For tests", "flowprof");
}

static void standin_camera_init(G_GNUC_UNUSED StandinCamera *camera)
{
}
