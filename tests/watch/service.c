/* A pipeline that runs until its input ends: two cameras at 50 fps feed one detector, which takes
 * 2 ms a frame. Each line of input is an order, and is answered with "on" or "off". */
#include <flowprof/flowprof.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MS INT64_C(1000000)
#define CAMERAS 2

struct frame {
    flp_item item;
    long number;
};

static int queue[2];
static flp_stage cameras[CAMERAS], detector, display;
static flp_stream frames;
static atomic_long stall_ms, to_drop, muted;

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static void sleep_until(int64_t time)
{
    const struct timespec until = { time / (1000 * MS), time % (1000 * MS) };
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) != 0)
        continue;
}

static void *capture(void *unused)
{
    const int64_t start = now();
    for (long number = 0;; number++) {
        const int64_t due = start + number * 10 * MS;
        flp_wait(FLP_WAIT_CLOCK, 0);
        sleep_until(due);
        flp_resume();
        if (number % CAMERAS == 1 && muted)
            continue;
        const struct frame frame = { flp_born_due(cameras[number % CAMERAS], due), number };
        flp_send(frames, frame.item);
        if (write(queue[1], &frame, sizeof frame) != sizeof frame)
            return unused;
    }
}

static void *detect(void *unused)
{
    const flp_key number = flp_declare_key("number");
    for (struct frame frame; read(queue[0], &frame, sizeof frame) == sizeof frame;) {
        flp_begin(detector, frame.item);
        flp_attribute_int(number, frame.number);
        sleep_until(now() + (2 + atomic_exchange(&stall_ms, 0)) * MS);
        flp_end();
        if (to_drop > 0 && to_drop--)
            flp_drop(detector, frame.item, FLP_DROP_LATE);
        else
            flp_done(display, frame.item);
    }
    return unused;
}

static void obey(const char *order, const char *value)
{
    const long number = strtol(value, NULL, 10);
    if (strcmp(order, "stall") == 0)
        stall_ms = number;
    else if (strcmp(order, "drop") == 0)
        to_drop = number;
    else if (strcmp(order, "mute") == 0)
        muted = number;
    else if (strcmp(order, "say") == 0)
        fprintf(stderr, "%s\n", value);
    else if (strcmp(order, "abort") == 0)
        abort();
    else if (strcmp(order, "exit") == 0)
        _exit((int)number);
    for (long i = 0; strcmp(order, "spans") == 0 && i < number; i++) {
        flp_begin(flp_declare_stage("burst", NULL), 0);
        flp_end();
    }
}

/* The arguments are the cameras' names, then a file to take orders from. */
int main(int argc, char **argv)
{
    for (int i = 0; i < CAMERAS; i++)
        cameras[i] = flp_declare_source(i + 1 < argc ? argv[i + 1] : i ? "cam1" : "cam0", NULL);
    detector = flp_declare_stage("detect", NULL);
    display = flp_declare_stage("display", NULL);
    frames = flp_declare_stream("frames", NULL);
    flp_metadata("site", "yard");
    FILE *orders = argc > CAMERAS + 1 ? fopen(argv[CAMERAS + 1], "r+") : stdin;
    pthread_t thread;
    if (!orders || pipe(queue) != 0 || pthread_create(&thread, NULL, capture, NULL) != 0 ||
        pthread_create(&thread, NULL, detect, NULL) != 0)
        return 1;
    for (char line[256]; fgets(line, sizeof line, orders); fflush(stdout)) {
        char *value = line;
        line[strcspn(line, "\n")] = '\0';
        const char *order = strsep(&value, " ");
        obey(order, value ? value : "");
        puts(flp_recording() ? "on" : "off");
    }
    _exit(0);
}
