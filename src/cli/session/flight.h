/* `flowprof record --keep`: the flight recorder's flags, its triggers from outside, and what it
 * says. A function that returns an int gives CLI_GO_ON, or an exit code once it has said why. */
#ifndef FLP_CLI_SESSION_FLIGHT_H
#define FLP_CLI_SESSION_FLIGHT_H

#include "cli/session/session.h"
#include "collect/flight.h"

#define CLI_NOT_GIVEN (-1)

struct cli_flight {
    struct flp_flight_plan plan; /* with the flags' values */
    struct cli_words rules;
    FLP_ARRAY(struct flp_condition) conditions;
    bool writes_at_exit;
    struct flp_flight recorder;
    bool quiet, failed, names_checked;
};

#define CLI_FLIGHT_INIT                                                                            \
    {                                                                                              \
        .plan = {.keep_ns = CLI_NOT_GIVEN, .after_ns = CLI_NOT_GIVEN }                             \
    }

static inline bool cli_flight_is_wanted(const struct cli_flight *flight)
{
    return flight->plan.keep_ns != CLI_NOT_GIVEN;
}

/* Checks the flags, also if the recorder is not wanted. */
int cli_flight_check(struct cli_flight *flight);

/* Between the session's opening and its start. */
int cli_flight_open(struct cli_flight *flight, struct cli_session *session, const char *path);

/* After each round. */
void cli_flight_tend(struct cli_flight *flight, struct cli_session *session);

/* After the last round. False if any file could not be written. */
bool cli_flight_land(struct cli_flight *flight, struct cli_session *session);

void cli_flight_free(struct cli_flight *flight);

#endif
