/* Runs every analysis and presenter on whatever a fuzz target's parser gives. */
#ifndef FLP_TESTS_FUZZ_ANALYSES_H
#define FLP_TESTS_FUZZ_ANALYSES_H

#include "model/catalog.h"
#include "model/consumer.h"

typedef void fuzz_parser(struct flp_bytes input, struct flp_catalog *catalog,
                         struct flp_consumer *out);

int fuzz_through_analyses(fuzz_parser *parse, const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
