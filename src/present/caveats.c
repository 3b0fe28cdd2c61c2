#include "present/caveats.h"

#include <stdarg.h>

void flp_caveat(struct flp_caveats *caveats, const char *format, ...)
{
    char sentence[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    if (caveats->page)
        flp_page_say(caveats->page, FLP_WARNING, "%s", sentence);
    else
        flp_json_text(caveats->json, NULL, sentence);
}

void flp_caveats_of_input(struct flp_caveats *caveats, const struct flp_view *view)
{
    if (view->damaged)
        flp_caveat(caveats, "The input is damaged or cut short: this is what could be read.");
    for (size_t i = 0; i < view->catalog->metadata.count; i++)
        if (flp_view_caveat(view, i))
            flp_caveat(caveats, "%s", flp_view_caveat(view, i));
}

void flp_open_result(struct flp_json *json, const struct flp_view *view)
{
    flp_json_open(json, NULL, '{');
    flp_json_bool(json, "damaged", view->damaged);
}

void flp_close_result(struct flp_json *json, const struct flp_view *view)
{
    flp_json_open(json, "caveats", '[');
    flp_caveats_of_input(&(struct flp_caveats){ .json = json }, view);
    flp_json_close(json, ']');
    flp_json_close(json, '}');
}
