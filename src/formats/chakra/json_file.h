/* The three forms of a trace in JSON: our own document, the objects that Chakra's jsonizer writes
 * back to back, and the "workload_graph" of its feeder. */
#ifndef FLP_FORMATS_CHAKRA_JSON_FILE_H
#define FLP_FORMATS_CHAKRA_JSON_FILE_H

#include "formats/chakra/run.h"

enum et_json_form { ET_NO_JSON, ET_JSON_DOCUMENT, ET_JSON_OBJECTS, ET_JSON_WORKLOAD };

enum et_json_form flp_et_json_form(struct flp_input *in);

/* Adds its graphs to the run. */
enum flp_status flp_et_read_json(struct et_run *run, struct flp_input *in, enum et_json_form form,
                                 struct flp_error *err);

#endif
