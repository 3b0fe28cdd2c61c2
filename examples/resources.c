/* Loads C files as an engine loads assets. Loader threads read the files named on the command line.
 * The main loop deploys one each turn, which pulls in the files that it includes with quotes.
 * The lines that mention flp_ are all that profiling adds.
 *
 *     flowprof record -q -- build/bin/example-resources src src/cli/why.c src/cli/record.c
 *     flowprof resources run.flowprof
 *     flowprof convert run.flowprof --to kanzi -o run.json
 */
#include <flowprof/resources.h>

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LOADERS = 2, MAX_FILES = 1024, MAX_PATH = 256 };

struct file {
    char path[MAX_PATH];
    char *text; /* NULL if it could not be read */
    sem_t loaded;
    bool taken; /* its deployment has begun */
    flp_item item;
};

static const char *include_folder;
static struct file files[MAX_FILES];
static size_t file_count;
/* The first `requested` files are the loaders' queue. */
static size_t requested;
static atomic_size_t next_to_load;
static sem_t quit;

static struct file *add_file(const char *path)
{
    struct file *file = &files[file_count++];
    snprintf(file->path, sizeof file->path, "%s", path);
    sem_init(&file->loaded, 0, 0);
    return file;
}

static char *read_text(const char *path)
{
    FILE *stream = fopen(path, "r");
    if (!stream)
        return NULL;
    char *text = NULL;
    size_t capacity = 0;
    if (getdelim(&text, &capacity, '\0', stream) < 0) {
        free(text);
        text = ferror(stream) ? NULL : strdup("");
    }
    fclose(stream);
    return text;
}

static void load(struct file *file)
{
    flp_load_begin(file->item, strstr(file->path, ".h") ? "header" : "source");
    file->text = read_text(file->path);
    flp_load_end(file->item, file->text != NULL);
    sem_post(&file->loaded);
}

static void *run_loader(void *name)
{
    pthread_setname_np(pthread_self(), name);
    for (size_t i; (i = atomic_fetch_add(&next_to_load, 1)) < requested;)
        load(&files[i]);
    flp_wait(FLP_WAIT_EMPTY, 0);
    sem_wait(&quit);
    flp_resume();
    return NULL;
}

/* NOLINTBEGIN(misc-no-recursion): each file is deployed once, so MAX_FILES bounds the depth */
static void require(const char *path);

static void deploy(struct file *file)
{
    file->taken = true;
    if (!file->text)
        return;
    flp_deploy_begin(file->item);
    for (const char *at = file->text; (at = strstr(at, "#include \"")); at++) {
        const char *name = strchr(at, '"') + 1;
        char path[MAX_PATH];
        snprintf(path, sizeof path, "%s/%.*s", include_folder, (int)strcspn(name, "\"\n"), name);
        require(path);
    }
    flp_deploy_end(file->item, true);
}

static void wait_for_loader(struct file *file)
{
    if (sem_trywait(&file->loaded) == 0)
        return;
    flp_stall_begin(file->path);
    sem_wait(&file->loaded);
    flp_end();
}

/* The file is needed now, whether it is resident, on its way or new. */
static void require(const char *path)
{
    struct file *file = files;
    while (file < files + file_count && strcmp(file->path, path) != 0)
        file++;
    if (file < files + file_count && !file->taken) {
        wait_for_loader(file);
        deploy(file);
    } else if (file == files + file_count && file_count < MAX_FILES) {
        add_file(path)->item = flp_acquire_begin(path, false);
        load(file);
        deploy(file);
        flp_end();
    }
}
/* NOLINTEND(misc-no-recursion) */

static void request(char **paths, size_t count)
{
    flp_context_begin(flp_declare_stage("open-project", NULL), include_folder);
    for (; requested < count; requested++) {
        add_file(paths[requested])->item = flp_acquire_begin(paths[requested], true);
        flp_end();
    }
    flp_end();
}

static void run_main_loop(void)
{
    size_t next = 0;
    for (uint64_t turn = 0; next < requested; turn++) {
        flp_iteration_begin(turn);
        if (!files[next].taken && sem_trywait(&files[next].loaded) == 0)
            deploy(&files[next]);
        next += files[next].taken;
        flp_end();
        nanosleep(&(struct timespec){ .tv_nsec = 2000000 }, NULL);
    }
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc - 2 > MAX_FILES) {
        fputs("usage: example-resources INCLUDE_FOLDER FILE...\n", stderr);
        return 2;
    }
    include_folder = argv[1];
    request(argv + 2, (size_t)argc - 2);
    sem_init(&quit, 0, 0);
    static char names[LOADERS][16] = { "loader-0", "loader-1" };
    pthread_t loaders[LOADERS];
    for (int i = 0; i < LOADERS; i++) {
        if (pthread_create(&loaders[i], NULL, run_loader, names[i]) != 0) {
            fputs("cannot start a thread\n", stderr);
            return 1;
        }
    }
    run_main_loop();
    for (int i = 0; i < LOADERS; i++)
        sem_post(&quit);
    for (int i = 0; i < LOADERS; i++)
        pthread_join(loaders[i], NULL);
    for (size_t i = 0; i < file_count; i++)
        free(files[i].text);
    return 0;
}
