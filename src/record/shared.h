/* What a recorded process shares with its collector. Private, and matched by version.
 *
 * One sealed memfd holds the control page, the tables of names and meters, and the pool of blocks.
 * A thread takes a free block, appends records and seals it when it is full; the collector reads
 * committed records as they come and frees sealed blocks. A thread's blocks in order are its ring.
 *
 * The process hands the descriptor over an abstract socket before its first event, so a crash loses
 * nothing; to attach, a collector opens it through /proc. Either way the collector holds a lock on
 * it, which the kernel ends if the collector is killed. The process then switches itself off. */
#ifndef FLP_RECORD_SHARED_H
#define FLP_RECORD_SHARED_H

#include "base/frame_counter.h"
#include "base/util.h"

#include <flowprof/common.h>

#include <errno.h>
#include <fcntl.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#define FLP_MEMORY_NAME "flowprof" /* the memfd's, by which a collector finds it in /proc */
#define FLP_SHARED_MAGIC UINT32_C(0x53504c46)
#define FLP_SHARED_VERSION 2

/* Set by a collector for the processes that it starts. The first is the name of its abstract
 * socket, which begins with the prefix if stamps are to come from the CPU's counter. */
#define FLP_ENV_COLLECTOR "FLOWPROF_COLLECTOR"
#define FLP_ENV_POOL "FLOWPROF_POOL" /* bytes */
#define FLP_COUNTER_PREFIX "counter."

#define FLP_CONTROL_BYTES ((size_t)64 << 10)
#define FLP_NAMES_BYTES ((size_t)8 << 20)
#define FLP_BLOCK_BYTES ((size_t)16 << 10)
#define FLP_POOL_MIN_BYTES (4 * FLP_BLOCK_BYTES)
#define FLP_POOL_DEFAULT_BYTES ((size_t)32 << 20)
#define FLP_POOL_MAX_BYTES ((size_t)1 << 30)
#define FLP_MAX_BLOCKS (FLP_POOL_MAX_BYTES / FLP_BLOCK_BYTES)

/* The collector picks the clock, and says so by the value that turns the switch on. */
enum flp_switch_state { FLP_SWITCH_OFF, FLP_SWITCH_COUNTER, FLP_SWITCH_MONOTONIC };

/* A collector in another process also holds a lock on the memory. The kernel ends that however the
 * collector ends, and so tells the process and the next collector that the owner has gone. */
#define FLP_OWNER_LOCKS (UINT32_C(1) << 31)
/* In place of its pid, until the collector has heard the hello. */
#define FLP_OWNER_UNNAMED (UINT32_C(1) << 30)

/* `type` is F_WRLCK or F_UNLCK. The lock lasts while anything holds the open file description: a
 * descriptor, a message on its way, or a mapping. Returns an errno, EAGAIN if it is taken. */
static inline int flp_shared_lock(int fd, short type)
{
    return fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = type }) == 0 ? 0 : errno;
}

struct flp_control {
    uint32_t magic, version;
    _Atomic uint32_t state; /* enum flp_switch_state */
    _Atomic uint32_t owner; /* the collector's pid and the flags above, or 0 */
    uint32_t block_count;
    char program[44];
    alignas(64) _Atomic uint32_t names_used; /* bytes of whole entries */
    _Atomic uint32_t names_refused;
    _Atomic uint32_t clock; /* the switch's first state but off; the blocks can hold no other */
    _Atomic uint32_t meter_count;      /* while it is 0, the table of meters is not to be touched */
    alignas(64) _Atomic uint64_t lost; /* exact at any instant, unlike the gap records */
    alignas(64) _Atomic uint64_t taken[FLP_MAX_BLOCKS / 64];
};
_Static_assert(sizeof(struct flp_control) <= FLP_CONTROL_BYTES, "the control page overflows");

enum flp_entry_kind {
    FLP_ENTRY_STAGE,
    FLP_ENTRY_SOURCE,
    FLP_ENTRY_STREAM,
    FLP_ENTRY_KEY,
    FLP_ENTRY_METADATA
};

/* The table of names is a log: an entry that repeats an id updates it. The name, the scope and the
 * text (a stage's type or a metadata value) follow each entry, padded to 8 bytes. */
struct flp_entry {
    uint32_t id;    /* counts up from 1 */
    uint32_t older; /* the recorder's hash chain */
    uint64_t capacity, capacity_bytes, capacity_ns;
    uint32_t from, to;
    uint16_t name_size, scope_size, text_size;
    uint16_t kind; /* enum flp_entry_kind */
    uint32_t when_full, back_edge;
};

static inline size_t flp_entry_size(const struct flp_entry *entry)
{
    return (sizeof *entry + entry->name_size + entry->scope_size + entry->text_size + 7) / 8 * 8;
}

#define FLP_MAX_METERS 256
#define FLP_METER_COUNTERS (FLP_MAX_METERS + 4 * FLP_METER_SOURCES)
#define FLP_METER_NAME_BYTES 256

struct flp_meter_entry {
    char name[FLP_METER_NAME_BYTES];
    uint64_t version;
    _Atomic int64_t window_ns;
    _Atomic uint16_t counter_of[FLP_METER_SOURCES]; /* 0 until the source's first frame */
};

/* Counter i is the overflow of meter i. The rest go to sources as they come, for good. */
struct flp_meter_table {
    struct flp_meter_entry meters[FLP_MAX_METERS];
    alignas(64) struct flp_counts counters[FLP_METER_COUNTERS];
};

/* In whole pages, of any size. */
#define FLP_METERS_BYTES                                                                           \
    ((sizeof(struct flp_meter_table) / FLP_CONTROL_BYTES + 1) * FLP_CONTROL_BYTES)

#define FLP_BLOCK_WORDS ((FLP_BLOCK_BYTES - 64) / 8)

struct flp_block {
    _Atomic uint32_t committed; /* words; the other fields are valid once this is not 0 */
    _Atomic uint32_t sealed;
    uint32_t thread;   /* counts up from 1; unlike the tid it is never reused */
    uint32_t sequence; /* of this block among the thread's */
    uint32_t tid;
    uint32_t epoch; /* the high half of the first stamp */
    char thread_name[16];
    alignas(64) uint64_t words[FLP_BLOCK_WORDS];
};
_Static_assert(sizeof(struct flp_block) == FLP_BLOCK_BYTES, "blocks must tile the pool");

static inline size_t flp_shared_size(size_t block_count)
{
    return FLP_CONTROL_BYTES + FLP_NAMES_BYTES + FLP_METERS_BYTES + block_count * FLP_BLOCK_BYTES;
}

static inline uint8_t *flp_shared_names(struct flp_control *control)
{
    return (uint8_t *)control + FLP_CONTROL_BYTES;
}

static inline struct flp_meter_table *flp_shared_meters(struct flp_control *control)
{
    return (void *)(flp_shared_names(control) + FLP_NAMES_BYTES);
}

static inline struct flp_block *flp_shared_blocks(struct flp_control *control)
{
    return (void *)(flp_shared_names(control) + FLP_NAMES_BYTES + FLP_METERS_BYTES);
}

/* A record is a head word and up to 63 more: item, value, detail, in that order, without trailing
 * ones that its type never has. Text takes the place of the item: its size, then its bytes. */
enum flp_record_type {
    FLP_RECORD_EPOCH, /* later stamps have `item` as their high half */
    FLP_RECORD_BEGIN,
    FLP_RECORD_END,
    FLP_RECORD_WORKED,
    FLP_RECORD_ASYNC_BEGIN,
    FLP_RECORD_ASYNC_END,
    FLP_RECORD_WAIT,
    FLP_RECORD_RESUME,
    FLP_RECORD_WAITED,
    FLP_RECORD_BORN,
    FLP_RECORD_BORN_DUE,
    FLP_RECORD_DERIVED,
    FLP_RECORD_JOINED,
    FLP_RECORD_PARTED,
    FLP_RECORD_SENT,
    FLP_RECORD_RECEIVED,
    FLP_RECORD_DONE,
    FLP_RECORD_DROPPED,
    FLP_RECORD_RELEASED,
    FLP_RECORD_INT,
    FLP_RECORD_REAL,
    FLP_RECORD_TEXT,
    FLP_RECORD_COUNTER,
    FLP_RECORD_CPU,
    FLP_RECORD_GAP_BEGIN,
    FLP_RECORD_GAP_END,
    FLP_RECORD_THREAD_END,
    FLP_RECORD_TYPES
};

#define FLP_RECORD_MAX_WORDS 63
#define FLP_RECORD_MAX_TEXT ((size_t)(FLP_RECORD_MAX_WORDS - 2) * 8)
#define FLP_RECORD_ID_LIMIT (UINT32_C(1) << 20)

/* From the top: the low half of the stamp, 20 bits of id, 6 of word count, 6 of type. */
static inline uint64_t flp_head(enum flp_record_type type, uint32_t words, uint32_t id,
                                uint32_t stamp)
{
    return (uint64_t)stamp << 32 | (id << 12 | words << 6 | (uint32_t)type);
}

static inline uint32_t flp_head_type(uint64_t head)
{
    return head & 63;
}

static inline uint32_t flp_head_words(uint64_t head)
{
    return head >> 6 & 63;
}

static inline uint32_t flp_head_id(uint64_t head)
{
    return (uint32_t)head >> 12;
}

static inline uint32_t flp_head_stamp(uint64_t head)
{
    return (uint32_t)(head >> 32);
}

static inline uint64_t flp_read_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return (uint64_t)flp_clock_ns(CLOCK_MONOTONIC);
#endif
}

/* A process's one message to the collector. The memfd rides along unless `error` is set. */
struct flp_hello {
    uint32_t magic, version;
    int32_t error; /* the errno that kept it from getting shared memory */
};

/* Returns the address's length, or 0 if the name is too long. */
static inline socklen_t flp_collector_address(struct sockaddr_un *address, const char *name)
{
    const size_t length = strlen(name);
    *address = (struct sockaddr_un){ .sun_family = AF_UNIX };
    if (length + 1 >= sizeof address->sun_path)
        return 0;
    memcpy(address->sun_path + 1, name, length + 1); /* abstract, so nothing is left behind */
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

/* For a collector inside this process: its control page, or NULL with errno set. */
FLP_API struct flp_control *flp_record_control(void);

#endif
