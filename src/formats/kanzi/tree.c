/* Puts every context on a thread, among its siblings in time order, and checks that they nest. */
#include "formats/kanzi/dump.h"

#include <inttypes.h>
#include <stdlib.h>

/* For contexts that overlap and are on no listed thread. Far above an engine's count of threads. */
#define MAX_MADE_UP_THREADS 256

static int by_time(const void *left, const void *right)
{
    const struct kanzi_context *a = *(struct kanzi_context *const *)left;
    const struct kanzi_context *b = *(struct kanzi_context *const *)right;
    if (a->start != b->start)
        return FLP_COMPARE(a->start, b->start);
    return kanzi_end(a) != kanzi_end(b) ? FLP_COMPARE(kanzi_end(a), kanzi_end(b))
                                        : FLP_COMPARE(a, b);
}

/* A scope that lasted no time, yet held something that did, was open when the dump was made. */
static void find_open_scopes(struct kanzi_dump *dump)
{
    for (size_t i = 0; i < dump->contexts.count; i++) {
        const struct kanzi_context *child = &dump->contexts.at[i];
        struct kanzi_context *parent = kanzi_context_at(dump, child->parent);
        if (parent && parent->length == 0 && kanzi_end(child) > parent->start)
            parent->length = FLP_UNKNOWN;
    }
}

static enum flp_status make_up_thread(struct kanzi_dump *dump, size_t listed,
                                      struct kanzi_context *root, struct flp_error *err)
{
    size_t thread = listed;
    while (thread < dump->threads.count && dump->threads.at[thread].end > root->start)
        thread++;
    if (thread - listed == MAX_MADE_UP_THREADS)
        return flp_fail(err, FLP_ERR_LIMIT,
                        "%s: more than %d contexts that are on no thread overlap at %s %" PRId64,
                        dump->path, MAX_MADE_UP_THREADS, KANZI_START, root->start);
    if (thread == dump->threads.count && !flp_kanzi_add_thread(dump, 0))
        return flp_fail_memory(err);
    dump->threads.at[thread].end = kanzi_end(root);
    root->thread = thread + 1;
    return FLP_OK;
}

static enum flp_status refuse(const struct kanzi_dump *dump, const struct kanzi_context *context,
                              const char *fault, const struct kanzi_context *other,
                              struct flp_error *err)
{
    return flp_fail(err, FLP_ERR_FORMAT,
                    "%s: the %.60s context with %s %" PRId64 " %s the %.60s with %s %" PRId64
                    "; is the file edited, or from more than one launch?",
                    dump->path, kanzi_text_at(dump, context->name), KANZI_START, context->start,
                    fault, kanzi_text_at(dump, other->name), KANZI_START, other->start);
}

/* Only at the top of a thread may something follow a scope that never closed. */
static enum flp_status link_context(struct kanzi_dump *dump, struct kanzi_context *context,
                                    struct flp_error *err)
{
    struct kanzi_context *parent = kanzi_context_at(dump, context->parent);
    size_t *first =
        parent ? &parent->first_child : &dump->threads.at[context->thread - 1].first_child;
    const struct kanzi_context *next = kanzi_context_at(dump, *first);
    if (parent && (context->start < parent->start || kanzi_end(context) > kanzi_end(parent)))
        return refuse(dump, context,
                      context->length == FLP_UNKNOWN ? "has no " KANZI_LENGTH ", unlike"
                                                     : "does not fit in its parent,",
                      parent, err);
    if (next && kanzi_end(context) > next->start && (parent || context->length != FLP_UNKNOWN))
        return refuse(dump, context, "overlaps", next, err);
    context->next_sibling = *first;
    *first = (size_t)(context - dump->contexts.at) + 1;
    return FLP_OK;
}

/* The context after `context` in its thread's trees, parents before children. */
static struct kanzi_context *step_on(const struct kanzi_dump *dump, struct kanzi_context *context)
{
    if (context->first_child)
        return kanzi_context_at(dump, context->first_child);
    while (context && !context->next_sibling)
        context = kanzi_context_at(dump, context->parent);
    return context ? kanzi_context_at(dump, context->next_sibling) : NULL;
}

static enum flp_status spread_threads(struct kanzi_dump *dump, struct flp_error *err)
{
    for (size_t thread = 0; thread < dump->threads.count; thread++) {
        struct kanzi_context *context =
            kanzi_context_at(dump, dump->threads.at[thread].first_child);
        for (; context; context = step_on(dump, context))
            context->thread = thread + 1;
    }
    for (size_t i = 0; i < dump->contexts.count; i++) {
        const struct kanzi_context *context = &dump->contexts.at[i];
        if (!context->thread)
            return refuse(dump, context, "is both inside and around",
                          kanzi_context_at(dump, context->parent), err);
    }
    return FLP_OK;
}

enum flp_status flp_kanzi_make_trees(struct kanzi_dump *dump, struct flp_error *err)
{
    const size_t count = dump->contexts.count, listed = dump->threads.count;
    struct kanzi_context **sorted = calloc(count + 1, sizeof *sorted);
    if (!sorted)
        return flp_fail_memory(err);
    find_open_scopes(dump);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &dump->contexts.at[i];
    flp_sort(sorted, count, sizeof *sorted, by_time);
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < count; i++)
        if (!sorted[i]->parent && !sorted[i]->thread)
            status = make_up_thread(dump, listed, sorted[i], err);
    for (size_t i = count; status == FLP_OK && i-- > 0;)
        status = link_context(dump, sorted[i], err);
    free(sorted);
    return status == FLP_OK ? spread_threads(dump, err) : status;
}
