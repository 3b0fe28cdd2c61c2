/* Prints a line for each file that is the same wherever the file reads the same. */
#include "damage/facts.h"

#include <inttypes.h>

static void print(const char *way, struct facts facts)
{
    printf(" %s: status %d, %zu events, %zu other facts, %016" PRIx64, way, facts.status,
           facts.events.count, facts.others.count, facts_hash(&facts));
    facts_free(&facts);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct flp_buffer content = load_file(argv[i]);
        const struct file file = { argv[i], flp_buffer_bytes(&content), NULL };
        fputs(file.name, stdout);
        print("trace", facts_of_trace(&file));
        print("label", facts_of_label(&file));
        print("tagged", facts_after_tag(&file));
        putchar('\n');
        flp_buffer_free(&content);
    }
    return 0;
}
