#include "base/crew.h"

#include "base/thread.h"
#include "base/util.h"

#define MAX_THREADS 256
#define AHEAD_PER_THREAD 2

struct crew {
    struct flp_tasks *tasks;
    pthread_mutex_t lock;
    pthread_cond_t has_room, has_result;
    size_t begun, taken, end;
    size_t most_ahead;
    bool is_done[MAX_THREADS * AHEAD_PER_THREAD]; /* by index, modulo `most_ahead` */
};

static void *work(void *argument)
{
    struct crew *crew = argument;
    pthread_mutex_lock(&crew->lock);
    while (crew->begun < crew->end) {
        if (crew->begun - crew->taken == crew->most_ahead) {
            pthread_cond_wait(&crew->has_room, &crew->lock);
            continue;
        }
        const size_t index = crew->begun++;
        pthread_mutex_unlock(&crew->lock);
        crew->tasks->work(crew->tasks, index);
        pthread_mutex_lock(&crew->lock);
        crew->is_done[index % crew->most_ahead] = true;
        pthread_cond_signal(&crew->has_result);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static void take_results(struct crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    while (crew->taken < crew->end) {
        bool *is_done = &crew->is_done[crew->taken % crew->most_ahead];
        while (!*is_done)
            pthread_cond_wait(&crew->has_result, &crew->lock);
        *is_done = false;
        pthread_mutex_unlock(&crew->lock);
        const bool goes_on = crew->tasks->take(crew->tasks, crew->taken);
        pthread_mutex_lock(&crew->lock);
        crew->taken++;
        crew->end = goes_on ? crew->end : 0;
        pthread_cond_broadcast(&crew->has_room);
    }
    pthread_mutex_unlock(&crew->lock);
}

static void work_alone(struct flp_tasks *tasks)
{
    for (size_t i = 0; i < tasks->count; i++) {
        tasks->work(tasks, i);
        if (!tasks->take(tasks, i))
            return;
    }
}

void flp_crew_run(struct flp_tasks *tasks, size_t threads)
{
    threads = FLP_MIN(threads, FLP_MIN(tasks->count, MAX_THREADS));
    struct crew crew = { .tasks = tasks,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .has_room = PTHREAD_COND_INITIALIZER,
                         .has_result = PTHREAD_COND_INITIALIZER,
                         .end = tasks->count,
                         .most_ahead = threads * AHEAD_PER_THREAD };
    pthread_t workers[MAX_THREADS];
    size_t started = 0;
    while (threads > 1 && started < threads &&
           flp_thread_start(&workers[started], work, &crew) == 0)
        started++;
    if (started)
        take_results(&crew);
    else
        work_alone(tasks);
    while (started)
        pthread_join(workers[--started], NULL);
}
