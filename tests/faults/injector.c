/* Preloaded into the command, this runs it again and again with one of its calls made to fail.
 *
 * Before main() it becomes a server on the socket that $FAULT_SOCKET names. For each order it forks
 * a run, which goes on into main(), and answers once that has ended. So the libraries load once.
 *
 * Allocations are caught by standing in for malloc() and its kin, which libc's own functions use
 * too. Its stdio does not call write() in that way, so output is caught at the system call: a
 * seccomp filter hands each one to a thread of the run, which lets it pass or gives it an error. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MAX_CALLS 65536
#define CALLERS 16
#define PATIENCE_SECONDS 100
#define EXIT_CANNOT_INJECT 77

enum resource { NOTHING, MEMORY, DISK };

/* injection.py has the same two layouts. */
struct order {
    uint32_t resource;
    uint32_t nth;      /* from 1; with 0 none fails */
    uint32_t persists; /* every later call fails too */
};

struct outcome {
    int32_t wait_status;
    _Atomic uint32_t calls;
    /* For each allocation, as offsets from the start of the command. A run that is to fail notes
     * only the first that does. */
    uint64_t callers[MAX_CALLS][CALLERS];
};

static struct order order;
static struct outcome *outcome; /* in the file that $FAULT_OUTCOME names, which outlasts a crash */

static void require(bool ok)
{
    if (!ok)
        _exit(EXIT_CANNOT_INJECT);
}

/* Returns its number, or 0 if calls of this kind are not counted. */
static uint32_t count_call(enum resource resource)
{
    return order.resource == resource ? atomic_fetch_add(&outcome->calls, 1) + 1 : 0;
}

static bool fails(uint32_t call)
{
    return order.nth && (order.persists ? call >= order.nth : call == order.nth);
}

static void note_callers(uint64_t callers[CALLERS])
{
    const uintptr_t command = getauxval(AT_PHDR) - sizeof(ElfW(Ehdr));
    void *frames[CALLERS];
    const int count = backtrace(frames, CALLERS);
    for (int i = 0; i < CALLERS; i++)
        callers[i] = i < count ? (uintptr_t)frames[i] - command - 1 : UINT64_MAX;
}

static bool memory_runs_out(void)
{
    const uint32_t call = count_call(MEMORY);
    if (call && call < MAX_CALLS && (order.nth == 0 || call == order.nth))
        note_callers(outcome->callers[call]);
    if (fails(call))
        errno = ENOMEM;
    return fails(call);
}

#define STAND_IN(name, failure, parameters, arguments)                                             \
    EXPORTED void *name parameters                                                                 \
    {                                                                                              \
        static __typeof__(name) *real;                                                             \
        if (!real)                                                                                 \
            *(void **)&real = dlsym(RTLD_NEXT, #name);                                             \
        return memory_runs_out() ? (failure) : real arguments;                                     \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
STAND_IN(malloc, NULL, (size_t size), (size))
STAND_IN(calloc, NULL, (size_t count, size_t size), (count, size))
STAND_IN(realloc, NULL, (void *block, size_t size), (block, size))
STAND_IN(aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
STAND_IN(mmap, MAP_FAILED, (void *at, size_t size, int access, int flags, int fd, off_t offset),
         (at, size, access, flags, fd, offset))
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static const uint32_t disk_calls[] = {
    SYS_write,  SYS_pwrite64, SYS_writev, SYS_ftruncate, SYS_fsync,    SYS_fdatasync,
    SYS_close,  SYS_openat,   SYS_linkat, SYS_mkdirat,   SYS_renameat, SYS_renameat2,
#ifdef SYS_rename
    SYS_rename, SYS_link,     SYS_mkdir,
#endif
};

/* Standard error is spared, since the complaint goes there. */
static bool is_output(int fd)
{
    struct stat file;
    return fd != STDERR_FILENO && fstat(fd, &file) == 0 && S_ISREG(file.st_mode) &&
           (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

static bool needs_disk(const struct seccomp_data *call)
{
    switch (call->nr) {
    case SYS_openat:
        return (call->args[2] & O_TMPFILE) == O_TMPFILE ||
               (call->args[2] & O_CREAT &&
                syscall(SYS_faccessat, call->args[0], call->args[1], F_OK) != 0);
    case SYS_write:
    case SYS_pwrite64:
    case SYS_writev:
    case SYS_ftruncate:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_close:
        return is_output((int)call->args[0]);
    default:
        return true;
    }
}

/* Programs that the command starts inherit the filter, and are left alone. */
static struct seccomp_notif_resp judge(const struct seccomp_notif *request)
{
    const struct seccomp_data *call = &request->data;
    const bool is_ours = syscall(SYS_tgkill, getpid(), request->pid, 0) == 0;
    const uint32_t number = is_ours && needs_disk(call) ? count_call(DISK) : 0;
    struct seccomp_notif_resp answer = { .id = request->id };
    if (!fails(number))
        answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    else if (call->nr == SYS_write && number == order.nth && order.persists && call->args[2] > 1)
        answer.val = syscall(SYS_write, call->args[0], call->args[1], call->args[2] / 2);
    else
        answer.error = -ENOSPC;
    if (fails(number) && call->nr == SYS_close)
        close((int)call->args[0]); /* as Linux does, whatever it reports */
    return answer;
}

static int listener;
static sem_t has_listener;

static void *supervise(void *unused)
{
    while (sem_wait(&has_listener) != 0)
        continue;
    for (;;) {
        struct seccomp_notif request = { 0 };
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0)
            continue;
        struct seccomp_notif_resp answer = judge(&request);
        require(ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer) == 0 || errno == ENOENT);
    }
    return unused;
}

static int install_filter(void)
{
    enum { CALLS = COUNT(disk_calls) };
    struct sock_filter code[CALLS + 3] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        [CALLS + 1] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        [CALLS + 2] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
    };
    for (size_t i = 0; i < CALLS; i++)
        code[i + 1] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, disk_calls[i],
                                                   (uint8_t)(CALLS - i), 0);
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                        &(struct sock_fprog){ COUNT(code), code });
}

/* The supervisor starts first, so the filter does not apply to it; and it takes no signal. */
static void watch_disk(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_t supervisor;
    require(sem_init(&has_listener, 0, 0) == 0 && pthread_sigmask(SIG_BLOCK, &all, &before) == 0 &&
            pthread_create(&supervisor, NULL, supervise, NULL) == 0 &&
            pthread_sigmask(SIG_SETMASK, &before, NULL) == 0);
    listener = install_filter();
    require(listener >= 0 && sem_post(&has_listener) == 0);
}

static int descriptor_in(const char *variable)
{
    const char *number = getenv(variable);
    require(number != NULL);
    return (int)strtol(number, NULL, 10);
}

/* Returns only in a run. */
__attribute__((constructor)) static void serve(void)
{
    const int orders = descriptor_in("FAULT_SOCKET"), outcomes = descriptor_in("FAULT_OUTCOME");
    outcome = mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED, outcomes, 0);
    require(outcome != MAP_FAILED && close(outcomes) == 0 && unsetenv("LD_PRELOAD") == 0);
    note_callers(outcome->callers[0]); /* the first time, it loads the unwinder */
    for (struct order next; read(orders, &next, sizeof next) == sizeof next;) {
        outcome->calls = 0;
        const pid_t run = fork();
        if (run == 0) {
            close(orders);
            alarm(PATIENCE_SECONDS);
            if (next.resource == DISK)
                watch_disk();
            order = next;
            return;
        }
        require(run > 0 && waitpid(run, &outcome->wait_status, 0) == run &&
                write(orders, "", 1) == 1);
    }
    _exit(0);
}
