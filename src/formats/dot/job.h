#ifndef FLP_FORMATS_DOT_JOB_H
#define FLP_FORMATS_DOT_JOB_H

#include "formats/format.h"
#include "model/job.h"

/* Draws the dependencies of a finished job that has nodes. */
enum flp_status flp_dot_draw_job(const struct flp_job *job, const struct flp_export *export,
                                 struct flp_error *err);

#endif
