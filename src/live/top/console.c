#include "live/top/console.h"

#include "base/thread.h"
#include "base/units.h"
#include "present/text/page.h"

#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define POLL_MS 50
/* A child of the command may outlive it, and never stop writing. */
#define MAX_LAST_READS 64
#define ESCAPE '\033'

enum reading { TEXT, AFTER_ESCAPE, IN_SEQUENCE, IN_STRING };

struct flp_console {
    int master, slave;
    pthread_t thread;
    bool has_thread;
    atomic_bool stopping;
    pthread_mutex_t lock; /* guards the rest */
    FILE *passing_to;
    enum reading reading;
    bool has_returned;
    uint64_t finished_lines, revision;
    size_t length; /* of the unfinished line */
    char lines[FLP_CONSOLE_LINES][FLP_CONSOLE_LINE_BYTES];
};

static char *line_at(struct flp_console *console, uint64_t number)
{
    return console->lines[number % FLP_CONSOLE_LINES];
}

static void finish_line(struct flp_console *console)
{
    *line_at(console, ++console->finished_lines) = '\0';
    console->length = 0;
}

/* After a carriage return the line is written anew, as a progress figure is. */
static enum reading take_text(struct flp_console *console, char byte)
{
    console->has_returned |= byte == '\r';
    if (byte == '\n') {
        finish_line(console);
    } else if (byte == '\t' || (unsigned char)byte >= ' ') {
        if (console->has_returned)
            console->length = 0;
        console->has_returned = false;
        if (console->length == FLP_CONSOLE_LINE_BYTES - 1)
            finish_line(console);
        char *line = line_at(console, console->finished_lines);
        line[console->length++] = (char)(byte == '\t' ? ' ' : byte);
        line[console->length] = '\0';
    }
    return byte == ESCAPE ? AFTER_ESCAPE : TEXT;
}

static enum reading take_byte(struct flp_console *console, char byte)
{
    if (byte == '\n' || byte == ESCAPE)
        return take_text(console, byte);
    switch (console->reading) {
    case AFTER_ESCAPE:
        return byte == '['   ? IN_SEQUENCE
               : byte == ']' ? IN_STRING
               : byte >= '0' ? TEXT
                             : AFTER_ESCAPE;
    case IN_SEQUENCE:
        return byte >= '@' ? TEXT : IN_SEQUENCE;
    case IN_STRING:
        return byte == '\a' ? TEXT : IN_STRING;
    default:
        return take_text(console, byte);
    }
}

static void take(struct flp_console *console, const char *bytes, size_t size)
{
    pthread_mutex_lock(&console->lock);
    if (console->passing_to) {
        fwrite(bytes, 1, size, console->passing_to);
        fflush(console->passing_to);
    } else {
        for (size_t i = 0; i < size; i++)
            console->reading = take_byte(console, bytes[i]);
        console->revision++;
    }
    pthread_mutex_unlock(&console->lock);
}

static void *listen_in(void *argument)
{
    struct flp_console *console = argument;
    for (int last_reads = 0; last_reads < MAX_LAST_READS;) {
        const bool is_stopping = atomic_load(&console->stopping);
        struct pollfd output = { .fd = console->master, .events = POLLIN };
        char bytes[4096];
        const bool is_ready = poll(&output, 1, is_stopping ? 0 : POLL_MS) > 0;
        const ssize_t size = is_ready ? read(console->master, bytes, sizeof bytes) : 0;
        if (size > 0)
            take(console, bytes, (size_t)size);
        else if (is_ready || is_stopping)
            break;
        last_reads += is_stopping;
    }
    return NULL;
}

static bool open_terminal(struct flp_console *console)
{
    char name[64];
    console->master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (console->master >= 0 && grantpt(console->master) == 0 && unlockpt(console->master) == 0 &&
        ptsname_r(console->master, name, sizeof name) == 0)
        console->slave = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC);
    return console->slave >= 0;
}

enum flp_status flp_console_new(struct flp_console **out, struct flp_error *err)
{
    struct flp_console *console = *out = calloc(1, sizeof *console);
    if (!console)
        return flp_fail_memory(err);
    console->master = console->slave = -1;
    pthread_mutex_init(&console->lock, NULL);
    if (!open_terminal(console))
        return flp_fail_errno(err, "cannot open a terminal for the command's output");
    errno = flp_thread_start(&console->thread, listen_in, console);
    console->has_thread = errno == 0;
    return console->has_thread ? FLP_OK : flp_fail_errno(err, "cannot start a thread");
}

int flp_console_fd(const struct flp_console *console)
{
    return console->slave;
}

static uint64_t first_kept(const struct flp_console *console)
{
    return console->finished_lines - FLP_MIN(console->finished_lines, FLP_CONSOLE_LINES - 1);
}

static size_t count_kept(const struct flp_console *console)
{
    return (size_t)(console->finished_lines - first_kept(console)) + (console->length > 0);
}

size_t flp_console_count(struct flp_console *console, uint64_t *revision)
{
    pthread_mutex_lock(&console->lock);
    const size_t count = count_kept(console);
    *revision = console->revision;
    pthread_mutex_unlock(&console->lock);
    return count;
}

void flp_console_line(struct flp_console *console, size_t index, char line[FLP_CONSOLE_LINE_BYTES])
{
    pthread_mutex_lock(&console->lock);
    memcpy(line, line_at(console, first_kept(console) + index), FLP_CONSOLE_LINE_BYTES);
    pthread_mutex_unlock(&console->lock);
}

void flp_console_pass_on(struct flp_console *console, FILE *out)
{
    pthread_mutex_lock(&console->lock);
    const uint64_t first = first_kept(console);
    if (first)
        fprintf(out, "(%s earlier line%s not kept; redirect the output to keep it all)\n",
                flp_show_count(first).text, first == 1 ? " was" : "s were");
    for (size_t i = 0; i < count_kept(console); i++) {
        flp_put_text(out, line_at(console, first + i), SIZE_MAX);
        putc('\n', out);
    }
    fflush(out);
    console->passing_to = out;
    pthread_mutex_unlock(&console->lock);
}

void flp_console_free(struct flp_console *console)
{
    if (!console)
        return;
    atomic_store(&console->stopping, true);
    if (console->has_thread)
        pthread_join(console->thread, NULL);
    if (console->slave >= 0)
        close(console->slave);
    if (console->master >= 0)
        close(console->master);
    pthread_mutex_destroy(&console->lock);
    free(console);
}
