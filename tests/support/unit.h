/* cmocka, with the headers that it needs first, and seeded random numbers. */
#ifndef FLP_TESTS_UNIT_H
#define FLP_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Like assert_true(), but the static analyser knows that it does not return. */
#define require(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg("%s", #condition);                                                            \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

static inline uint64_t next_random(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (*seed ^ *seed >> 32) * UINT64_C(0xd6e8feb86659fd93) ^ *seed >> 29;
}

/* As likely to have few bits as many. */
static inline uint64_t random_magnitude(uint64_t *seed)
{
    const uint64_t shift = next_random(seed) % 64;
    return next_random(seed) >> shift;
}

#endif
