/* A program that writes its own recording, with no `flowprof record` around it.
 *
 *     build/bin/example-own-file run.flowprof && flowprof run.flowprof
 */
#include <flowprof/collect.h>
#include <flowprof/flowprof.h>

#include <stdio.h>
#include <time.h>

static void load_assets(void)
{
    const flp_stage load = flp_declare_stage("load", NULL);
    const flp_key kilobytes = flp_declare_key("kilobytes");
    for (long size = 100; size <= 2000; size += 100) {
        flp_begin(load, 0);
        flp_attribute_int(kilobytes, size);
        nanosleep(&(struct timespec){ .tv_nsec = size * 1000 }, NULL);
        flp_end();
    }
}

int main(int argc, char **argv)
{
    struct flp_collection *collection;
    struct flp_error error;
    enum flp_status status =
        flp_collect_start(&collection, argc > 1 ? argv[1] : "run.flowprof", NULL, &error);
    if (status == FLP_OK) {
        load_assets();
        status = flp_collect_stop(collection, &error);
    }
    if (status != FLP_OK)
        fprintf(stderr, "%s\n", error.message);
    return status != FLP_OK;
}
