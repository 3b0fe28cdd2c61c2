#include "formats/trace_event/detect.h"

#include "formats/json/reader.h"

#define MAX_OTHER_TEXT ((size_t)16 << 20)
#define MAX_BRACKETS 2000000
#define MAX_PROBED_ELEMENTS 16
#define MARK_SEARCH_BYTES ((size_t)1 << 20)
#define MARK_OVERREACH_BYTES ((size_t)4 << 10)

/* What became of some text that starts with a bracket. */
struct probe {
    enum flp_te_form form;
    bool has_key; /* so it is JSON, and not just "[INFO]" */
    bool is_broken, is_cut;
    size_t end;
};

/* Goes through an object until it knows it for a trace or an event. */
static enum flp_te_form probe_object(struct flp_json_reader *json, struct probe *probe)
{
    bool has_phase = false, has_more = false;
    for (struct flp_bytes key; flp_json_next_member(json, &key);) {
        probe->has_key = true;
        if (json->depth == 1 && flp_is_word(key, "traceEvents"))
            return FLP_TE_OBJECT;
        const bool is_phase = flp_is_word(key, "ph");
        has_more |= flp_is_word(key, "ts") || flp_is_word(key, "pid") || flp_is_word(key, "args");
        const struct flp_json_value value = flp_json_read_scalar(json);
        has_phase |= is_phase && value.kind == FLP_JSON_STRING && value.text.size == 1 &&
                     value.text.data[0] >= 'A';
        if (has_phase && has_more)
            return FLP_TE_BARE;
    }
    return FLP_TE_NO_TRACE;
}

static enum flp_te_form probe_array(struct flp_json_reader *json, struct probe *probe)
{
    for (size_t seen = 0; flp_json_next_element(json); seen++) {
        if (seen >= MAX_PROBED_ELEMENTS || flp_json_peek_byte(json) != '{')
            flp_json_skip(json);
        else if (flp_json_read(json).kind == FLP_JSON_OBJECT && probe_object(json, probe))
            return FLP_TE_ARRAY;
    }
    return FLP_TE_NO_TRACE;
}

static struct probe probe_at(struct flp_input *in, size_t ahead)
{
    struct probe probe = { 0 };
    struct flp_json_reader json;
    flp_json_reader_peek(&json, in, ahead);
    probe.form = flp_json_read(&json).kind == FLP_JSON_OBJECT ? probe_object(&json, &probe)
                                                              : probe_array(&json, &probe);
    probe.end = FLP_MAX((size_t)(flp_json_offset(&json) - in->offset), ahead + 1);
    const enum flp_status status = flp_json_reader_end(&json);
    probe.is_broken = status != FLP_OK;
    probe.is_cut = status == FLP_ERR_DAMAGED;
    return probe;
}

/* JSON that breaks off before it shows what it is. If it was meant as a trace, the parser should
 * get it and say what is wrong. It looks little further than the search has `reached`, as the next
 * search would look at the same again. */
static enum flp_te_form guess_broken(struct flp_input *in, size_t ahead, size_t reached)
{
    struct flp_bytes text;
    const size_t end = FLP_MIN(ahead + MARK_SEARCH_BYTES, reached + MARK_OVERREACH_BYTES);
    if (flp_input_peek(in, end, &text, NULL) != FLP_OK)
        return FLP_TE_NO_TRACE;
    text = (struct flp_bytes){ text.data + ahead, text.size - ahead };
    if (text.data[0] == '{' && flp_contains(text, "\"traceEvents\""))
        return FLP_TE_OBJECT;
    if (!flp_contains(text, "\"ph\"") || !flp_contains(text, "\"ts\""))
        return FLP_TE_NO_TRACE;
    return text.data[0] == '[' ? FLP_TE_ARRAY : FLP_TE_BARE;
}

/* False at the end of the text, at a zero byte, which no log has, and at the limit. */
static bool find_bracket(struct flp_input *in, size_t *ahead)
{
    struct flp_bytes text;
    while (*ahead < MAX_OTHER_TEXT && flp_input_peek_all(in, *ahead + 1, &text, NULL) == FLP_OK &&
           *ahead < text.size) {
        *ahead += strcspn((const char *)text.data + *ahead, "[{");
        if (*ahead < text.size)
            return text.data[*ahead] != 0;
    }
    return false;
}

/* Steps over any space and then one of `bytes`. NULL if none is there, or if `at` is NULL. */
static const uint8_t *pass_one_of(const uint8_t *at, const char *bytes)
{
    while (at && flp_is_space(*at))
        at++;
    return at && *at && strchr(bytes, *at) ? at + 1 : NULL;
}

/* Whether `: "X",` is next. A log line that only speaks of `"ph"` goes on otherwise. */
static bool is_phase_value(const uint8_t *at)
{
    at = pass_one_of(pass_one_of(at, ":"), "\"");
    return at && at[0] >= 'A' && at[1] == '"' && pass_one_of(at + 2, ",}");
}

/* Looks through text that is no JSON for the members of an event. */
static void note_loose_event(struct flp_input *in, size_t from, size_t to, size_t *debris)
{
    static const char key[] = "\"ph\"";
    struct flp_bytes text;
    if (!debris || flp_input_peek_all(in, to, &text, NULL) != FLP_OK || from >= text.size)
        return;
    const uint8_t *at = text.data + from, *end = text.data + FLP_MIN(to, text.size);
    for (; (at = memmem(at, (size_t)(end - at), key, strlen(key))); at++) {
        if (is_phase_value(at + strlen(key))) {
            *debris = FLP_MIN(*debris, (size_t)(at - text.data));
            return;
        }
    }
}

/* Whether broken JSON was on its way to being a trace. A log line may well end in a bracket. */
static bool is_stump(struct flp_input *in, size_t ahead, const struct probe *probe)
{
    static const char start[] = "{\"traceEv";
    struct flp_bytes text;
    if (flp_input_peek_all(in, ahead + strlen(start), &text, NULL) != FLP_OK)
        return false;
    const uint8_t *at = text.data + ahead;
    if (!probe->is_cut)
        return memcmp(at, start, strlen(start)) == 0;
    return ahead == 0 || at[-1] == '\n' || pass_one_of(at + 1, *at == '{' ? "\"" : "{");
}

enum flp_te_form flp_te_find(struct flp_input *in, size_t *ahead, struct flp_te_litter *litter)
{
    enum flp_te_form form = FLP_TE_NO_TRACE;
    size_t first_broken = SIZE_MAX;
    size_t json_end = 0; /* of the last that was sound */
    size_t brackets = 0, *debris = litter ? &litter->debris : NULL;
    if (debris)
        *debris = FLP_TE_NO_DEBRIS;
    for (*ahead = 0; brackets < MAX_BRACKETS && find_bracket(in, ahead); brackets++) {
        const struct probe probe = probe_at(in, *ahead);
        form = probe.form;
        if (form)
            break;
        if (probe.is_broken && probe.has_key)
            first_broken = FLP_MIN(first_broken, *ahead);
        if (!probe.is_broken) {
            note_loose_event(in, json_end, *ahead, debris);
            json_end = probe.end;
        } else if (debris && is_stump(in, *ahead, &probe)) {
            *debris = FLP_MIN(*debris, *ahead);
        }
        *ahead = probe.end;
    }
    note_loose_event(in, json_end, *ahead, debris);
    if (litter)
        litter->brackets = brackets;
    const enum flp_te_form guess =
        first_broken == SIZE_MAX ? FLP_TE_NO_TRACE : guess_broken(in, first_broken, *ahead);
    if (guess)
        *ahead = first_broken;
    return guess ? guess : form;
}

bool flp_te_is_empty_array(struct flp_input *in)
{
    struct flp_json_reader json;
    flp_json_reader_peek(&json, in, 0);
    const bool is_empty = flp_json_peek_byte(&json) == '[' &&
                          flp_json_read(&json).kind == FLP_JSON_ARRAY &&
                          !flp_json_next_element(&json) && flp_json_peek_byte(&json) < 0;
    return flp_json_reader_end(&json) == FLP_OK && is_empty;
}
