#include "cli/common/cli.h"

#include "cli/common/progress.h"

#include <stdarg.h>

static _Thread_local struct flp_buffer *held;

static void voice(const char *line)
{
    cli_progress_hide();
    fputs("flowprof: ", stderr);
    flp_put_text(stderr, line, SIZE_MAX);
    putc('\n', stderr);
    cli_progress_show();
}

void cli_hold_complaints(struct flp_buffer *complaints)
{
    held = complaints;
}

bool cli_voice_complaints(const struct flp_buffer *complaints)
{
    for (size_t at = 0; at < complaints->size;
         at += strlen((const char *)complaints->data + at) + 1)
        voice((const char *)complaints->data + at);
    if (complaints->failed)
        voice("out of memory");
    return !complaints->failed;
}

void cli_warn(const char *format, ...)
{
    char line[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    if (held)
        flp_put_bytes(held, (struct flp_bytes){ (const uint8_t *)line, strlen(line) + 1 });
    else
        voice(line);
}

int cli_finish_page(const struct flp_page *page, int exit_code)
{
    if (fflush(page->out) != 0 || ferror(page->out))
        return cli_fail("cannot write the output: %m");
    return page->failed ? cli_fail_memory() : exit_code;
}
