/* The words and units that all forms of a diff share. */
#include "present/diff/diff.h"

#include <math.h>

static struct flp_shown framed(const char *before, struct flp_shown figure, const char *after)
{
    struct flp_shown shown;
    snprintf(shown.text, sizeof shown.text, "%.1s%.26s%.4s", before, figure.text, after);
    return shown;
}

static struct flp_shown show_amount(enum flp_diff_measure measure, double value,
                                    const char *percent)
{
    if (!(fabs(value) < 0x1p62))
        return flp_show_number(NAN);
    if (measure == FLP_DIFF_DROPS)
        return framed("", flp_show_number(value * 100), percent);
    return measure == FLP_DIFF_FPS ? framed("", flp_show_number(value), " fps")
                                   : flp_show_ns(llround(value));
}

struct flp_shown flp_show_measure(enum flp_diff_measure measure, double value)
{
    return show_amount(measure, value, "%");
}

struct flp_shown flp_show_step(enum flp_diff_measure measure, double change)
{
    const char *sign = !(fabs(change) < 0x1p62) || change == 0 ? "" : change < 0 ? "-" : "+";
    return framed(sign, show_amount(measure, fabs(change), " pp"), "");
}

struct flp_shown flp_show_shift(enum flp_diff_measure measure, const struct flp_shift *shift)
{
    return measure == FLP_DIFF_DROPS ? flp_show_step(measure, shift->absolute.estimate)
                                     : flp_show_change(shift->relative.estimate);
}

struct flp_shown_bounds flp_show_bounds(enum flp_diff_measure measure,
                                        const struct flp_shift *shift)
{
    enum { WIDEST = 1000 }; /* times the old figure */
    struct flp_shown_bounds phrase = { "-" };
    const struct flp_interval *change = &shift->relative, *step = &shift->absolute;
    if (isnan(step->low))
        return phrase;
    if (measure == FLP_DIFF_DROPS)
        snprintf(phrase.text, sizeof phrase.text, "%s to %s",
                 flp_show_step(measure, step->low).text, flp_show_step(measure, step->high).text);
    else if (change->high > WIDEST)
        snprintf(phrase.text, sizeof phrase.text, "%s or more", flp_show_change(change->low).text);
    else
        snprintf(phrase.text, sizeof phrase.text, "%s to %s", flp_show_change(change->low).text,
                 flp_show_change(change->high).text);
    return phrase;
}

const char *flp_shift_verdict_name(enum flp_shift_verdict verdict)
{
    static const char *const names[] = { NULL, "same", "cannot tell", "better", "worse" };
    return names[verdict];
}

const char *flp_check_outcome_name(enum flp_check_outcome outcome)
{
    static const char *const names[] = { "passed", "cannot tell", "tripped", "gone" };
    return names[outcome];
}

bool flp_view_shows_facet(const struct flp_view *view, struct flp_facet facet)
{
    if (facet.kind == FLP_FACET_PATH || facet.kind == FLP_FACET_SOURCE)
        return flp_view_shows_source(view, facet.name);
    return facet.kind == FLP_FACET_RUN || flp_view_shows_stage(view, facet.name);
}
