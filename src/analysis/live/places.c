#include "analysis/live/places.h"

#include <stdlib.h>

#define MUX_PAD_PREFIX ".sink_"

const char *flp_model_of(const struct flp_name *stage)
{
    const char *colon = strrchr(stage->name, ':');
    const bool infers = stage->kind == FLP_NAME_STAGE && strstr(stage->type, "infer");
    return !infers ? NULL : colon && colon[1] ? colon + 1 : stage->name;
}

/* DeepStream numbers a camera by the pad of the muxer that takes it. */
static uint32_t mux_pad_of(const struct flp_catalog *catalog, const struct flp_name *stream)
{
    const char *pad = strstr(stream->name, MUX_PAD_PREFIX);
    if (!pad || !strstr(catalog->names.at[stream->traits.to].type, "mux"))
        return 0;
    return (uint32_t)strtoul(pad + strlen(MUX_PAD_PREFIX), NULL, 10) + 1;
}

void flp_place_classify(struct flp_place_notes *notes, const struct flp_catalog *catalog,
                        uint32_t id)
{
    const struct flp_name *name = &catalog->names.at[id];
    notes->revision = name->revision;
    notes->is_model = flp_model_of(name) != NULL;
    notes->mux_pad = name->kind == FLP_NAME_STREAM ? mux_pad_of(catalog, name) : 0;
}
