/* A chain of threads with queues between them, as the command line describes it.
 * Usage: NAME:KEY=VALUE,... ...     The first is the source, and the last is the sink.
 *
 * Any:        ms (a call's median length), cpu (1 to spend it computing, not asleep)
 * The source: items, fps (0 for as fast as it can), burst (items that are due at once)
 * The others: queue (its input's capacity), leaky (1 to drop the oldest), workers, batch,
 *             locked (1 if its workers take turns) */
#include "jitter.h"
#include "program.h"

#include <flowprof/flowprof.h>

#include <pthread.h>
#include <string.h>

enum { MAX_LINKS = 16, MAX_WORKERS = 16, MAX_CAPACITY = 256, MAX_BATCH = 16 };

struct link {
    const char *settings;
    flp_stage stage;
    flp_stream stream;
    struct link *next; /* NULL for the sink */
    struct bench_random random;

    pthread_mutex_t turn; /* held for each call, if it is locked */
    pthread_mutex_t lock; /* over its input and `random` */
    pthread_cond_t filled, emptied;
    flp_item queue[MAX_CAPACITY];
    int head, count, capacity, senders;
};

static double setting(const struct link *link, const char *key, double otherwise)
{
    for (const char *at = link->settings; *at; at += strcspn(at, ","), at += *at == ',')
        if (strncmp(at, key, strlen(key)) == 0)
            return strtod(at + strlen(key), NULL);
    return otherwise;
}

static int bounded_setting(const struct link *link, const char *key, int otherwise, int most)
{
    return (int)fmax(1, fmin(setting(link, key, otherwise), most));
}

static void sleep_until(int64_t time)
{
    const struct timespec until = { time / FLP_SECOND, time % FLP_SECOND };
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void work(struct link *link, flp_item item)
{
    pthread_mutex_lock(&link->lock);
    const int64_t ns =
        bench_jitter(&link->random, (int64_t)(setting(link, "ms=", 0) * (double)FLP_MS));
    pthread_mutex_unlock(&link->lock);
    const bool is_locked = setting(link, "locked=", 0) > 0;
    if (is_locked) {
        flp_wait(FLP_WAIT_LOCK, link->stage);
        pthread_mutex_lock(&link->turn);
        flp_resume();
    }
    flp_sample_cpu();
    flp_begin(link->stage, item);
    if (setting(link, "cpu=", 0) > 0)
        for (const int64_t end = flp_clock_ns(CLOCK_THREAD_CPUTIME_ID) + ns;
             flp_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
            continue;
    else if (ns > 0)
        sleep_until(flp_clock_ns(CLOCK_MONOTONIC) + ns);
    if (!link->next)
        flp_done(link->stage, item);
    flp_end();
    flp_sample_cpu();
    if (is_locked)
        pthread_mutex_unlock(&link->turn);
}

static flp_item remove_oldest(struct link *link)
{
    const flp_item item = link->queue[link->head];
    link->head = (link->head + 1) % MAX_CAPACITY;
    link->count--;
    return item;
}

static void put(struct link *link, flp_item item)
{
    flp_send(link->stream, item);
    flp_wait(FLP_WAIT_FULL, link->stream);
    pthread_mutex_lock(&link->lock);
    if (link->count == link->capacity && setting(link, "leaky=", 0) > 0)
        flp_drop(link->stream, remove_oldest(link), FLP_DROP_OVERFLOW);
    while (link->count == link->capacity)
        pthread_cond_wait(&link->emptied, &link->lock);
    link->queue[(link->head + link->count++) % MAX_CAPACITY] = item;
    pthread_mutex_unlock(&link->lock);
    pthread_cond_signal(&link->filled);
    flp_resume();
}

/* False once the input has ended. */
static bool get(struct link *link, flp_item *item)
{
    flp_wait(FLP_WAIT_EMPTY, link->stream);
    pthread_mutex_lock(&link->lock);
    while (link->count == 0 && link->senders > 0)
        pthread_cond_wait(&link->filled, &link->lock);
    flp_resume();
    const bool has_item = link->count > 0;
    if (has_item) {
        *item = remove_oldest(link);
        flp_receive(link->stream, *item);
    }
    pthread_mutex_unlock(&link->lock);
    pthread_cond_signal(&link->emptied);
    return has_item;
}

static void hang_up(struct link *link)
{
    pthread_mutex_lock(&link->lock);
    link->senders--;
    pthread_mutex_unlock(&link->lock);
    pthread_cond_broadcast(&link->filled);
}

static void pass_batch(struct link *link, const flp_item *items, int count)
{
    const flp_item batch = flp_derive(items, (size_t)count);
    work(link, batch);
    for (int i = 0; i < count; i++) {
        flp_release(items[i]);
        if (link->next)
            put(link->next, flp_derive_part(batch, (uint32_t)i));
    }
    if (link->next)
        flp_release(batch);
}

static void *serve(void *argument)
{
    struct link *link = argument;
    const int size = bounded_setting(link, "batch=", 1, MAX_BATCH);
    flp_item items[MAX_BATCH];
    for (int count = 0; get(link, &items[count]); count %= size) {
        if (++count < size)
            continue;
        if (size > 1) {
            pass_batch(link, items, size);
            continue;
        }
        work(link, items[0]);
        if (link->next)
            put(link->next, items[0]);
    }
    if (link->next)
        hang_up(link->next);
    return NULL;
}

static void produce(struct link *source)
{
    const int64_t start = flp_clock_ns(CLOCK_MONOTONIC) + FLP_MS;
    const double fps = setting(source, "fps=", 0);
    const int burst = bounded_setting(source, "burst=", 1, MAX_CAPACITY);
    for (int i = 0; i < (int)setting(source, "items=", 100); i++) {
        const int64_t due =
            fps > 0 ? start + (int64_t)((i - i % burst) * (double)FLP_SECOND / fps) : 0;
        flp_wait(FLP_WAIT_CLOCK, source->stage);
        sleep_until(due);
        work(source, 0);
        put(source->next, due ? flp_born_due(source->stage, due) : flp_born(source->stage));
    }
    hang_up(source->next);
}

static void set_up(struct link *link, char *word, const struct link *previous)
{
    char *colon = strchr(word, ':'), name[64];
    link->settings = colon ? colon + 1 : "";
    if (colon)
        *colon = '\0';
    link->stage = previous ? flp_declare_stage(word, NULL) : flp_declare_source(word, NULL);
    link->random = (struct bench_random){ { 1, 2, (unsigned short)link->stage } };
    link->capacity = bounded_setting(link, "queue=", 4, MAX_CAPACITY);
    link->senders = previous ? bounded_setting(previous, "workers=", 1, MAX_WORKERS) : 0;
    pthread_mutex_init(&link->turn, NULL);
    pthread_mutex_init(&link->lock, NULL);
    pthread_cond_init(&link->filled, NULL);
    pthread_cond_init(&link->emptied, NULL);
    const struct flp_stream_opts opts = { .size = sizeof opts,
                                          .capacity = (uint64_t)link->capacity,
                                          .when_full = setting(link, "leaky=", 0) > 0
                                                           ? FLP_FULL_DROPS_OLDEST
                                                           : FLP_FULL_BLOCKS };
    snprintf(name, sizeof name, "to_%s", word);
    link->stream = previous ? flp_declare_stream(name, &opts) : 0;
}

int main(int argc, char **argv)
{
    static struct link links[MAX_LINKS];
    static pthread_t threads[MAX_LINKS * MAX_WORKERS];
    const int count = argc - 1;
    if (count < 2 || count > MAX_LINKS) {
        fprintf(stderr, "%s: give 2 to %d stages\n", argv[0], MAX_LINKS);
        return 2;
    }
    for (int i = 0; i < count; i++) {
        links[i].next = i + 1 < count ? &links[i + 1] : NULL;
        set_up(&links[i], argv[i + 1], i ? &links[i - 1] : NULL);
    }
    size_t started = 0;
    for (int i = 1; i < count; i++)
        for (int n = bounded_setting(&links[i], "workers=", 1, MAX_WORKERS); n > 0; n--)
            if (pthread_create(&threads[started++], NULL, serve, &links[i]) != 0)
                return 1;
    produce(&links[0]);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return 0;
}
