/* 256 cameras, each on its own thread, through ten stages and two queues.
 * Usage: FPS FRAMES_EACH LIVES RENAMING
 * Each camera comes LIVES times, on a new thread each time. RENAMING is 1 to keep its name, 2 for a
 * new name each time, and 3 for that in a new process. */
#include "program.h"

#include <flowprof/flowprof.h>

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CAMERAS = 256, STAGES = 10, EVENTS_PER_FRAME = 2 * STAGES + 6, MOST_WAKINGS_A_SECOND = 30 };
enum { SAME_NAMES = 1, NEW_NAMES, NEW_PROCESSES };

struct camera {
    pthread_t thread;
    flp_stage source;
    int64_t start;
};

static int64_t fps, frames;
static flp_stage stages[STAGES];
static flp_stream queues[2];

static void pass_frame(const struct camera *camera, int64_t due)
{
    const flp_item frame = flp_born_due(camera->source, due);
    for (int stage = 0; stage < STAGES; stage++) {
        if (stage == 3 || stage == 6) {
            flp_send(queues[stage == 6], frame);
            flp_receive(queues[stage == 6], frame);
        }
        flp_begin(stages[stage], frame);
        flp_end();
    }
    flp_done(stages[STAGES - 1], frame);
}

/* A fast camera gives its frames in bursts, so that the time does not all go to waking. */
static void *run_camera(void *argument)
{
    const struct camera *camera = argument;
    const int64_t burst = FLP_MAX(fps / MOST_WAKINGS_A_SECOND, 1);
    for (int64_t frame = 0; frame < frames; frame++) {
        const int64_t due = camera->start + frame * FLP_SECOND / fps;
        if (frame % burst == 0)
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                            &(struct timespec){ due / FLP_SECOND, due % FLP_SECOND }, NULL);
        pass_frame(camera, due);
    }
    return NULL;
}

static void run_cameras(int64_t first_number)
{
    static struct camera cameras[CAMERAS];
    char name[32];
    for (int i = 0; i < STAGES; i++) {
        snprintf(name, sizeof name, "stage%d", i);
        stages[i] = flp_declare_stage(name, NULL);
    }
    queues[0] = flp_declare_stream("decoded", NULL);
    queues[1] = flp_declare_stream("detected", NULL);
    const int64_t start = flp_clock_ns(CLOCK_MONOTONIC);
    for (int i = 0; i < CAMERAS; i++) {
        snprintf(name, sizeof name, "camera%" PRId64, first_number + i);
        cameras[i].source = flp_declare_source(name, NULL);
        cameras[i].start = start + i * FLP_SECOND / MOST_WAKINGS_A_SECOND / CAMERAS;
        if (pthread_create(&cameras[i].thread, NULL, run_camera, &cameras[i]) != 0)
            exit(2);
    }
    for (int i = 0; i < CAMERAS; i++)
        pthread_join(cameras[i].thread, NULL);
}

static void run_cameras_in_child(int64_t first_number)
{
    const pid_t child = fork();
    if (child == 0) {
        run_cameras(first_number);
        _exit(0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
        exit(2);
}

/* It then lingers, so that the last figures can be fetched. */
int main(int argc, char **argv)
{
    fps = bench_count(argc, argv, 1);
    frames = bench_count(argc, argv, 2);
    const int64_t lives = bench_count(argc, argv, 3), renaming = bench_count(argc, argv, 4);
    for (int64_t life = 0; life < lives; life++)
        (renaming == NEW_PROCESSES ? run_cameras_in_child
                                   : run_cameras)(renaming == SAME_NAMES ? 0 : life * CAMERAS);
    bench_report("events", lives * CAMERAS * frames * EVENTS_PER_FRAME);
    fflush(stdout);
    pause();
    return 0;
}
