#include "present/html/stack.h"

#include "analysis/why/cause.h"

#include <math.h>

#define LEAST_SHARE_DRAWN 0.002

struct flp_stack flp_stack_open(FILE *out, double longest_ns)
{
    fputs("<div class=\"stack\">", out);
    return (struct flp_stack){ out, longest_ns };
}

void flp_stack_close(const struct flp_stack *stack)
{
    fputs("</div>\n", stack->out);
}

void flp_stack_begin_bar(const struct flp_stack *stack, const char *label)
{
    flp_html(stack->out, "<span>%s</span><div>", label);
}

void flp_stack_end_bar(const struct flp_stack *stack, struct flp_shown total)
{
    flp_html(stack->out, "</div><b>%s</b>", total.text);
}

void flp_stack_cause(const struct flp_stack *stack, const char *stage, uint32_t kind, double ns)
{
    const double share = ns / stack->longest_ns;
    const char *name = flp_cause_kind_name(kind);
    if (share >= LEAST_SHARE_DRAWN)
        flp_html(stack->out,
                 "<i class=\"%s\" style=\"width:%.2f%%\" title=\"%s, %s: %s\"><span>%s "
                 "<small>%s</small></span></i>",
                 name, 100 * share, stage, name, flp_show_ns(llround(ns)).text, stage, name);
}

void flp_stack_cause_legend(FILE *out, uint32_t kinds)
{
    static const char *const meanings[] = {
        [FLP_CAUSE_WORK] = "being processed",   [FLP_CAUSE_QUEUE] = "waiting for a busy stage",
        [FLP_CAUSE_HOLD] = "kept by a stage",   [FLP_CAUSE_PACE] = "waiting for a clock",
        [FLP_CAUSE_WAKE] = "being handed over", [FLP_CAUSE_UNKNOWN] = "not on record",
    };
    struct flp_stack_kind all[FLP_COUNT(meanings)];
    int64_t is_listed[FLP_COUNT(meanings)];
    for (uint32_t kind = 0; kind < FLP_COUNT(meanings); kind++) {
        const char *name = flp_cause_kind_name(kind);
        all[kind] = (struct flp_stack_kind){ name, name, meanings[kind] };
        is_listed[kind] = kinds >> kind & 1;
    }
    flp_stack_legend(out, all, is_listed, FLP_COUNT(meanings));
}

void flp_stack_parts(const struct flp_stack *stack, const struct flp_stack_kind *kinds,
                     const int64_t *ns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const double share = (double)ns[i] / stack->longest_ns;
        const struct flp_shown time = flp_show_ns(ns[i]);
        if (share >= LEAST_SHARE_DRAWN)
            flp_html(stack->out,
                     "<i class=\"%s\" style=\"width:%.2f%%\" title=\"%s: %s\"><span>%s "
                     "<small>%s</small></span></i>",
                     kinds[i].style, 100 * share, kinds[i].name, time.text, kinds[i].name,
                     time.text);
    }
}

void flp_stack_legend(FILE *out, const struct flp_stack_kind *kinds, const int64_t *ns,
                      size_t count)
{
    fputs("<ul class=\"legend\">", out);
    for (size_t i = 0; i < count; i++)
        if (ns[i] > 0)
            flp_html(out, "<li><i class=\"%s\"></i><b>%s</b> %s", kinds[i].style, kinds[i].name,
                     kinds[i].meaning);
    fputs("</ul>\n", out);
}
