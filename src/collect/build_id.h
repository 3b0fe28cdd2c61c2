/* The GNU build id of an ELF file. */
#ifndef FLP_COLLECT_BUILD_ID_H
#define FLP_COLLECT_BUILD_ID_H

#define FLP_BUILD_ID_MAX_BYTES 64

struct flp_build_id {
    char hex[2 * FLP_BUILD_ID_MAX_BYTES + 1];
};

/* Empty if it has none, or is no program of this machine's kind. */
struct flp_build_id flp_build_id_of(int fd);

#endif
