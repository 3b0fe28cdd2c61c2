#ifndef FLP_FORMATS_MEDIAPIPE_MEDIAPIPE_H
#define FLP_FORMATS_MEDIAPIPE_MEDIAPIPE_H

#include "formats/format.h"

extern const struct flp_importer flp_mediapipe_importer;
extern const struct flp_exporter flp_mediapipe_exporter;

#endif
