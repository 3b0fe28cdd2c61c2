#include "formats/parting.h"

#include <stdlib.h>

#define SEVERAL SIZE_MAX

/* The maps hold the index of a part plus one. */
struct parting {
    struct flp_job_parts *out;
    struct flp_map by_seat, by_bond;
};

/* Each of these gives such a number, or 0 for none. */
static size_t new_part(struct parting *self, uint32_t rank)
{
    struct flp_job_part *part = flp_array_push(self->out);
    if (part)
        *part = (struct flp_job_part){ .rank = rank, .first_annex = SIZE_MAX };
    return part ? self->out->count : 0;
}

static size_t part_for_seat(struct parting *self, uint64_t seat)
{
    struct flp_map_entry *entry =
        seat && seat <= FLP_MAX_RANKS ? flp_map_insert(&self->by_seat, seat) : NULL;
    if (entry && entry->index == 0)
        entry->index = new_part(self, (uint32_t)seat - 1);
    return entry ? entry->index : 0;
}

static size_t look_up(const struct flp_map *map, uint64_t key)
{
    const struct flp_map_entry *entry = key ? flp_map_find(map, key) : NULL;
    return entry && entry->index != SEVERAL ? entry->index : 0;
}

static size_t part_of_main(struct parting *self, const struct flp_place *place)
{
    const size_t part = part_for_seat(self, place->seat);
    struct flp_map_entry *bond = place->bond ? flp_map_insert(&self->by_bond, place->bond) : NULL;
    if (bond)
        bond->index = bond->index == 0 || bond->index == part ? part : SEVERAL;
    return bond || !place->bond ? part : 0;
}

/* Where ranks share a bond, as containers have one pid, an annex's seat has to tell. */
static size_t part_of_annex(struct parting *self, const struct flp_place *place, bool has_mains)
{
    if (!has_mains)
        return part_for_seat(self, place->seat);
    const size_t part = look_up(&self->by_bond, place->bond);
    return part ? part : look_up(&self->by_seat, place->seat);
}

static bool join(struct parting *self, size_t number, size_t file, enum flp_file_role role)
{
    struct flp_job_part *part = number ? &self->out->at[number - 1] : NULL;
    size_t *slot = part ? flp_array_push(&part->files) : NULL;
    if (!slot)
        return false;
    *slot = file;
    if (role == FLP_FILE_ANNEX)
        part->first_annex = FLP_MIN(part->first_annex, file);
    return true;
}

static int compare_indices(const void *left, const void *right)
{
    return FLP_COMPARE(*(const size_t *)left, *(const size_t *)right);
}

bool flp_part_by_rank(struct flp_job_parts *out, const struct flp_found_trace *files, size_t count)
{
    struct parting self = { .out = out };
    bool ok = count && files->importer && files->importer->joiner;
    for (size_t i = 0; ok && i < count; i++) {
        const struct flp_place *place = &files[i].place;
        ok = files[i].importer == files->importer;
        if (ok && place->role == FLP_FILE_MAIN)
            ok = join(&self, part_of_main(&self, place), i, place->role);
        else if (ok && place->role == FLP_FILE_LEGEND)
            ok = join(&self, new_part(&self, FLP_NO_RANK), i, place->role);
    }
    const bool has_mains = self.by_seat.count > 0;
    for (size_t i = 0; ok && i < count; i++)
        if (files[i].place.role == FLP_FILE_ANNEX)
            ok = join(&self, part_of_annex(&self, &files[i].place, has_mains), i, FLP_FILE_ANNEX);
    for (size_t i = 0; ok && i < out->count; i++)
        flp_array_sort(&out->at[i].files, compare_indices);
    ok = ok && self.by_seat.count > 1;
    flp_map_free(&self.by_seat);
    flp_map_free(&self.by_bond);
    return ok;
}

void flp_job_parts_free(struct flp_job_parts *parts)
{
    for (size_t i = 0; i < parts->count; i++)
        free(parts->at[i].files.at);
    free(parts->at);
    *parts = (struct flp_job_parts){ 0 };
}
