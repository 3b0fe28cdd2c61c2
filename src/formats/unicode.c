#include "formats/unicode.h"

#include "base/text.h"

uint8_t *flp_store_utf8(uint8_t *at, uint32_t code)
{
    static const uint8_t lead[] = { 0, 0xc0, 0xe0, 0xf0 };
    if (flp_is_high_surrogate(code) || flp_is_low_surrogate(code))
        code = FLP_REPLACEMENT_CHARACTER;
    unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *at++ = (uint8_t)(lead[more] | code >> 6 * more);
    while (more--)
        *at++ = (uint8_t)(0x80 | (code >> 6 * more & 0x3f));
    return at;
}

static uint32_t load_unit(const uint8_t *at, bool big_endian)
{
    return (uint32_t)at[!big_endian] << 8 | at[big_endian];
}

size_t flp_utf16_to_utf8(struct flp_bytes wide, bool big_endian, struct flp_buffer *out)
{
    if (!flp_buffer_reserve(out, wide.size / 2 * 3 + 1))
        return 0;
    uint8_t *to = out->data + out->size;
    size_t taken = 0;
    for (; wide.size - taken >= 2; taken += 2) {
        uint32_t code = load_unit(wide.data + taken, big_endian);
        if (flp_is_high_surrogate(code)) {
            if (wide.size - taken < 4)
                break;
            const uint32_t low = load_unit(wide.data + taken + 2, big_endian);
            if (flp_is_low_surrogate(low)) {
                code = flp_join_surrogates(code, low);
                taken += 2;
            }
        }
        to = flp_store_utf8(to, code);
    }
    out->size = (size_t)(to - out->data);
    return taken;
}
