/* The halves of one item's journey, as one copy of the recorder records them. */
#ifndef TESTS_INSTALL_COPIES_H
#define TESTS_INSTALL_COPIES_H

#include <stdint.h>

struct journey {
    uint64_t item;
    uint32_t sink, meter;
};

struct part {
    struct journey (*begin)(void);
    void (*end)(struct journey journey);
    uint64_t (*frames)(void); /* that the meter has counted */
};

#endif
