#include "formats/grouping.h"

#include "base/map.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_DEPTH 16
#define NO_GROUP SIZE_MAX

/* What is looked up while one folder is sorted. Each goes by format and by up to two numbers. */
enum question {
    SITTERS,       /* of a family's seat: how many files have had it */
    RUN,           /* of a family's nth run: its group plus one */
    PARTNERS,      /* of a bond: how many main files have it */
    ANNEXES,       /* the same, for annexes */
    PARTNER_GROUP, /* of the nth main file with a bond: its group plus one */
    ONLY_RUN,      /* of a format's main files: their group plus one, or NO_GROUP if several */
};

struct sorting {
    struct flp_file_groups *out;
    size_t first_group;                             /* of this folder */
    FLP_ARRAY(const struct flp_importer *) formats; /* by group, from that one */
    struct flp_map answers;
    size_t spare; /* takes an answer for which there is no memory */
    bool failed;
};

static uint64_t key_of(uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
    const uint64_t parts[] = { a, b, c, d };
    uint8_t bytes[sizeof parts];
    memcpy(bytes, parts, sizeof parts);
    const uint64_t key = flp_hash(FLP_HASH_SEED, (struct flp_bytes){ bytes, sizeof bytes });
    return key ? key : 1;
}

/* Zero at first. It stays where it is until the next question. */
static size_t *answer(struct sorting *self, const struct flp_found_trace *file,
                      enum question question, uint64_t first, uint64_t second)
{
    struct flp_map_entry *entry =
        flp_map_insert(&self->answers, key_of((uintptr_t)file->importer, question, first, second));
    self->failed |= !entry;
    self->spare = 0;
    return entry ? &entry->index : &self->spare;
}

static size_t new_group(struct sorting *self, const struct flp_found_trace *file)
{
    const size_t group = self->out->count;
    self->failed |= !flp_array_reserve(&self->formats, self->formats.count + 1) ||
                    !flp_array_cover(self->out, group);
    if (self->failed)
        return NO_GROUP;
    self->formats.at[self->formats.count++] = file->importer;
    return group;
}

static void join(struct sorting *self, const struct flp_found_trace *file, size_t group)
{
    self->failed = self->failed || !flp_paths_add(&self->out->at[group].paths, file->path);
}

static size_t group_by_seat(struct sorting *self, const struct flp_found_trace *file)
{
    const struct flp_place *place = &file->place;
    if (!place->family)
        return new_group(self, file);
    const size_t nth =
        place->seat ? (*answer(self, file, SITTERS, place->family, place->seat))++ : 0;
    size_t *run = answer(self, file, RUN, place->family, nth);
    if (!*run)
        *run = new_group(self, file) + 1;
    return *run - 1;
}

static void sort_main_file(struct sorting *self, const struct flp_found_trace *file)
{
    const size_t group = group_by_seat(self, file);
    join(self, file, group);
    size_t *only = answer(self, file, ONLY_RUN, 0, 0);
    *only = *only == 0 || *only == group + 1 ? group + 1 : NO_GROUP;
    if (file->place.bond) {
        const size_t nth = (*answer(self, file, PARTNERS, file->place.bond, 0))++;
        *answer(self, file, PARTNER_GROUP, file->place.bond, nth) = group + 1;
    }
}

/* A bond can repeat, as containers give every run the same pid, and then the files pair in order.
 */
static size_t group_of_partner(struct sorting *self, const struct flp_found_trace *file)
{
    const uint64_t bond = file->place.bond;
    const size_t partners = *answer(self, file, PARTNERS, bond, 0);
    if (partners == 0) {
        const size_t only = *answer(self, file, ONLY_RUN, 0, 0);
        return only == 0 || only == NO_GROUP ? NO_GROUP : only - 1;
    }
    const size_t nth = (*answer(self, file, ANNEXES, bond, 0))++;
    return *answer(self, file, PARTNER_GROUP, bond, FLP_MIN(nth, partners - 1)) - 1;
}

static void sort_annex(struct sorting *self, const struct flp_found_trace *file)
{
    const size_t group = group_of_partner(self, file);
    if (group != NO_GROUP)
        join(self, file, group);
    else if (file->place.role == FLP_FILE_ANNEX)
        join(self, file, group_by_seat(self, file));
    else
        for (size_t i = 0; i < self->formats.count; i++)
            if (self->formats.at[i] == file->importer)
                join(self, file, self->first_group + i);
}

static int by_role_and_order(const void *left, const void *right)
{
    const struct flp_found_trace *a = left, *b = right;
    if (a->place.role != b->place.role)
        return FLP_COMPARE(a->place.role, b->place.role);
    return a->place.order != b->place.order ? FLP_COMPARE(a->place.order, b->place.order)
                                            : strverscmp(a->path, b->path);
}

static int by_first_path(const void *left, const void *right)
{
    const struct flp_file_group *a = left, *b = right;
    return strverscmp(a->paths.at[0], b->paths.at[0]);
}

/* A pattern is not cut inside a word, a number or a character. */
static bool is_inside_word(const char *text, size_t at)
{
    const unsigned char before = at ? (unsigned char)text[at - 1] : 0, c = (unsigned char)text[at];
    return (c & 0xc0) == 0x80 || (isdigit(before) && isdigit(c)) || (isalpha(before) && isalpha(c));
}

static char *pattern_of(const struct flp_paths *paths)
{
    const char *first = paths->at[0];
    if (paths->count == 1)
        return strdup(first);
    const size_t size = strlen(first);
    size_t head = size, tail = size, shortest = size;
    for (size_t i = 1; i < paths->count; i++) {
        const char *other = paths->at[i];
        const size_t other_size = strlen(other);
        size_t same = 0;
        while (same < head && first[same] == other[same])
            same++;
        head = same;
        shortest = FLP_MIN(shortest, other_size);
        for (same = 0; same < FLP_MIN(tail, shortest); same++)
            if (first[size - same - 1] != other[other_size - same - 1])
                break;
        tail = same;
    }
    while (head > 0 && is_inside_word(first, head))
        head--;
    tail = FLP_MIN(tail, shortest - head);
    while (tail > 0 && is_inside_word(first, size - tail))
        tail--;
    char *pattern;
    return asprintf(&pattern, "%.*s*%s", (int)head, first, first + size - tail) < 0 ? NULL
                                                                                    : pattern;
}

/* Fails only for want of memory. */
static bool sort_traces(struct flp_file_groups *out, struct flp_folder *folder)
{
    struct sorting self = { .out = out, .first_group = out->count };
    flp_array_sort(&folder->traces, by_role_and_order);
    for (size_t i = 0; !self.failed && i < folder->traces.count; i++) {
        const struct flp_found_trace *file = &folder->traces.at[i];
        (file->place.role == FLP_FILE_MAIN ? sort_main_file : sort_annex)(&self, file);
    }
    for (size_t i = self.first_group; !self.failed && i < out->count; i++)
        self.failed = !(out->at[i].name = pattern_of(&out->at[i].paths));
    if (!self.failed && self.formats.count)
        flp_sort(out->at + self.first_group, self.formats.count, sizeof *out->at, by_first_path);
    free(self.formats.at);
    flp_map_free(&self.answers);
    return !self.failed;
}

struct search {
    struct flp_file_groups *out;
    const struct flp_importer *only;
    struct flp_map visited; /* so that a link such as "latest" neither loops nor counts twice */
};

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static enum flp_status visit(struct search *search, const char *path, unsigned depth,
                             struct flp_error *err)
{
    struct stat identity;
    if (stat(path, &identity) != 0)
        return flp_fail_errno(err, "%.256s: cannot list", path);
    struct flp_map_entry *visits =
        flp_map_insert(&search->visited, key_of(identity.st_dev, identity.st_ino, 0, 0));
    if (!visits)
        return flp_fail_memory(err);
    if (visits->index++)
        return FLP_OK;
    if (depth > MAX_DEPTH)
        return flp_fail(err, FLP_ERR_LIMIT,
                        "%.256s: it lies over %d folders deep; name a folder nearer to the traces",
                        path, MAX_DEPTH);
    struct flp_folder folder = { 0 };
    enum flp_status status = flp_list_folder(&folder, path, search->only, err);
    if (status == FLP_OK && !sort_traces(search->out, &folder))
        status = flp_fail_memory(err);
    for (size_t i = 0; status == FLP_OK && i < folder.subfolders.count; i++)
        status = visit(search, folder.subfolders.at[i], depth + 1, err);
    flp_folder_free(&folder);
    return status;
}

enum flp_status flp_group_folder(struct flp_file_groups *out, const char *folder,
                                 const struct flp_importer *only, struct flp_error *err)
{
    struct search search = { .out = out, .only = only };
    const enum flp_status status = visit(&search, folder, 0, err);
    flp_map_free(&search.visited);
    return status;
}

void flp_file_groups_free(struct flp_file_groups *groups)
{
    for (size_t i = 0; i < groups->count; i++) {
        free(groups->at[i].name);
        flp_paths_free(&groups->at[i].paths);
    }
    free(groups->at);
    *groups = (struct flp_file_groups){ 0 };
}
