/* The events that victim.c records, and its own account of them, which inquest.c reads. */
#ifndef FLP_TESTS_FAULTS_TRUTH_H
#define FLP_TESTS_FAULTS_TRUTH_H

#include <stdint.h>

#define WORKERS 2
#define BURST_EVENTS 64
#define MAX_BURSTS 8192 /* all of them fit the default pool, so it never drops any */
#define NUMBER_BITS 32

/* One worker's. Its events are numbered from 1, and the two counts differ only during a call. */
struct truth {
    volatile uint64_t started, finished;
    volatile int64_t burst_ended[MAX_BURSTS]; /* when; 0 if it has not */
};

static inline uint64_t event_id(uint64_t worker, uint64_t number)
{
    return worker << NUMBER_BITS | number;
}

/* Records of three sizes, so that blocks end at every offset. */
enum form { FORM_SPAN, FORM_TEXT, FORM_RELEASE };

static inline enum form form_of(uint64_t id)
{
    return id % 7 == 0 ? FORM_TEXT : id % 2 ? FORM_SPAN : FORM_RELEASE;
}

/* A span's stage is called by this number, so new names keep coming. */
static inline uint64_t stage_number(uint64_t number)
{
    return (number - 1) / BURST_EVENTS / 16;
}

#endif
