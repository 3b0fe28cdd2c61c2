/* Passes items between two copies of the recorder, here and in a forked child, and prints what the
 * meter counted in each. Usage: PLUGIN PLUGIN, where the first may be "-" for this program's. */
#include "copies.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern const struct part part __attribute__((weak));

static void pass_items(const struct part *from, const struct part *to)
{
    for (int i = 0; i < 100; i++)
        to->end(from->begin());
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    void *first_plugin = strcmp(argv[1], "-") == 0 ? NULL : dlopen(argv[1], RTLD_NOW);
    const struct part *first = first_plugin ? dlsym(first_plugin, "part") : &part;
    void *second_plugin = dlopen(argv[2], RTLD_NOW);
    const struct part *second = second_plugin ? dlsym(second_plugin, "part") : NULL;
    if (!first || !second)
        return 2;

    pass_items(first, second);
    pass_items(second, first);
    const pid_t child = fork();
    pass_items(second, first);
    int status = 0;
    if (child < 0 || (child > 0 && waitpid(child, &status, 0) != child))
        return 2;
    if (first_plugin)
        dlclose(first_plugin);
    pass_items(second, second);
    printf("%" PRIu64 "\n", second->frames());
    return status != 0;
}
