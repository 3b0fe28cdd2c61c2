/* What the meters' tests share. */
#ifndef FLP_TESTS_METERS_H
#define FLP_TESTS_METERS_H

#include "support/unit.h"

#include "base/util.h"

#include <flowprof/meter.h>

#include <sys/wait.h>
#include <unistd.h>

#define NEW_METER() flp_declare_meter(__func__, NULL)

#define assert_near(value, expected, tolerance)                                                    \
    do {                                                                                           \
        if (!(fabs((double)(value) - (double)(expected)) <= (double)(expected) * (tolerance)))     \
            fail_msg("%s is %f, not %f", #value, (double)(value), (double)(expected));             \
    } while (0)

/* For a forked child, where cmocka cannot report. */
#define child_requires(condition)                                                                  \
    do {                                                                                           \
        if (!(condition))                                                                          \
            _exit(1 + __LINE__ % 250);                                                             \
    } while (0)

static inline void await_success(pid_t child)
{
    int status;
    require(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), 0);
}

#endif
