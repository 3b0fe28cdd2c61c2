/* Bars of time on one scale, each in parts. */
#ifndef FLP_PRESENT_HTML_STACK_H
#define FLP_PRESENT_HTML_STACK_H

#include "base/units.h"
#include "present/html/markup.h"

struct flp_stack {
    FILE *out;
    double longest_ns;
};

struct flp_stack flp_stack_open(FILE *out, double longest_ns);
void flp_stack_close(const struct flp_stack *stack);

void flp_stack_begin_bar(const struct flp_stack *stack, const char *label);
void flp_stack_end_bar(const struct flp_stack *stack, struct flp_shown total);

/* `kind` is an enum flp_cause_kind. A sliver is left out. */
void flp_stack_cause(const struct flp_stack *stack, const char *stage, uint32_t kind, double ns);

/* `kinds` has a bit for each enum flp_cause_kind to list. */
void flp_stack_cause_legend(FILE *out, uint32_t kinds);

struct flp_stack_kind {
    const char *style; /* CSS classes */
    const char *name, *meaning;
};

/* A part for each of the kinds, with its time from `ns`. */
void flp_stack_parts(const struct flp_stack *stack, const struct flp_stack_kind *kinds,
                     const int64_t *ns, size_t count);

/* Lists the kinds whose time is above zero. */
void flp_stack_legend(FILE *out, const struct flp_stack_kind *kinds, const int64_t *ns,
                      size_t count);

#endif
