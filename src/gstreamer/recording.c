#include "gstreamer/recording.h"

atomic_uint recording_epoch;
atomic_bool recording_missed_pushes;
