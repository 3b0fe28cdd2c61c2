#include "formats/pytorch/snippet.h"

#include "formats/json/decimal.h"

static struct flp_bytes trimmed(const uint8_t *from, const uint8_t *to)
{
    while (from != to && flp_is_space(*from))
        from++;
    while (from != to && flp_is_space(to[-1]))
        to--;
    return (struct flp_bytes){ from, (size_t)(to - from) };
}

/* From just past the opening quote to just past the closing one. */
static void pass_string(struct flp_cursor *text)
{
    for (uint8_t byte; !flp_cursor_at_end(text) && (byte = *text->at++) != '"';)
        if (byte == '\\')
            flp_take_byte(text);
}

struct flp_cursor flp_pt_items(struct flp_bytes container)
{
    if (container.size < 2 || (container.data[0] != '[' && container.data[0] != '{'))
        return flp_cursor_over(flp_bytes_of(""));
    return flp_cursor_over(trimmed(container.data + 1, container.data + container.size - 1));
}

bool flp_pt_next_item(struct flp_cursor *items, struct flp_bytes *item)
{
    if (flp_cursor_at_end(items))
        return false;
    const uint8_t *start = items->at;
    for (ptrdiff_t depth = 0; !flp_cursor_at_end(items) && (depth || *items->at != ',');) {
        const uint8_t byte = *items->at++;
        if (byte == '"')
            pass_string(items);
        depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
    }
    *item = trimmed(start, items->at);
    flp_take_byte(items);
    return true;
}

struct flp_bytes flp_pt_item_at(struct flp_bytes array, size_t index)
{
    struct flp_cursor items = flp_pt_items(array);
    for (struct flp_bytes item; flp_pt_next_item(&items, &item); index--)
        if (index == 0)
            return item;
    return flp_bytes_of("");
}

struct flp_bytes flp_pt_member(struct flp_bytes object, const char *key)
{
    struct flp_cursor items = flp_pt_items(object);
    for (struct flp_bytes item; flp_pt_next_item(&items, &item);) {
        const uint8_t *colon = memchr(item.data, ':', item.size);
        if (colon && flp_is_word(flp_pt_unquoted(trimmed(item.data, colon)), key))
            return trimmed(colon + 1, item.data + item.size);
    }
    return flp_bytes_of("");
}

struct flp_bytes flp_pt_unquoted(struct flp_bytes text)
{
    const bool is_quoted = text.size >= 2 && text.data[0] == '"';
    return is_quoted ? (struct flp_bytes){ text.data + 1, text.size - 2 } : text;
}

int64_t flp_pt_number(struct flp_bytes text)
{
    int64_t number;
    text = flp_pt_unquoted(text);
    /* Tools that pass a table through floating point write 7 as 7.0. */
    const bool is_number =
        flp_decimal_signed(text, &number) || flp_decimal_scaled(text, 0, &number);
    return is_number && number >= 0 ? number : FLP_UNKNOWN;
}

static void pass_space(struct flp_cursor *text)
{
    while (!flp_cursor_at_end(text) && flp_is_space(*text->at))
        text->at++;
}

/* Takes digits, and the comma after them. It stops before whatever is different. */
static bool take_field(struct flp_cursor *text, uint64_t *field)
{
    pass_space(text);
    const uint8_t *start = text->at;
    for (*field = 0; !flp_cursor_at_end(text) && flp_is_digit(*text->at); text->at++)
        *field = *field * 10 + (*text->at - '0');
    if (text->at == start || flp_cursor_at_end(text) || *text->at != ',')
        return false;
    text->at++;
    pass_space(text);
    return true;
}

bool flp_pt_next_tensor(struct flp_cursor *values, struct flp_pt_tensor *tensor)
{
    while (!flp_cursor_at_end(values)) {
        const uint8_t byte = *values->at++;
        if (byte == '"')
            pass_string(values);
        else if (byte == '[' && take_field(values, &tensor->id) &&
                 take_field(values, &tensor->storage) && take_field(values, &tensor->offset) &&
                 take_field(values, &tensor->elements) &&
                 take_field(values, &tensor->element_bytes) && !flp_cursor_at_end(values) &&
                 *values->at == '"')
            return true;
    }
    return false;
}
