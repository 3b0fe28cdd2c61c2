/* How libflowprof-trace reports failure: a status to test and a sentence to show. */
#ifndef FLOWPROF_ERROR_H
#define FLOWPROF_ERROR_H

/* An open list: later releases add values. */
enum flp_status {
    FLP_OK = 0,
    FLP_ERR_ARGUMENT = 1,    /* the caller asked for something that makes no sense */
    FLP_ERR_MEMORY = 2,      /* out of memory */
    FLP_ERR_SYSTEM = 3,      /* a system call failed */
    FLP_ERR_FORMAT = 4,      /* the input is not what it should be */
    FLP_ERR_UNSUPPORTED = 5, /* a newer release is needed */
    FLP_ERR_LIMIT = 6,       /* the input passes a documented limit */
    FLP_ERR_DAMAGED = 7,     /* part of the input was unreadable; the rest was delivered */
    FLP_ERR_BUSY = 8         /* another collector holds the process */
};

/* The caller's. It never grows. */
struct flp_error {
    char message[512]; /* one line, set whenever the status is not FLP_OK */
};

#endif
