#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

static bool is_continuation(uint8_t byte)
{
    return (byte & 0xc0) == 0x80;
}

struct flp_bytes flp_text_prefix(const char *text, size_t limit)
{
    struct flp_bytes prefix = { (const uint8_t *)(text ? text : ""), 0 };
    prefix.size = strnlen((const char *)prefix.data, limit);
    for (int i = 0; i < 3 && prefix.size > 0 && is_continuation(prefix.data[prefix.size]); i++)
        prefix.size--;
    return prefix;
}

uint32_t flp_text_next(const char **text)
{
    static const uint32_t smallest[] = { 0, 0x80, 0x800, 0x10000 };
    const uint8_t *at = (const uint8_t *)(*text)++;
    if (at[0] < 0x80)
        return at[0];
    if (at[0] < 0xc0 || at[0] >= 0xf8)
        return FLP_REPLACEMENT_CHARACTER;
    const unsigned more = at[0] >= 0xf0 ? 3 : at[0] >= 0xe0 ? 2 : 1;
    uint32_t code = at[0] & (0x3fU >> more);
    for (unsigned i = 1; i <= more; i++) {
        if (!is_continuation(at[i]))
            return FLP_REPLACEMENT_CHARACTER;
        code = code << 6 | (at[i] & 0x3fU);
    }
    if (code < smallest[more] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return FLP_REPLACEMENT_CHARACTER;
    *text += more;
    return code;
}

size_t flp_text_valid_size(struct flp_bytes bytes)
{
    size_t size = 0;
    while (size < bytes.size) {
        if (bytes.size - size >= 8 && !(flp_load_le64(bytes.data + size) & 0x8080808080808080)) {
            size += 8;
        } else if (bytes.data[size] < 0x80) {
            size++;
        } else {
            char character[5] = "";
            const char *end = memcpy(character, bytes.data + size, FLP_MIN(bytes.size - size, 4));
            flp_text_next(&end);
            if (end == character + 1)
                break;
            size += (size_t)(end - character);
        }
    }
    return size;
}

char *flp_text_copy(struct flp_bytes bytes)
{
    return strndup(bytes.size ? (const char *)bytes.data : "", bytes.size);
}

bool flp_text_equals(const char *text, struct flp_bytes bytes)
{
    const char *other = bytes.size ? (const char *)bytes.data : "";
    return strlen(text) == strnlen(other, bytes.size) && strncmp(text, other, bytes.size) == 0;
}

size_t flp_text_distance(const char *a, const char *b)
{
    size_t row[128];
    const size_t length = strlen(b);
    if (length >= FLP_COUNT(row))
        return SIZE_MAX;
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const bool differs = tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]);
            const size_t replaced = diagonal + differs;
            diagonal = row[j];
            row[j] = FLP_MIN(replaced, FLP_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}
