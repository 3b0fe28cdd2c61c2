#include "formats/json/token.h"

#include "formats/json/scan.h"
#include "formats/unicode.h"

static int hex_digit(uint8_t byte)
{
    const uint8_t letter = byte | 0x20;
    return flp_is_digit(byte)               ? byte - '0'
           : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10
                                            : -1;
}

/* What a backslash and this letter stand for, or 0. */
static uint8_t escaped_byte(uint8_t letter)
{
    static const uint8_t bytes[256] = { ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                        ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t' };
    return bytes[letter];
}

static const uint8_t *scan_escape(const uint8_t *at, const char **wanted)
{
    if (escaped_byte(*at))
        return at + 1;
    if (*at != 'u') {
        *wanted = "an escape after the backslash";
        return at;
    }
    const uint8_t *end = at + 5;
    for (at++; at != end && hex_digit(*at) >= 0;)
        at++;
    if (at != end)
        *wanted = "four hexadecimal digits after \\u";
    return at;
}

const uint8_t *flp_json_scan_string(const uint8_t *at, const char **wanted)
{
    for (at = flp_scan_plain_text(at + 1); *at == '\\'; at = flp_scan_plain_text(at)) {
        at = scan_escape(at + 1, wanted);
        if (*wanted)
            return at;
    }
    if (*at == '"')
        return at + 1;
    *wanted = "the rest of a string";
    return at;
}

static const uint8_t *scan_word(const uint8_t *at, const char **wanted)
{
    static const char *const words[] = { "true", "false", "null", "NaN", "Infinity" };
    for (size_t i = 0; i < FLP_COUNT(words); i++) {
        const char *rest = words[i];
        for (; *rest && *at == (uint8_t)*rest; rest++)
            at++;
        if (rest != words[i]) {
            *wanted = *rest ? words[i] : NULL;
            return at;
        }
    }
    *wanted = "a value";
    return at;
}

static const uint8_t *scan_some_digits(const uint8_t *at, const char **wanted)
{
    if (FLP_UNLIKELY(!flp_is_digit(*at)))
        *wanted = "a digit";
    return flp_scan_digits(at);
}

static const uint8_t *scan_number(const uint8_t *at, const char **wanted)
{
    if (*at == '-' && *++at == 'I')
        return scan_word(at, wanted);
    at = *at == '0' ? at + 1 : scan_some_digits(at, wanted);
    if (*at == '.' && !*wanted)
        at = scan_some_digits(at + 1, wanted);
    if (FLP_UNLIKELY((*at | 0x20) == 'e') && !*wanted)
        at = scan_some_digits(at + 1 + (at[1] == '+' || at[1] == '-'), wanted);
    return at;
}

const uint8_t *flp_json_scan_bare(const uint8_t *at, const char **wanted)
{
    return *at == '-' || flp_is_digit(*at) ? scan_number(at, wanted) : scan_word(at, wanted);
}

static uint32_t load_hex4(const uint8_t *at)
{
    uint32_t unit = 0;
    for (int i = 0; i < 4; i++)
        unit = unit << 4 | (uint32_t)hex_digit(at[i]);
    return unit;
}

uint8_t *flp_json_unescape(struct flp_bytes text, uint8_t *to)
{
    for (const uint8_t *at = text.data, *end = at + text.size; at != end;) {
        if (*at != '\\') {
            *to++ = *at++;
        } else if (at[1] != 'u') {
            *to++ = escaped_byte(at[1]);
            at += 2;
        } else {
            uint32_t code = load_hex4(at + 2);
            at += 6;
            if (flp_is_high_surrogate(code) && at[0] == '\\' && at[1] == 'u' &&
                flp_is_low_surrogate(load_hex4(at + 2))) {
                code = flp_join_surrogates(code, load_hex4(at + 2));
                at += 6;
            }
            to = flp_store_utf8(to, code);
        }
    }
    return to;
}
