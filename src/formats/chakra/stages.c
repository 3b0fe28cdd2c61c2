#include "formats/chakra/stages.h"

#include "base/ascii.h"

#include <stdlib.h>

static uint32_t folded_symbol(struct et_stages *stages, struct flp_bytes name, bool may_be_new)
{
    if (!flp_buffer_reserve(&stages->scratch, name.size))
        return 0;
    struct flp_bytes folded = { stages->scratch.data, 0 };
    for (size_t i = 0; i < name.size; i++)
        if (!flp_is_digit(name.data[i]))
            stages->scratch.data[folded.size++] = name.data[i];
        else if (i == 0 || !flp_is_digit(name.data[i - 1]))
            stages->scratch.data[folded.size++] = '#';
    return may_be_new ? flp_symbol_of(&stages->names, folded)
                      : flp_symbol_find(&stages->names, folded);
}

static uint32_t symbol_of_type(struct et_stages *stages, uint64_t type)
{
    const char *name = flp_et_type_name(type);
    return flp_symbol_of(&stages->names, flp_bytes_of(name ? name : "OTHER_NODE"));
}

uint32_t flp_et_stage_of(struct et_stages *stages, const struct et_node *node)
{
    if (node->name.size == 0)
        return symbol_of_type(stages, node->type);
    if (!stages->is_folded)
        return flp_symbol_of(&stages->names, node->name);
    const bool has_room = stages->names.entries.count < ET_MAX_STAGES;
    const uint32_t symbol = folded_symbol(stages, node->name, has_room);
    if (symbol || has_room)
        return symbol;
    stages->has_overflowed = true;
    return symbol_of_type(stages, node->type);
}

uint32_t *flp_et_fold_stages(struct et_stages *stages)
{
    struct flp_symbols whole = stages->names;
    stages->names = (struct flp_symbols){ 0 };
    stages->is_folded = true;
    uint32_t *folded = calloc(whole.entries.count + 1, sizeof *folded);
    for (uint32_t symbol = 1; folded && symbol <= whole.entries.count; symbol++) {
        folded[symbol] = folded_symbol(stages, flp_symbol_text(&whole, symbol), true);
        if (!folded[symbol]) {
            free(folded);
            folded = NULL;
        }
    }
    flp_symbols_free(&whole);
    return folded;
}

void flp_et_stages_free(struct et_stages *stages)
{
    flp_symbols_free(&stages->names);
    flp_buffer_free(&stages->scratch);
}
