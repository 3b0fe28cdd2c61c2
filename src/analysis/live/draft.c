#include "analysis/live/draft.h"

static uint32_t declare(struct flp_draft *draft, const struct flp_declaration *declaration)
{
    uint32_t id = 0;
    draft->failed |= flp_catalog_declare(&draft->out->catalog, declaration, &id, NULL) != FLP_OK;
    return draft->failed ? 0 : id;
}

uint32_t flp_draft_name(struct flp_draft *draft, uint32_t id)
{
    if (id == 0)
        return 0;
    struct flp_map_entry *entry = flp_map_insert(&draft->names, id);
    draft->failed |= !entry;
    if (!entry || entry->id)
        return entry ? (uint32_t)entry->id : 0;
    const struct flp_name *name = &draft->ledger->catalog->names.at[id];
    struct flp_declaration declaration = { name->kind, flp_bytes_of(name->name),
                                           flp_bytes_of(name->scope), flp_bytes_of(name->type),
                                           name->traits };
    declaration.traits.from = declaration.traits.to = 0;
    entry->id = declare(draft, &declaration);
    return (uint32_t)entry->id;
}

uint32_t flp_draft_key(struct flp_draft *draft, const char *name, const char *scope)
{
    return declare(draft, &(struct flp_declaration){ .kind = FLP_NAME_KEY,
                                                     .name = flp_bytes_of(name),
                                                     .scope = flp_bytes_of(scope) });
}

uint32_t flp_draft_track(struct flp_draft *draft, uint32_t id)
{
    if (id == 0)
        return 0;
    struct flp_map_entry *entry = flp_map_insert(&draft->tracks, id);
    draft->failed |= !entry;
    if (!entry || entry->id)
        return entry ? (uint32_t)entry->id : 0;
    const struct flp_track *track = &draft->ledger->catalog->tracks.at[id];
    uint32_t own = 0;
    draft->failed |= flp_catalog_set_track(&draft->out->catalog, &own, track->pid, track->tid,
                                           flp_bytes_of(track->name), flp_bytes_of(track->process),
                                           NULL) != FLP_OK;
    entry->id = own;
    return own;
}

struct flp_live_name flp_draft_label(const struct flp_draft *draft, uint32_t own_id)
{
    const struct flp_name *name = &draft->out->catalog.names.at[own_id];
    return (struct flp_live_name){ draft->out->labels.at[own_id], name->name, name->scope };
}
