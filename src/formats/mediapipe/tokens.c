#include "formats/mediapipe/tokens.h"

#include "base/text.h"
#include "formats/unicode.h"

#define NO_DIGIT 99
#define LAST_CODE_POINT 0x10ffff

static unsigned digit_value(uint8_t character)
{
    const unsigned letter = (character | 0x20U) - 'a';
    return character >= '0' && character <= '9' ? character - (unsigned)'0'
           : letter < 26                        ? letter + 10
                                                : NO_DIGIT;
}

static bool is_in_word(uint8_t character)
{
    return digit_value(character) != NO_DIGIT || character == '_' || character == '.' ||
           character == '+';
}

static void skip_blanks(struct mp_tokens *tokens)
{
    struct flp_cursor *rest = &tokens->rest;
    for (bool in_comment = false; !flp_cursor_at_end(rest); rest->at++) {
        const uint8_t character = *rest->at;
        tokens->line += character == '\n';
        in_comment = character == '#' || (in_comment && character != '\n');
        if (!in_comment && character != ' ' && (character < '\t' || character > '\r'))
            return;
    }
}

static void take_string(struct mp_tokens *tokens, uint8_t quote)
{
    struct flp_cursor *rest = &tokens->rest;
    const uint8_t *start = rest->at;
    uint8_t character;
    while ((character = flp_take_byte(rest)) != quote && character != '\n' && !rest->overrun)
        if (character == '\\')
            (void)flp_take_byte(rest);
    tokens->kind = rest->overrun        ? MP_TOKEN_END
                   : character == quote ? MP_TOKEN_STRING
                                        : MP_TOKEN_BROKEN_STRING;
    tokens->text = (struct flp_bytes){ start, (size_t)(rest->at - start) - !rest->overrun };
}

void flp_mp_tokens_advance(struct mp_tokens *tokens)
{
    struct flp_cursor *rest = &tokens->rest;
    skip_blanks(tokens);
    tokens->text = (struct flp_bytes){ rest->at, 0 };
    tokens->kind = flp_cursor_at_end(rest) ? MP_TOKEN_END : flp_take_byte(rest);
    if (tokens->kind == '"' || tokens->kind == '\'') {
        take_string(tokens, (uint8_t)tokens->kind);
    } else if (tokens->kind != MP_TOKEN_END && is_in_word((uint8_t)tokens->kind)) {
        while (!flp_cursor_at_end(rest) && (is_in_word(*rest->at) || *rest->at == '-'))
            rest->at++;
        tokens->kind = MP_TOKEN_WORD;
        tokens->text.size = (size_t)(rest->at - tokens->text.data);
    }
}

struct mp_tokens flp_mp_tokens_of(struct flp_bytes text)
{
    struct mp_tokens tokens = { .rest = flp_cursor_over(text), .line = 1 };
    flp_mp_tokens_advance(&tokens);
    return tokens;
}

/* Takes at least one digit and at most `limit`. */
static bool take_digits(struct flp_cursor *text, unsigned base, size_t limit, uint64_t *value)
{
    size_t count = 0;
    for (*value = 0; count < limit && !flp_cursor_at_end(text) && digit_value(*text->at) < base;
         count++)
        if (__builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit_value(*text->at++), value))
            return false;
    return count > 0;
}

bool flp_mp_parse_unsigned(struct flp_bytes word, uint64_t *value)
{
    struct flp_cursor text = flp_cursor_over(word);
    unsigned base = word.size > 1 && word.data[0] == '0' ? 8 : 10;
    if (base == 8 && (word.data[1] | 0x20) == 'x') {
        base = 16;
        text.at += 2;
    }
    return take_digits(&text, base, SIZE_MAX, value) && flp_cursor_at_end(&text);
}

static void put_byte(struct flp_buffer *out, uint64_t value)
{
    flp_put_bytes(out, (struct flp_bytes){ &(uint8_t){ (uint8_t)value }, 1 });
}

static void put_utf8(struct flp_buffer *out, uint64_t code)
{
    uint8_t bytes[4];
    const uint8_t *end =
        flp_store_utf8(bytes, code > LAST_CODE_POINT ? FLP_REPLACEMENT_CHARACTER : (uint32_t)code);
    flp_put_bytes(out, (struct flp_bytes){ bytes, (size_t)(end - bytes) });
}

static bool take_escape(struct flp_cursor *text, struct flp_buffer *out)
{
    static const char letters[] = "abfnrtv?\\'\"", meanings[] = "\a\b\f\n\r\t\v?\\'\"";
    uint64_t value;
    if (take_digits(text, 8, 3, &value)) {
        put_byte(out, value);
        return true;
    }
    const uint8_t letter = flp_take_byte(text);
    const char *simple = letter ? strchr(letters, letter) : NULL;
    if (simple)
        put_byte(out, (uint8_t)meanings[simple - letters]);
    else if ((letter | 0x20) == 'x' && take_digits(text, 16, 2, &value))
        put_byte(out, value);
    else if ((letter | 0x20) == 'u' && take_digits(text, 16, letter == 'u' ? 4 : 8, &value))
        put_utf8(out, value);
    else
        return false;
    return true;
}

bool flp_mp_unescape(struct flp_bytes text, struct flp_buffer *out)
{
    for (struct flp_cursor rest = flp_cursor_over(text); !flp_cursor_at_end(&rest);) {
        const uint8_t character = flp_take_byte(&rest);
        if (character != '\\')
            put_byte(out, character);
        else if (!take_escape(&rest, out))
            return false;
    }
    return true;
}
