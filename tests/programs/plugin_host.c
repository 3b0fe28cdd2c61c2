/* Loads libflowprof with dlopen(), records on a thread and unloads it while that thread lives. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

static void *look_up(void *library, const char *name, void *function)
{
    void *symbol = dlsym(library, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol;
}

/* Returns NULL if all went well. */
static void *record_and_unload(void *path)
{
    uint32_t (*declare)(const char *, const void *);
    void (*begin)(uint32_t, uint64_t);
    void (*end)(void);
    void *library = dlopen(path, RTLD_NOW);
    if (!library || !look_up(library, "flp_record_declare_stage", &declare) ||
        !look_up(library, "flp_record_begin", &begin) || !look_up(library, "flp_record_end", &end))
        return path;
    char name[] = "plugin";
    const uint32_t stage = declare(name, NULL);
    memset(name, 'x', sizeof name - 1);
    begin(stage, 0);
    end();
    return dlclose(library) == 0 ? NULL : path;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    void *failure = NULL;
    for (int i = 0; i < 3 && !failure; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, record_and_unload, argv[1]) ||
            pthread_join(thread, &failure))
            return 1;
    }
    return failure != NULL;
}
