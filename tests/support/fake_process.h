/* Shared memory as a recorded process would hand it over, for tests to fill as they please. */
#ifndef FLP_TESTS_FAKE_PROCESS_H
#define FLP_TESTS_FAKE_PROCESS_H

#include "record/shared.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define FAKE_BLOCKS 4

struct fake_process {
    int fd;
    struct flp_control *control;
};

static inline struct fake_process fake_process_new(void)
{
    const size_t size = flp_shared_size(FAKE_BLOCKS);
    const int fd = memfd_create("fake", MFD_ALLOW_SEALING);
    if (fd < 0 || ftruncate(fd, (off_t)size) != 0 || fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) != 0)
        abort();
    struct flp_control *control = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (control == MAP_FAILED)
        abort();
    control->magic = FLP_SHARED_MAGIC;
    control->version = FLP_SHARED_VERSION;
    control->block_count = FAKE_BLOCKS;
    return (struct fake_process){ fd, control };
}

static inline void fake_process_free(struct fake_process *process)
{
    munmap(process->control, flp_shared_size(FAKE_BLOCKS));
    close(process->fd);
}

#endif
