#include "collect/target.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MEMORY_LINK "/memfd:" FLP_MEMORY_NAME " (deleted)"

/* What was found in one of a process's folders of links. */
struct search {
    pid_t pid;
    struct flp_collector *collector;
    FLP_ARRAY(ino_t) attached; /* several links may lead to one memory */
};

static DIR *open_folder(pid_t pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return opendir(path);
}

/* The name of the next link to shared memory, or NULL. Sets `*denied` if links cannot be read. */
static const char *next_memory(DIR *folder, bool *denied)
{
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char link[sizeof MEMORY_LINK];
        const ssize_t size = readlinkat(dirfd(folder), entry->d_name, link, sizeof link);
        *denied |= size < 0 && errno == EACCES;
        if (size == sizeof link - 1 && memcmp(link, MEMORY_LINK, sizeof link - 1) == 0)
            return entry->d_name;
    }
    return NULL;
}

static enum flp_status refuse_stranger(pid_t pid, struct flp_error *err)
{
    return flp_fail(err, FLP_ERR_SYSTEM,
                    "not allowed to attach to process %d: only its own user or root can, and only "
                    "root if it has changed its user or gained privileges",
                    pid);
}

static enum flp_status attach_once(struct search *search, int fd, struct flp_error *err)
{
    struct stat memory;
    if (fstat(fd, &memory) != 0)
        return flp_fail_errno(err, "cannot look into process %d", search->pid);
    for (size_t i = 0; i < search->attached.count; i++)
        if (search->attached.at[i] == memory.st_ino)
            return FLP_OK;
    ino_t *inode = flp_array_push(&search->attached);
    if (!inode)
        return flp_fail_memory(err);
    *inode = memory.st_ino;
    return flp_collector_take(search->collector, fd, search->pid, err);
}

static enum flp_status attach_link(struct search *search, DIR *folder, const char *name,
                                   struct flp_error *err)
{
    const int fd = openat(dirfd(folder), name, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (fd < 0 && errno == EPERM)
        return flp_fail(err, FLP_ERR_SYSTEM,
                        "process %d has closed the descriptor of its shared memory, so only root "
                        "can attach to it",
                        search->pid);
    if (fd < 0)
        return flp_fail_errno(err, "cannot open the shared memory of process %d", search->pid);
    const enum flp_status status = attach_once(search, fd, err);
    close(fd);
    return status;
}

/* A process has a memory for each copy of the library that found no other to follow. */
static enum flp_status attach_all(struct search *search, const char *links, struct flp_error *err)
{
    DIR *folder = open_folder(search->pid, links);
    if (!folder && errno != EACCES && errno != ENOENT)
        return flp_fail_errno(err, "cannot look into process %d", search->pid);
    if (!folder)
        return errno == EACCES ? refuse_stranger(search->pid, err) : FLP_OK;
    enum flp_status status = FLP_OK;
    bool denied = false;
    for (const char *name; status == FLP_OK && (name = next_memory(folder, &denied));)
        status = attach_link(search, folder, name, err);
    closedir(folder);
    return status == FLP_OK && denied ? refuse_stranger(search->pid, err) : status;
}

static bool has_memory(pid_t pid)
{
    DIR *folder = open_folder(pid, "fd");
    bool denied = false;
    const bool found = folder && next_memory(folder, &denied);
    if (folder)
        closedir(folder);
    return found;
}

/* The pid at hand is often that of a shell or a launcher. Returns 0 if there is no such child. */
static pid_t child_with_memory(pid_t pid)
{
    char path[64], word[16];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", pid, pid);
    FILE *children = fopen(path, "re");
    pid_t found = 0;
    while (children && !found && fscanf(children, "%15s", word) == 1) {
        const pid_t child = (pid_t)strtol(word, NULL, 10);
        found = has_memory(child) ? child : 0;
    }
    if (children)
        fclose(children);
    return found;
}

static enum flp_status explain_absence(const struct flp_target *target, struct flp_error *err)
{
    if (flp_target_has_ended(target))
        return flp_fail(err, FLP_ERR_ARGUMENT, "there is no process %d", target->pid);
    const pid_t child = child_with_memory(target->pid);
    if (child)
        return flp_fail(err, FLP_ERR_ARGUMENT,
                        "process %d has not loaded flowprof, but its child has: try -p %d",
                        target->pid, child);
    return flp_fail(err, FLP_ERR_ARGUMENT,
                    "process %d has loaded neither libflowprof nor the GStreamer tracer; start a "
                    "GStreamer program with GST_TRACERS=flowprof and the tracer's folder in "
                    "GST_PLUGIN_PATH",
                    target->pid);
}

enum flp_status flp_target_attach(struct flp_target *target, pid_t pid,
                                  struct flp_collector *collector, struct flp_error *err)
{
    *target = (struct flp_target){ pid, (int)syscall(SYS_pidfd_open, pid, 0) };
    struct search search = { .pid = pid, .collector = collector };
    enum flp_status status = attach_all(&search, "fd", err);
    if (status == FLP_OK && search.attached.count == 0) /* it may have closed every descriptor */
        status = attach_all(&search, "map_files", err);
    free(search.attached.at);
    return status == FLP_OK && search.attached.count == 0 ? explain_absence(target, err) : status;
}

/* Without a pidfd, as before Linux 5.3, a process counts until its parent has reaped it. */
bool flp_target_has_ended(const struct flp_target *target)
{
    struct pollfd ending = { .fd = target->fd, .events = POLLIN };
    return target->fd >= 0 ? poll(&ending, 1, 0) > 0 : kill(target->pid, 0) != 0 && errno == ESRCH;
}

void flp_target_close(struct flp_target *target)
{
    if (target->fd >= 0)
        close(target->fd);
    target->fd = -1;
}
