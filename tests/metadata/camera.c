/* Hands the API passwords and reserved keys. Usage: [FILE context|no-context] [ANYTHING]...
 * With a FILE that ends in ".flowprof" it records itself. */
#include <flowprof/collect.h>
#include <flowprof/flowprof.h>

#include <string.h>
#include <sys/prctl.h>

static void film(const char *url)
{
    const flp_stage camera = flp_declare_source(url, NULL);
    flp_begin(camera, 0);
    flp_attribute_text(flp_declare_key("url"), url);
    flp_end();
}

int main(int argc, char **argv)
{
    prctl(PR_SET_NAME, "rtsp://a:hunter2@cam"); /* the kernel cuts it before the @ */
    struct flp_collection *recording = NULL;
    if (argc > 2 && strstr(argv[1], ".flowprof")) {
        const struct flp_collect_opts opts = { .size = sizeof opts,
                                               .no_context = strcmp(argv[2], "no-context") == 0 };
        if (flp_collect_start(&recording, argv[1], &opts, NULL) != FLP_OK)
            return 1;
    }
    flp_metadata("camera", "rtsp://admin:hunter2@cam/1");
    flp_metadata("db_password", "hunter2");
    flp_metadata("flowprof.clock", "sundial");
    flp_metadata("context.driver", "v4l2");
    film("http://cam/live?token=hunter2a");
    film("http://cam/live?token=hunter2b");
    film("http://cam/live?token=hunter2b");
    return flp_collect_stop(recording, NULL) != FLP_OK;
}
