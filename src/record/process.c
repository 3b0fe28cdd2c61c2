#include "record/process.h"

#include "record/copies.h"
#include "record/hello.h"
#include "record/ring.h"

#include <flowprof/flowprof.h>

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define ID_COUNTER_BITS 41
#define CHECK_COLLECTOR_NS (500 * FLP_MS)

static const uint32_t always_off = FLP_SWITCH_OFF;
const volatile uint32_t *flp_switch = &always_off;

/* Read from the environment once, since a forked child may not call getenv(). */
static struct {
    size_t block_count;
    enum flp_switch_state clock;
    struct sockaddr_un collector;
    socklen_t collector_length; /* 0 if there is none */
} settings;

static struct {
    struct flp_control *control;
    int error;   /* why there is no control page */
    int fd;      /* kept open so that a collector can attach through /proc */
    ino_t inode; /* tells whether the host has closed `fd` and used the number again */
} memory = { .fd = -1 };

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_mutex_t names_lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t names_used_at_fork;
static _Atomic uint64_t next_id;

static void read_settings(void)
{
    const char *pool = secure_getenv(FLP_ENV_POOL);
    const size_t wanted = pool ? strtoull(pool, NULL, 10) : 0;
    const size_t bytes = wanted ? FLP_MAX(wanted, FLP_POOL_MIN_BYTES) : FLP_POOL_DEFAULT_BYTES;
    settings.block_count = FLP_MIN(bytes, FLP_POOL_MAX_BYTES) / FLP_BLOCK_BYTES;

    const char *collector = secure_getenv(FLP_ENV_COLLECTOR);
    if (!collector || !*collector)
        return;
    settings.collector_length = flp_collector_address(&settings.collector, collector);
    const bool counter = strncmp(collector, FLP_COUNTER_PREFIX, strlen(FLP_COUNTER_PREFIX)) == 0;
    settings.clock = counter ? FLP_SWITCH_COUNTER : FLP_SWITCH_MONOTONIC;
}

/* A host started with stdout closed must not find our memory in its place. */
static int above_standard_streams(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    const int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return moved;
}

/* Returns an errno. Pages cost nothing until they are touched. */
static int map_memory(size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size)
        return EFBIG; /* ftruncate() would raise SIGXFSZ */
    const int fd =
        above_standard_streams(memfd_create(FLP_MEMORY_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (fd < 0)
        return errno;
    struct stat status;
    void *mapping = MAP_FAILED;
    if (ftruncate(fd, (off_t)size) == 0 && fstat(fd, &status) == 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, fd, 0);
    if (mapping == MAP_FAILED) {
        const int error = errno;
        close(fd);
        return error;
    }
    (void)madvise(mapping, size, MADV_DONTDUMP);
    /* Until there is a meter, so that mlockall() does not fill the table with pages. */
    (void)mprotect(flp_shared_meters(mapping), FLP_METERS_BYTES, PROT_NONE);
    memory.control = mapping;
    memory.fd = fd;
    memory.inode = status.st_ino;
    return 0;
}

static void point_switch_at(const struct flp_control *control)
{
    flp_switch = control ? (const volatile uint32_t *)&control->state : &always_off;
}

static void create_control(void)
{
    memory.control = NULL;
    memory.fd = -1;
    memory.error = map_memory(flp_shared_size(settings.block_count));
    struct flp_control *control = memory.control;
    point_switch_at(control);
    if (!control)
        return;
    control->magic = FLP_SHARED_MAGIC;
    control->version = FLP_SHARED_VERSION;
    control->block_count = (uint32_t)settings.block_count;
    memcpy(control->program, program_invocation_short_name,
           strnlen(program_invocation_short_name, sizeof control->program - 1));
}

/* The pid keeps ids apart from other processes', and the time from those of an earlier holder of
 * the pid, such as this process before an exec. */
static void seed_ids(void)
{
    const uint64_t microseconds = (uint64_t)(flp_clock_ns(CLOCK_MONOTONIC) / FLP_US);
    const uint64_t start = microseconds % (UINT64_C(1) << (ID_COUNTER_BITS - 1));
    atomic_store(&next_id, (uint64_t)getpid() << ID_COUNTER_BITS | start);
}

/* A second description of the memory, with the owner's lock on it; or -1. A forked child may not
 * call snprintf(). */
static int open_locked(void)
{
    char path[32] = "/proc/self/fd/", *digit = path + strlen(path);
    for (int rest = memory.fd; rest >= 10; rest /= 10)
        digit++;
    for (int rest = memory.fd; rest > 0; rest /= 10)
        *digit-- = (char)('0' + rest % 10);
    const int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0 || flp_shared_lock(fd, F_WRLCK) == 0)
        return fd;
    close(fd);
    return -1;
}

static void disown(struct flp_control *control)
{
    atomic_store(&control->state, FLP_SWITCH_OFF);
    atomic_store(&control->owner, 0);
}

/* Everything is set before the memory is sent: afterwards it is the collector's to change. Under
 * the process lock, so that no fork inherits the collector's lock. */
static void join_collector(void)
{
    struct flp_control *control = memory.control;
    if (!settings.collector_length)
        return;
    const int locked = control ? open_locked() : -1;
    if (control) {
        atomic_store(&control->owner, FLP_OWNER_UNNAMED | (locked >= 0 ? FLP_OWNER_LOCKS : 0));
        atomic_store(&control->clock, settings.clock);
        atomic_store(&control->state, settings.clock);
    }
    const bool joined = flp_say_hello(&settings.collector, settings.collector_length,
                                      locked >= 0 ? locked : memory.fd, memory.error);
    if (control && !joined)
        disown(control);
    if (locked >= 0)
        close(locked);
}

static bool fd_is_still_ours(void)
{
    struct stat status;
    return fstat(memory.fd, &status) == 0 && status.st_ino == memory.inode &&
           fcntl(memory.fd, F_GET_SEALS) > 0;
}

/* Holding the lock keeps a new collector from being switched off in place of the old. */
static void disown_if_abandoned(struct flp_control *control)
{
    if (!(atomic_load(&control->owner) & FLP_OWNER_LOCKS) || !fd_is_still_ours() ||
        flp_shared_lock(memory.fd, F_WRLCK) != 0)
        return;
    if (atomic_load(&control->owner) & FLP_OWNER_LOCKS)
        disown(control);
    flp_shared_lock(memory.fd, F_UNLCK);
}

void flp_process_check_collector(void)
{
    static _Atomic int64_t checked_at;
    const int64_t now = flp_clock_ns(CLOCK_MONOTONIC_COARSE);
    int64_t before = atomic_load_explicit(&checked_at, memory_order_relaxed);
    if (now - before >= CHECK_COLLECTOR_NS &&
        atomic_compare_exchange_strong(&checked_at, &before, now))
        disown_if_abandoned(memory.control);
}

static void before_fork(void)
{
    flp_process_lock();
    if (memory.control)
        names_used_at_fork = atomic_load(&memory.control->names_used);
}

/* A follower's switch points into the parent's control page until its own fork handler has run, so
 * zeros stay in that place. */
static void leave_parent(struct flp_control *parent)
{
    (void)mmap(parent, FLP_CONTROL_BYTES, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1,
               0);
    munmap(flp_shared_names(parent), flp_shared_size(settings.block_count) - FLP_CONTROL_BYTES);
}

/* The child gets memory of its own, with the parent's names so that its handles stay valid. */
static void after_fork_in_child(void)
{
    const int saved_errno = errno;
    struct flp_control *parent = memory.control;
    flp_ring_forget();
    if (parent) {
        if (fd_is_still_ours())
            close(memory.fd);
        create_control();
        if (memory.control) {
            memcpy(flp_shared_names(memory.control), flp_shared_names(parent), names_used_at_fork);
            atomic_store(&memory.control->names_used, names_used_at_fork);
        }
        leave_parent(parent);
        seed_ids();
        join_collector();
    }
    flp_process_unlock();
    errno = saved_errno;
}

static void lead(void)
{
    read_settings();
    seed_ids();
    memory.error = flp_ring_watch_threads();
    if (memory.error == 0)
        memory.error = pthread_atfork(before_fork, flp_process_unlock, after_fork_in_child);
    if (memory.error == 0)
        create_control();
    flp_process_lock();
    join_collector();
    flp_process_unlock();
}

static void catch_up_with_leader(void)
{
    const int saved_errno = errno;
    flp_ring_forget(); /* its spare ids are the parent's */
    memory.control = flp_leader->control();
    point_switch_at(memory.control);
    errno = saved_errno;
}

/* The leader is set up first, so that in a child its handler runs before ours. */
static void follow(void)
{
    if (flp_leader->control() && pthread_atfork(NULL, NULL, catch_up_with_leader) == 0)
        catch_up_with_leader();
}

static void set_up(void)
{
    flp_choose_leader();
    if (flp_leader)
        follow();
    else
        lead();
}

struct flp_control *flp_process_control(void)
{
    pthread_once(&once, set_up);
    return memory.control;
}

/* The control page exists from the start, so that a collector can attach at any time. */
__attribute__((constructor(101))) static void on_load(void)
{
    const int saved_errno = errno;
    flp_process_control();
    errno = saved_errno;
}

struct flp_control *flp_record_control(void)
{
    struct flp_control *control = flp_process_control();
    if (flp_leader)
        return flp_leader->control();
    if (control)
        disown_if_abandoned(control);
    else
        errno = memory.error;
    return control;
}

uint32_t flp_record_version(void)
{
    return FLOWPROF_VERSION_NUMBER;
}

void flp_process_lock(void)
{
    pthread_mutex_lock(&names_lock);
}

void flp_process_unlock(void)
{
    pthread_mutex_unlock(&names_lock);
}

uint64_t flp_process_take_ids(uint32_t count)
{
    if (flp_leader)
        return flp_leader->take_ids(count);
    return atomic_fetch_add_explicit(&next_id, count, memory_order_relaxed);
}
