/* Writes JSON to a stream, whose owner checks it for errors when it is done. */
#ifndef FLP_BASE_JSON_WRITER_H
#define FLP_BASE_JSON_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct flp_json {
    FILE *out;
    int depth;
    bool follows_value;
};

/* `key` is NULL at the top and inside an array. `bracket` is one of {} or []. */
void flp_json_open(struct flp_json *json, const char *key, char bracket);
void flp_json_close(struct flp_json *json, char bracket);

/* NULL, FLP_UNKNOWN and anything not finite are written as null. */
void flp_json_text(struct flp_json *json, const char *key, const char *text);
void flp_json_figure(struct flp_json *json, const char *key, int64_t figure);
void flp_json_real(struct flp_json *json, const char *key, double real);
void flp_json_count(struct flp_json *json, const char *key, uint64_t count);
void flp_json_bool(struct flp_json *json, const char *key, bool value);
void flp_json_answer(struct flp_json *json, const char *key, bool is_known, bool value);

/* A value that is already spelt as JSON. */
void flp_json_word(struct flp_json *json, const char *key, const char *word);

/* Just a string, for a writer that lays out the rest itself. */
void flp_json_quote(FILE *out, const char *text);

#endif
