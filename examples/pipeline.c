/* A camera, a detector and a display, each on its own thread, with bounded queues between them.
 * The lines that mention flp_ are all that profiling adds.
 *
 *     flowprof record -- build/bin/example-pipeline
 */
#include <flowprof/flowprof.h>

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <time.h>

enum { FRAMES = 100, CAPACITY = 4 };

struct frame {
    int number;
    flp_item item;
};

/* For one producer and one consumer. */
struct queue {
    struct frame slots[CAPACITY];
    unsigned head, tail;
    sem_t room, filled;
    flp_stream stream;
};

static struct queue captured, detected;

static void queue_init(struct queue *queue, const char *name)
{
    sem_init(&queue->room, 0, CAPACITY);
    sem_init(&queue->filled, 0, 0);
    const struct flp_stream_opts opts = { .size = sizeof opts, .capacity = CAPACITY };
    queue->stream = flp_declare_stream(name, &opts);
}

static void queue_push(struct queue *queue, struct frame frame)
{
    flp_send(queue->stream, frame.item);
    flp_wait(FLP_WAIT_FULL, queue->stream);
    sem_wait(&queue->room);
    flp_resume();
    queue->slots[queue->tail++ % CAPACITY] = frame;
    sem_post(&queue->filled);
}

static struct frame queue_pop(struct queue *queue)
{
    sem_wait(&queue->filled);
    const struct frame frame = queue->slots[queue->head++ % CAPACITY];
    sem_post(&queue->room);
    return frame;
}

static void pretend_to_work(long milliseconds)
{
    nanosleep(&(struct timespec){ .tv_nsec = milliseconds * 1000000 }, NULL);
}

static void *capture(void *unused)
{
    const flp_stage camera = flp_declare_source("camera", NULL);
    for (int number = 0; number < FRAMES; number++) {
        flp_begin(camera, 0);
        pretend_to_work(2);
        flp_end();
        queue_push(&captured, (struct frame){ number, flp_born(camera) });
    }
    return unused;
}

static void *detect(void *unused)
{
    const flp_stage detector = flp_declare_stage("detect", NULL);
    for (int i = 0; i < FRAMES; i++) {
        const struct frame frame = queue_pop(&captured);
        flp_begin(detector, frame.item);
        pretend_to_work(10);
        flp_end();
        queue_push(&detected, frame);
    }
    return unused;
}

static void display(void)
{
    const flp_stage screen = flp_declare_stage("display", NULL);
    for (int i = 0; i < FRAMES; i++) {
        const struct frame frame = queue_pop(&detected);
        flp_begin(screen, frame.item);
        pretend_to_work(1);
        flp_done(screen, frame.item);
        flp_end();
    }
}

int main(void)
{
    queue_init(&captured, "captured");
    queue_init(&detected, "detected");
    pthread_t camera, detector;
    if (pthread_create(&camera, NULL, capture, NULL) ||
        pthread_create(&detector, NULL, detect, NULL)) {
        fputs("cannot start a thread\n", stderr);
        return 1;
    }
    display();
    pthread_join(camera, NULL);
    pthread_join(detector, NULL);
    return 0;
}
