#include "gstreamer/recording.h"

atomic_uint recording_epoch;
