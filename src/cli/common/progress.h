/* Watches long work from another thread. It draws a bar if standard error is a terminal, and ends
 * the command, with an explanation, before the kernel would for want of memory. */
#ifndef FLP_CLI_COMMON_PROGRESS_H
#define FLP_CLI_COMMON_PROGRESS_H

#include "analysis/whatif/forecast.h"
#include "base/crew.h"
#include "formats/input.h"

/* Adds a file to what is to be read. The first call starts the watch. */
void cli_progress_expect(const char *path);

/* flp_input_open() for such a file. */
enum flp_status cli_progress_open(struct flp_input *in, const char *path, struct flp_error *err);

/* The reader holds all of its files, so that a window would save no memory. */
void cli_progress_note_whole(void);

/* Wipes the bar, which stays away until there is more to expect. */
void cli_progress_end(void);

/* flp_crew_run() for tasks that read the expected files, and then cli_progress_end(). */
void cli_progress_read(struct flp_tasks *tasks, size_t threads);

/* Other work, amid the reading or after it, which takes the bar over once it has lasted. What is
 * returned is to be counted up to `all`; if that is 0, the time that has passed is shown. */
_Atomic uint64_t *cli_progress_begin_errand(const char *name, uint64_t all);
void cli_progress_end_errand(void);

/* For the ranking of speed-ups, once the reading is over. */
flp_progress *cli_trial_progress(void);

/* Nothing is drawn between these two, which leave the line empty. */
void cli_progress_hide(void);
void cli_progress_show(void);

/* Ends the watch, before the program does. */
void cli_progress_stop(void);

#endif
