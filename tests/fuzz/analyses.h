/* Runs every analysis and presenter on whatever a fuzz target's parser gives. */
#ifndef FLP_TESTS_FUZZ_ANALYSES_H
#define FLP_TESTS_FUZZ_ANALYSES_H

#include "analysis/why/why.h"
#include "formats/import.h"
#include "formats/registry.h"

typedef void fuzz_parser(struct flp_bytes input, struct flp_catalog *catalog,
                         struct flp_consumer *out);

int fuzz_through_analyses(fuzz_parser *parse, const uint8_t *data, size_t size);

void fuzz_present(const struct flp_why *why, const struct flp_catalog *catalog);

/* A parser for a whole file: as that format, or as whatever it is if `importer` is NULL. */
void fuzz_import(struct flp_bytes input, const struct flp_importer *importer,
                 struct flp_catalog *catalog, struct flp_consumer *out);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
