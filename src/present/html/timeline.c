/* The timeline. A script draws it; this says what it holds, and how to see the rest. */
#include "present/html/sections.h"
#include "present/html/timeline_data.h"

#include <inttypes.h>

static void put_extent(struct flp_page *page, const struct flp_report_input *input)
{
    static const char *const around[] = { [FLP_FOCUS_START] = "at its start",
                                          [FLP_FOCUS_SPAN] = "around the spans with most self time",
                                          [FLP_FOCUS_ITEM] = "around the slowest items" };
    const struct flp_survey *survey = &input->report->survey;
    const struct flp_detail *detail = &survey->detail;
    const char *whole = input->skipped_ns || input->cut_at_ns ? "window" : "trace";
    if (flp_detail_is_whole(detail))
        flp_page_say(page, FLP_DIM, "The page holds the whole %s.", whole);
    else
        flp_page_say(page, FLP_DIM,
                     "The %s is too long to hold whole. The page has each lane's use over all "
                     "%s, and full detail in %zu stretch%s %s, marked in the overview.",
                     whole, flp_show_ns(survey->end).text, detail->window_count,
                     detail->window_count == 1 ? "" : "es", around[detail->windows[0].focus.kind]);
    if (survey->lacks_lanes)
        flp_page_say(page, FLP_WARNING, "Only the first %s lanes are shown.",
                     flp_show_count(FLP_SURVEY_LANES).text);
    if (detail->left_out)
        flp_page_say(page, FLP_WARNING,
                     "So many spans were open at once that %s are missing from the detail.",
                     flp_show_count(detail->left_out).text);
}

static void put_focus(FILE *out, const struct flp_focus *focus, const struct flp_view *view)
{
    flp_html(out,
             "<button data-item=\"%" PRIu64 "\" data-from=\"%" PRId64 "\" data-to=\"%" PRId64 "\">",
             focus->item, focus->start, focus->end);
    flp_html_text_within(out, flp_view_label(view, focus->place), 32);
    if (focus->kind == FLP_FOCUS_ITEM)
        flp_html(out, ":%" PRIu64, focus->number);
    flp_html(out, " <small>%s</small></button>", flp_show_ns(focus->weight).text);
}

static void put_focuses(FILE *out, const struct flp_detail *detail, const struct flp_view *view)
{
    fputs("<p class=\"focuses\" hidden>", out);
    for (size_t i = 0; i < detail->window_count; i++) {
        const struct flp_focus *focus = &detail->windows[i].focus;
        if (focus->kind == FLP_FOCUS_START || focus->kind != detail->windows[0].focus.kind)
            break;
        if (i == 0)
            flp_html(out, "<small>%s</small>",
                     focus->kind == FLP_FOCUS_ITEM ? "Slow items" : "Most self time");
        put_focus(out, focus, view);
    }
    fputs("</p>\n", out);
}

/* The script keeps the stretch the same as the one in view. */
static void put_command(FILE *out, const struct flp_report_input *input)
{
    flp_html(out,
             "<p class=\"dim\">To see any stretch in Perfetto, in full:</p><p class=\"export\">"
             "<code>flowprof convert --to perfetto -o stretch.pftrace <span>--from %" PRId64
             "ns --to-time %" PRId64 "ns</span> %s</code></p>\n",
             input->skipped_ns, input->skipped_ns + input->report->survey.end + 1,
             input->arguments);
}

static void write_timeline(struct flp_page *page, const struct flp_report_input *input)
{
    put_extent(page, input);
    put_focuses(page->out, &input->report->survey.detail, input->view);
    fputs("<noscript><p>The timeline needs scripts.</p></noscript><div class=\"timeline\"></div>\n",
          page->out);
    put_command(page->out, input);
    page->failed |= !flp_timeline_write_data(page->out, input);
}

static bool has_timeline(const struct flp_report_input *input)
{
    return input->report->survey.detail.shapes.count > 0;
}

const struct flp_report_section flp_timeline_section = { { "timeline", "Timeline" },
                                                         has_timeline,
                                                         write_timeline };
