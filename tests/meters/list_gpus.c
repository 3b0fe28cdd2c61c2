/* Prints how many GPUs flp_gpu_read() finds, then a line for each of the first CAPACITY. Another
 * thread asks for their number at the same time. Usage: CAPACITY */
#include <flowprof/gpu.h>

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void *count_gpus(void *count)
{
    *(size_t *)count = flp_gpu_read(NULL, 0);
    return NULL;
}

static double real_of(int64_t bytes)
{
    return bytes == FLP_UNKNOWN ? strtod("nan", NULL) : (double)bytes;
}

int main(int argc, char **argv)
{
    static struct flp_gpu gpus[FLP_MAX_GPUS + 1];
    const size_t capacity = argc > 1 ? strtoul(argv[1], NULL, 10) : FLP_MAX_GPUS;
    size_t counted_too;
    pthread_t thread;
    if (pthread_create(&thread, NULL, count_gpus, &counted_too) != 0)
        return 1;
    errno = EDOM;
    const size_t count = flp_gpu_read(gpus, capacity);
    const bool kept_errno = errno == EDOM;
    pthread_join(thread, NULL);
    printf("%zu\n", count);
    for (const struct flp_gpu *gpu = gpus; gpu < gpus + count && gpu < gpus + capacity; gpu++)
        printf("%" PRIu32 "|%s|%s|%g|%g|%g|%.0f|%.0f\n", gpu->index, gpu->name, gpu->uuid,
               gpu->utilization_pct, gpu->decoder_pct, gpu->encoder_pct,
               real_of(gpu->memory_used_bytes), real_of(gpu->memory_total_bytes));
    return !kept_errno || counted_too != count || gpus[capacity].memory_total_bytes != 0;
}
