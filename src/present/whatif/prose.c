/* The sentences that lead a forecast. */
#include "present/whatif/whatif.h"

/* A smaller change is told as none. */
#define NOTABLE_CHANGE 0.01

const char *flp_whatif_target_name(const struct flp_whatif *whatif, const struct flp_change *target,
                                   struct flp_shown *room)
{
    if (target->kind == FLP_CHANGE_CLASS)
        return flp_work_class_name(target->subject);
    if (target->kind != FLP_CHANGE_RANK || !whatif->world)
        return flp_view_label(whatif->view, target->subject);
    snprintf(room->text, sizeof room->text, "@rank:%u",
             whatif->world->job->ranks.at[target->subject]);
    return room->text;
}

struct clause {
    char text[160];
};

/* "go from 20.0 to 30.0 fps (+50%)", or "stay at 20.0 fps". */
static struct clause going(struct flp_shown from, struct flp_shown to, const char *unit,
                           double change)
{
    struct clause clause;
    if (fabs(change) < NOTABLE_CHANGE)
        snprintf(clause.text, sizeof clause.text, "stay at %s%s", to.text, unit);
    else
        snprintf(clause.text, sizeof clause.text, "go from %s to %s%s (%s)", from.text, to.text,
                 unit, flp_show_change(change).text);
    return clause;
}

static struct clause going_ns(int64_t from, int64_t to)
{
    return going(flp_show_ns(from), flp_show_ns(to), "",
                 from == to ? 0 : (double)to / (double)from - 1);
}

static const char *time_name(const struct flp_world *world)
{
    return world->steps.laps.count ? "step time" : "job's time";
}

static double log_ratio(double a, double b)
{
    return a > 0 && b > 0 ? fabs(log(a / b)) : 0;
}

double flp_whatif_change_on(const struct flp_forecast *forecast, const struct flp_path_row *like)
{
    const struct flp_path_row *before = flp_outcome_path(&forecast->replayed, like);
    const struct flp_path_row *after = flp_outcome_path(&forecast->predicted, like);
    if (!before || !after)
        return -1;
    return 4 * log_ratio(after->fps, before->fps) +
           log_ratio((double)after->latency.p50, (double)before->latency.p50);
}

/* Of the replayed ones that still exist; NULL if there is none. */
static const struct flp_path_row *most_changed_path(const struct flp_whatif *whatif)
{
    const struct flp_forecast *forecast = whatif->forecast;
    const struct flp_path_row *most = NULL;
    double most_change = -1;
    for (size_t i = 0; i < forecast->replayed.paths.count; i++) {
        const struct flp_path_row *path = &forecast->replayed.paths.at[i];
        if (!whatif->world && !flp_view_shows_source(whatif->view, path->source))
            continue;
        const double change = flp_whatif_change_on(forecast, path);
        most = change > most_change ? path : most;
        most_change = fmax(most_change, change);
    }
    return most;
}

static void say_next_bottleneck(struct flp_page *page, const struct flp_whatif *whatif)
{
    const struct flp_outcome *after = &whatif->forecast->predicted;
    const char *name = flp_view_label(whatif->view, after->bottleneck);
    const char *still =
        after->bottleneck == whatif->forecast->recorded.bottleneck ? "still" : "then";
    if (after->bottleneck && whatif->world)
        flp_page_say(page, FLP_PLAIN,
                     "The stage with most of the critical path would %s be `%.200s`.", still, name);
    else if (whatif->forecast->doubts.would_saturate && !after->keeps_up)
        flp_page_say(page, FLP_PLAIN, "The CPU would limit the pipeline, with %s cores busy.",
                     flp_show_number(after->cpu_cores).text);
    else if (after->bottleneck)
        flp_page_say(page, FLP_PLAIN, "`%s` would %s limit the pipeline.", name, still);
    else if (after->keeps_up)
        flp_page_say(page, FLP_PLAIN, "The pipeline would keep up with its sources.");
}

static void say_headroom(struct flp_page *page, const struct flp_whatif *whatif)
{
    const struct flp_headroom *room = &whatif->forecast->headroom;
    const char *name = flp_view_label(whatif->view, room->source);
    if (room->fit == room->asked)
        flp_page_say(page, FLP_BOLD, "All %u copies of `%.200s` would %s, at %s fps each.",
                     room->asked, name,
                     whatif->forecast->predicted.keeps_up ? "fit" : "be as fast as one alone",
                     flp_show_number(room->fps_each).text);
    else
        flp_page_say(page, FLP_BOLD,
                     "Only %u of %u copies of `%.200s` would fit, at %s fps each. All %u would get "
                     "%s fps each.",
                     room->fit, room->asked, name, flp_show_number(room->fps_alone).text,
                     room->asked, flp_show_number(room->fps_each).text);
}

static void say_change(struct flp_page *page, const struct flp_whatif *whatif)
{
    const struct flp_forecast *forecast = whatif->forecast;
    const struct flp_path_row *before = most_changed_path(whatif);
    const struct flp_path_row *after =
        before ? flp_outcome_path(&forecast->predicted, before) : NULL;
    if (forecast->headroom.source)
        say_headroom(page, whatif);
    else if (!after)
        flp_page_say(
            page, FLP_BOLD, "The run's time would %s.",
            going_ns(forecast->replayed.duration_ns, forecast->predicted.duration_ns).text);
    else if (whatif->world)
        flp_page_say(page, FLP_BOLD, "The %s would %s.", time_name(whatif->world),
                     going_ns(before->latency.mean, after->latency.mean).text);
    else
        flp_page_say(page, FLP_BOLD, "%s's rate would %s, and its median latency would %s.",
                     flp_view_label(whatif->view, before->source),
                     going(flp_show_number(before->fps), flp_show_number(after->fps), " fps",
                           after->fps / before->fps - 1)
                         .text,
                     going_ns(before->latency.p50, after->latency.p50).text);
    if (!flp_doubts_are_grave(&forecast->doubts))
        say_next_bottleneck(page, whatif);
}

static void say_best_gain(struct flp_page *page, const struct flp_whatif *whatif)
{
    const struct flp_forecast *forecast = whatif->forecast;
    const struct flp_gain *gain = forecast->gains.count ? forecast->gains.at : NULL;
    if (!gain || !(gain->raises_rate || gain->lowers_latency)) {
        flp_page_say(page, FLP_BOLD, "%s",
                     gain ? "Speeding up any one stage would gain nothing."
                          : "There are no gains to rank.");
        return;
    }
    const struct flp_gain_point now = gain->curve[0], best = gain->curve[FLP_GAIN_AT_BEST];
    const bool tells_rate = gain->raises_rate && !whatif->world;
    struct flp_shown room;
    flp_page_say(page, FLP_BOLD, "Speeding up `%.200s` gains most: at best the %s would %s.",
                 flp_whatif_target_name(whatif, &gain->target, &room),
                 tells_rate ? (forecast->replayed.paths.count > 1 ? "paths' total rate" : "rate")
                 : whatif->world ? time_name(whatif->world)
                                 : "median latency",
                 tells_rate ? going(flp_show_number(now.fps), flp_show_number(best.fps), " fps",
                                    best.fps / now.fps - 1)
                                  .text
                            : going_ns(llround(flp_whatif_time_at(whatif, now)),
                                       llround(flp_whatif_time_at(whatif, best)))
                                  .text);
    if (!isnan(gain->stops_at))
        flp_page_say(page, FLP_PLAIN, "That gain stops at %.1fx.", gain->stops_at);
}

void flp_whatif_say_verdict(struct flp_page *page, const struct flp_whatif *whatif)
{
    if (whatif->forecast->replay_error.is_notable)
        flp_page_say(page, FLP_WARNING,
                     "The unchanged replay does not match the trace, so this is a guess.");
    else if (flp_doubts_are_grave(&whatif->forecast->doubts))
        flp_page_say(page, FLP_WARNING, "This is a guess, for reasons that follow the figures.");
    if (whatif->has_changes)
        say_change(page, whatif);
    else
        say_best_gain(page, whatif);
}
