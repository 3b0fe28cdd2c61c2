/* percentile(X, P) and its short forms: the smallest value that at least P percent of the values do
 * not exceed. They are exact, and the values of a large group wait on disk. */
#include "present/tables/spool.h"
#include "present/tables/sqlite/connection.h"

#include <stdlib.h>
#include <unistd.h>

#define MAX_KEYS_HELD ((size_t)1 << 18)
#define DIGIT_BITS 8
#define SIGN_BIT (UINT64_C(1) << 63)
#define PARTS_PER_PERCENT 1000000

static const struct short_form {
    const char *name;
    double percent;
} short_forms[] = { { "median", 50 }, { "p50", 50 }, { "p90", 90 }, { "p95", 95 }, { "p99", 99 } };

/* A key is a double's bits, changed so that they sort as its value does. So integers beyond 2^53
 * are rounded. */
struct group {
    FLP_ARRAY(uint64_t) keys;
    FILE *spilled; /* whole batches of MAX_KEYS_HELD; or NULL */
    uint64_t count;
    double percent;
    bool has_reals, has_failed;
};

static uint64_t key_of(double value)
{
    const uint64_t bits = flp_real_to_bits(value);
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

static double value_of(uint64_t key)
{
    return flp_real_from_bits(key & SIGN_BIT ? key ^ SIGN_BIT : ~key);
}

static FILE *open_scratch(void)
{
    char *path;
    if (asprintf(&path, "%s/flowprof-XXXXXX", flp_temporary_folder()) < 0)
        return NULL;
    const int fd = mkstemp(path);
    if (fd >= 0)
        unlink(path);
    free(path);
    FILE *file = fd >= 0 ? fdopen(fd, "w+") : NULL;
    if (fd >= 0 && !file)
        close(fd);
    return file;
}

static bool spill(struct group *group)
{
    const size_t count = group->keys.count;
    group->keys.count = 0;
    return (group->spilled || (group->spilled = open_scratch())) &&
           fwrite(group->keys.at, sizeof *group->keys.at, count, group->spilled) == count;
}

static bool is_number(sqlite3_value *value)
{
    const int type = sqlite3_value_numeric_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

/* Returns a complaint, or NULL. */
static const char *add(struct group *group, sqlite3_value *value, double percent)
{
    if (!(percent >= 0 && percent <= 100) || (group->count && percent != group->percent))
        return "a percentile needs one percentage from 0 to 100, as in percentile(self_ns, 99.9)";
    if (sqlite3_value_type(value) == SQLITE_NULL)
        return NULL;
    if (!is_number(value))
        return "a percentile needs numbers";
    if (group->keys.count == MAX_KEYS_HELD && !spill(group))
        return "a percentile cannot write its temporary file";
    uint64_t *key = flp_array_push_raw(&group->keys);
    if (!key)
        return "out of memory";
    *key = key_of(sqlite3_value_double(value));
    group->has_reals |= sqlite3_value_type(value) == SQLITE_FLOAT;
    group->percent = percent;
    group->count++;
    return NULL;
}

static void step(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct group *group = sqlite3_aggregate_context(context, sizeof *group);
    const struct short_form *form = sqlite3_user_data(context);
    const double percent = form                      ? form->percent
                           : is_number(arguments[1]) ? sqlite3_value_double(arguments[1])
                                                     : (double)NAN;
    const char *complaint = group ? add(group, arguments[0], percent) : "out of memory";
    if (complaint)
        sqlite3_result_error(context, complaint, -1);
    if (complaint && group)
        group->has_failed = true;
}

/* From 1. In integers, since 99.9% of 1000 is not 999 in binary. */
static uint64_t rank_of(double percent, uint64_t count)
{
    const uint64_t whole = UINT64_C(100) * PARTS_PER_PERCENT;
    const uint64_t parts = (uint64_t)llround(percent * PARTS_PER_PERCENT);
    const uint64_t rank = count / whole * parts + (count % whole * parts + whole - 1) / whole;
    return FLP_MAX(rank, 1);
}

/* The search for the key of some rank, a digit at a time from the top. */
struct search {
    uint64_t known, mask; /* the digits so far */
    unsigned shift;       /* of the next */
    uint64_t tally[1 << DIGIT_BITS];
};

static void tally(struct search *search, const uint64_t *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if ((keys[i] & search->mask) == search->known)
            search->tally[(keys[i] >> search->shift) % FLP_COUNT(search->tally)]++;
}

static bool tally_all(struct search *search, const struct group *group)
{
    memset(search->tally, 0, sizeof search->tally);
    tally(search, group->keys.at, group->keys.count);
    if (!group->spilled)
        return true;
    if (fseek(group->spilled, 0, SEEK_SET) != 0)
        return false;
    uint64_t keys[4096];
    for (size_t count = FLP_COUNT(keys); count == FLP_COUNT(keys);) {
        count = fread(keys, sizeof *keys, FLP_COUNT(keys), group->spilled);
        tally(search, keys, count);
    }
    return !ferror(group->spilled);
}

static bool find(const struct group *group, double *value)
{
    struct search search = { .shift = 64 };
    uint64_t rank = rank_of(group->percent, group->count);
    while (search.shift) {
        search.shift -= DIGIT_BITS;
        if (!tally_all(&search, group))
            return false;
        uint64_t digit = 0;
        for (; digit + 1 < FLP_COUNT(search.tally) && rank > search.tally[digit]; digit++)
            rank -= search.tally[digit];
        search.known |= digit << search.shift;
        search.mask = UINT64_MAX << search.shift;
    }
    *value = value_of(search.known);
    return true;
}

static void give_answer(sqlite3_context *context, const struct group *group)
{
    double value;
    if (!find(group, &value))
        sqlite3_result_error(context, "a percentile cannot read its temporary file", -1);
    else if (group->has_reals || fabs(value) >= 0x1p53)
        sqlite3_result_double(context, value);
    else
        sqlite3_result_int64(context, (int64_t)value);
}

static void finish(sqlite3_context *context)
{
    struct group *group = sqlite3_aggregate_context(context, 0);
    if (!group)
        return;
    if (group->count && !group->has_failed)
        give_answer(context, group);
    if (group->spilled)
        fclose(group->spilled);
    free(group->keys.at);
}

int flp_database_add_percentiles(sqlite3 *connection)
{
    const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    int code =
        sqlite3_create_function(connection, "percentile", 2, flags, NULL, NULL, step, finish);
    for (size_t i = 0; code == SQLITE_OK && i < FLP_COUNT(short_forms); i++)
        code = sqlite3_create_function(connection, short_forms[i].name, 1, flags,
                                       (void *)&short_forms[i], NULL, step, finish);
    return code;
}
