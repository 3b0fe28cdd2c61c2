/* Starts flowprof's own threads. */
#ifndef FLP_BASE_THREAD_H
#define FLP_BASE_THREAD_H

#include <pthread.h>
#include <signal.h>

/* Returns an errno. The thread receives no signals: the host's must go to its own threads, and
 * SIGXFSZ or SIGPIPE from our writes nowhere. */
static inline int flp_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error;
}

#endif
