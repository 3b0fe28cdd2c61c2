#include "formats/mediapipe/mediapipe.h"

const struct flp_exporter flp_mediapipe_exporter = { .name = "mediapipe",
                                                     .suffixes = "",
                                                     .purpose = "" };
