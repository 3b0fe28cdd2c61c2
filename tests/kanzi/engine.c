/* A main loop of as many turns as its argument says, which is idle but for turn 7. */
#include <flowprof/resources.h>

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static void sleep_ms(long milliseconds)
{
    nanosleep(&(struct timespec){ .tv_nsec = milliseconds * 1000000 }, NULL);
}

static void *load_mesh(void *item)
{
    flp_load_begin(*(flp_item *)item, "mesh");
    sleep_ms(5);
    flp_load_end(*(flp_item *)item, true);
    return NULL;
}

static void need(const char *url, bool loads, bool deploys)
{
    const flp_item item = flp_acquire_begin(url, false);
    flp_load_begin(item, NULL);
    flp_load_end(item, loads);
    if (loads) {
        flp_deploy_begin(item);
        sleep_ms(2);
        flp_deploy_end(item, deploys);
    }
    flp_end();
}

static void open_scene(void)
{
    flp_context_begin(flp_declare_stage("scene", NULL), "lobby");
    flp_attribute_int(flp_declare_key("Nodes"), 12);
    sleep_ms(30); /* past several of the collector's rounds */
    flp_item mesh = flp_acquire_begin("mesh", true);
    flp_end();
    pthread_t loader;
    if (pthread_create(&loader, NULL, load_mesh, &mesh) != 0)
        abort();
    flp_stall_begin("mesh");
    pthread_join(loader, NULL);
    flp_end();
    flp_deploy_begin(mesh);
    need("material", true, true);
    need("missing", false, false);
    need("corrupt", true, false);
    flp_deploy_end(mesh, true);
    flp_end();
}

int main(int argc, char **argv)
{
    const uint64_t turns = argc > 1 ? strtoull(argv[1], NULL, 10) : 10;
    const flp_stage draw = flp_declare_stage("draw", NULL);
    for (uint64_t turn = 0; turn < turns; turn++) {
        errno = EDOM;
        flp_iteration_begin(turn);
        if (errno != EDOM)
            return 1;
        if (turn == 7) {
            flp_context_begin(draw, NULL);
            flp_end();
            open_scene();
        }
        flp_end();
    }
    return 0;
}
