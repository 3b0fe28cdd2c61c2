/* The recorder's state for the whole process: its shared memory, from load through every fork. */
#ifndef FLP_RECORD_PROCESS_H
#define FLP_RECORD_PROCESS_H

#include "record/shared.h"

/* Sets the process up if need be; NULL if it has no shared memory. May change errno. */
struct flp_control *flp_process_control(void);

/* Switches recording off if the collector was killed. It asks the kernel at most twice a second,
 * and may change errno. Only for a process that has shared memory. */
void flp_process_check_collector(void);

/* Guards the table of names. It is held across a fork. */
void flp_process_lock(void);
void flp_process_unlock(void);

/* The first of `count` consecutive ids that no other process has. */
uint64_t flp_process_take_ids(uint32_t count);

#endif
