/* A workload with known counts: `counted N` calls even() and odd() N / 2 times each, through a
 * pointer, so that an IR profile has values too. The profiles in fuzz/seeds/llvm are of N = 100. */
#include <stdlib.h>

static int even(int x)
{
    return x / 2;
}

static int odd(int x)
{
    return 3 * x + 1;
}

static int (*volatile step)(int);

int main(int argc, char **argv)
{
    const long count = strtol(argv[argc - 1], NULL, 10);
    for (int i = 0; i < count; i++) {
        step = i % 2 ? odd : even;
        step(i);
    }
    return 0;
}
