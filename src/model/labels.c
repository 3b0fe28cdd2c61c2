#include "model/labels.h"

#include <stdio.h>
#include <stdlib.h>

struct candidate {
    const struct flp_name *name;
    const char *tail; /* the part of its scope that is shown */
};

static int by_name(const void *left, const void *right)
{
    const struct flp_name *a = ((const struct candidate *)left)->name;
    const struct flp_name *b = ((const struct candidate *)right)->name;
    return a->kind != b->kind ? FLP_COMPARE(a->kind, b->kind) : strcmp(a->name, b->name);
}

static int by_tail(const void *left, const void *right)
{
    return strcmp(((const struct candidate *)left)->tail, ((const struct candidate *)right)->tail);
}

/* False if the whole scope is shown already. */
static bool lengthen_tail(struct candidate *candidate)
{
    const char *scope = candidate->name->scope;
    if (candidate->tail == scope)
        return false;
    const char *slash = memrchr(scope, '/', (size_t)(candidate->tail - scope) - 1);
    candidate->tail = slash ? slash + 1 : scope;
    return true;
}

static bool tails_differ(struct candidate *namesakes, size_t count)
{
    flp_sort(namesakes, count, sizeof *namesakes, by_tail);
    for (size_t i = 1; i < count; i++)
        if (by_tail(&namesakes[i - 1], &namesakes[i]) == 0)
            return false;
    return true;
}

static void tell_apart(struct candidate *namesakes, size_t count)
{
    for (bool lengthened = true; lengthened && !tails_differ(namesakes, count);) {
        lengthened = false;
        for (size_t i = 0; i < count; i++)
            lengthened |= lengthen_tail(&namesakes[i]);
    }
}

static char *label_of(const struct candidate *candidate)
{
    char *label;
    const char *tail = candidate->tail;
    return asprintf(&label, "%s%s%s", tail, *tail ? "/" : "", candidate->name->name) < 0 ? NULL
                                                                                         : label;
}

enum flp_status flp_labels_make(struct flp_labels *labels, const struct flp_catalog *catalog,
                                struct flp_error *err)
{
    const size_t count = catalog->names.count;
    struct candidate *all = calloc(count, sizeof *all);
    labels->at = calloc(count, sizeof *labels->at);
    labels->count = labels->at ? count : 0;
    bool ok = all && labels->at;
    for (size_t i = 0; ok && i < count; i++)
        all[i] =
            (struct candidate){ &catalog->names.at[i], strchr(catalog->names.at[i].scope, '\0') };
    if (ok)
        flp_sort(all, count, sizeof *all, by_name);
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && by_name(&all[first], &all[end]) == 0)
            end++;
        tell_apart(all + first, end - first);
    }
    for (size_t i = 0; ok && i < count; i++) {
        char **label = &labels->at[all[i].name - catalog->names.at];
        *label = label_of(&all[i]);
        ok = *label != NULL;
    }
    free(all);
    return ok ? FLP_OK : flp_fail_memory(err);
}

void flp_labels_free(struct flp_labels *labels)
{
    for (size_t i = 0; i < labels->count; i++)
        free(labels->at[i]);
    free(labels->at);
    *labels = (struct flp_labels){ 0 };
}

bool flp_name_answers_to(const struct flp_name *name, const char *wanted)
{
    const size_t length = strlen(wanted), name_length = strlen(name->name);
    if (length < name_length || strcmp(wanted + length - name_length, name->name) != 0)
        return false;
    if (length == name_length)
        return true;
    const size_t tail_length = length - name_length - 1, scope_length = strlen(name->scope);
    if (wanted[tail_length] != '/' || tail_length > scope_length)
        return false;
    const char *tail = name->scope + scope_length - tail_length;
    return strncmp(tail, wanted, tail_length) == 0 && (tail == name->scope || tail[-1] == '/');
}
