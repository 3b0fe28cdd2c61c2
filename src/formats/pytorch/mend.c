#include "formats/pytorch/mend.h"

#include "base/ascii.h"

#include <stdio.h>

static struct flp_bytes rest_of(const struct flp_cursor *text)
{
    return (struct flp_bytes){ text->at, (size_t)(text->end - text->at) };
}

static bool is_among(uint8_t byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

/* Whether what comes next can follow a string. After a comma that is a value or a key. */
static bool can_follow_string(struct flp_cursor text)
{
    uint8_t byte;
    while (flp_is_space(byte = flp_take_byte(&text)))
        continue;
    if (byte != ',')
        return is_among(byte, ":]}");
    while (!flp_cursor_at_end(&text) && flp_is_space(*text.at))
        text.at++;
    static const char *const words[] = { "true", "false", "null", "inf", "nan" };
    for (size_t i = 0; i < FLP_COUNT(words); i++)
        if (flp_begins_with(rest_of(&text), words[i]))
            return true;
    return is_among(flp_take_byte(&text), "\"[{-0123456789");
}

static void put_byte(struct flp_buffer *out, uint8_t byte)
{
    flp_put_bytes(out, (struct flp_bytes){ &byte, 1 });
}

static void put_escaped(struct flp_buffer *out, uint8_t byte)
{
    char escape[8];
    snprintf(escape, sizeof escape, byte < ' ' ? "\\u%04x" : "\\%c", byte);
    flp_put_bytes(out, flp_bytes_of(escape));
}

/* From just past the opening quote. A string that has quotes in it, such as a schema or a text of
 * JSON, ends only outside its own brackets. */
static void mend_string(struct flp_cursor *text, struct flp_buffer *out)
{
    ptrdiff_t depth = 0;
    bool has_quotes = false;
    put_byte(out, '"');
    while (!flp_cursor_at_end(text)) {
        const uint8_t byte = *text->at++;
        if (byte == '"' && (depth <= 0 || !has_quotes) && can_follow_string(*text))
            break;
        has_quotes |= byte == '"';
        depth += is_among(byte, "([{") - is_among(byte, ")]}");
        if (byte == '\\' && !flp_cursor_at_end(text) && is_among(*text->at, "\"\\"))
            put_escaped(out, *text->at++);
        else if (byte == '"' || byte == '\\' || byte < ' ')
            put_escaped(out, byte);
        else
            put_byte(out, byte);
    }
    put_byte(out, '"');
}

/* Puts it in quotes, as later releases do. */
static bool mend_number(struct flp_cursor *text, struct flp_buffer *out)
{
    static const char *const words[] = { "inf", "-inf", "nan", "-nan" };
    for (size_t i = 0; i < FLP_COUNT(words); i++) {
        if (flp_begins_with(rest_of(text), words[i])) {
            put_byte(out, '"');
            flp_put_bytes(out, flp_take_bytes(text, strlen(words[i])));
            put_byte(out, '"');
            return true;
        }
    }
    return false;
}

size_t flp_pt_mend(struct flp_bytes source, struct flp_buffer *out)
{
    struct flp_cursor text = flp_cursor_over(source);
    for (ptrdiff_t depth = 0; !flp_cursor_at_end(&text);) {
        if (mend_number(&text, out))
            continue;
        const uint8_t byte = *text.at++;
        if (byte == '"')
            mend_string(&text, out);
        else
            put_byte(out, byte);
        depth += is_among(byte, "[{") - is_among(byte, "]}");
        if (depth <= 0)
            return (size_t)(text.at - source.data);
    }
    return 0;
}
