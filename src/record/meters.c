/* Declaring meters, and carrying them over a fork. */
#include "record/meters.h"

#include "base/options.h"
#include "base/text.h"
#include "record/copies.h"
#include "record/process.h"

#include <errno.h>
#include <sys/mman.h>

struct flp_meters flp_own_meters = { .lock = PTHREAD_MUTEX_INITIALIZER };
struct flp_meters *flp_meters = &flp_own_meters;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static bool survives_fork;

/* Under the lock. A forked child has lost its parent's table by the time that it needs these. */
static struct declaration {
    char name[FLP_METER_NAME_BYTES];
    uint64_t version;
    int64_t window_ns;
} declared[FLP_MAX_METERS];
static struct flp_control *control; /* NULL if the table is private */

void flp_meters_lock(void)
{
    pthread_mutex_lock(&flp_meters->lock);
}

void flp_meters_unlock(void)
{
    pthread_mutex_unlock(&flp_meters->lock);
}

static void *map_private(size_t size)
{
    void *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    (void)madvise(mapping, size, MADV_NOHUGEPAGE); /* it is used sparsely */
    (void)madvise(mapping, size, MADV_DONTDUMP);
    return mapping;
}

/* A process without shared memory still has meters, though no watcher sees them. */
static bool open_tables(void)
{
    if (!flp_meters->table) {
        control = flp_process_control();
        if (control &&
            mprotect(flp_shared_meters(control), FLP_METERS_BYTES, PROT_READ | PROT_WRITE) != 0)
            control = NULL;
        flp_meters->table = control ? flp_shared_meters(control) : map_private(FLP_METERS_BYTES);
    }
    if (!flp_meters->own)
        flp_meters->own = map_private(sizeof *flp_meters->own);
    return flp_meters->table && flp_meters->own;
}

/* Enters the declaration that follows those in the table. */
static void publish_next(void)
{
    const uint32_t index = FLP_PEEK(flp_meters->count);
    struct flp_meter_entry *entry = &flp_meters->table->meters[index];
    memcpy(entry->name, declared[index].name, sizeof entry->name);
    entry->version = declared[index].version;
    FLP_PUBLISH(entry->window_ns, declared[index].window_ns);
    FLP_PUBLISH(flp_meters->count, index + 1);
    if (control)
        FLP_PUBLISH(control->meter_count, index + 1);
}

static void after_fork_in_child(void)
{
    const int saved_errno = errno;
    const uint32_t count = atomic_exchange(&flp_meters->count, 0);
    if (flp_meters->table && !control)
        munmap(flp_meters->table, FLP_METERS_BYTES);
    if (flp_meters->own)
        munmap(flp_meters->own, sizeof *flp_meters->own);
    flp_meters->table = NULL;
    flp_meters->own = NULL;
    for (uint32_t i = 0; i < count && open_tables(); i++)
        publish_next();
    flp_meters_unlock();
    errno = saved_errno;
}

static void watch_forks(void)
{
    survives_fork = pthread_atfork(flp_meters_lock, flp_meters_unlock, after_fork_in_child) == 0;
}

static flp_meter find_or_add(const struct declaration *wanted, bool has_options)
{
    const uint32_t count = FLP_PEEK(flp_meters->count);
    for (uint32_t i = 0; i < count; i++) {
        if (declared[i].version != wanted->version || strcmp(declared[i].name, wanted->name) != 0)
            continue;
        if (has_options) {
            declared[i].window_ns = wanted->window_ns;
            FLP_PUBLISH(flp_meters->table->meters[i].window_ns, wanted->window_ns);
        }
        return i + 1;
    }
    if (count == FLP_MAX_METERS || !open_tables())
        return 0;
    declared[count] = *wanted;
    publish_next();
    return count + 1;
}

static flp_meter declare(const char *model, const struct flp_meter_opts *opts)
{
    struct flp_meter_opts known;
    (void)flp_options_copy(&known, sizeof known, opts);
    struct declaration wanted = { .version = known.version ? known.version : 1,
                                  .window_ns = flp_window_length(known.window_ns) };
    const struct flp_bytes name =
        flp_text_prefix(model && *model ? model : "(unnamed)", sizeof wanted.name - 1);
    memcpy(wanted.name, name.data, name.size);

    flp_meter meter = 0;
    pthread_once(&once, watch_forks);
    if (survives_fork) {
        flp_meters_lock();
        meter = find_or_add(&wanted, opts != NULL);
        flp_meters_unlock();
    }
    return meter;
}

/* The process is set up first: a child's handlers run in the order of their registration, and ours
 * needs the new control page. */
flp_meter flp_record_declare_meter(const char *model, const struct flp_meter_opts *opts)
{
    const int saved_errno = errno;
    (void)flp_process_control();
    const flp_meter meter =
        flp_leader ? flp_leader->declare_meter(model, opts) : declare(model, opts);
    errno = saved_errno;
    return meter;
}
