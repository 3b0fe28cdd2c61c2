/* Each copy advertises itself in an ELF note. Unlike a symbol, that needs no flag on the program's
 * link line, and survives stripping and RTLD_LOCAL. */
#include "record/copies.h"

#include "record/names.h"
#include "record/process.h"
#include "record/ring.h"

#include <dlfcn.h>
#include <link.h>

/* Before glibc 2.34 it is in libdl, which a process that loads plugins has and others may not. */
#pragma weak dlsym

#define NOTE_NAME "flowprof"
#define QUOTE(number) #number
#define SPELL(number) QUOTE(number)

const struct flp_copy *flp_leader;

__attribute__((used)) struct flp_copy flp_this_copy = {
    .control = flp_record_control,
    .take_ids = flp_process_take_ids,
    .write = flp_ring_write,
    .declare = flp_names_declare,
    .declare_meter = flp_record_declare_meter,
    .meters = &flp_own_meters,
};

struct note {
    ElfW(Nhdr) head; /* its type is FLP_SHARED_VERSION */
    char name[12];
    int32_t distance; /* from here to the copy's struct */
};

/* clang-format off */
__asm__(".pushsection .note." NOTE_NAME ", \"a\", %note\n"
        ".balign 4\n"
        ".long 9, 4, " SPELL(FLP_SHARED_VERSION) "\n"
        ".asciz \"" NOTE_NAME "\"\n"
        ".balign 4\n"
        ".long flp_this_copy - .\n"
        ".popsection");
/* clang-format on */

struct search {
    size_t objects_seen; /* the program is the first */
    const struct flp_copy *found;
    const char *library; /* that holds it, or NULL for the program */
};

static const struct flp_copy *copy_among(const char *notes, size_t size)
{
    for (size_t at = 0; at + sizeof(struct note) <= size;) {
        const struct note *note = (const void *)(notes + at);
        const ElfW(Nhdr) head = note->head;
        if (head.n_type == FLP_SHARED_VERSION && head.n_namesz == sizeof NOTE_NAME &&
            memcmp(note->name, NOTE_NAME, sizeof NOTE_NAME) == 0)
            return (const void *)((const char *)&note->distance + note->distance);
        at +=
            sizeof head + ((size_t)head.n_namesz + 3) / 4 * 4 + ((size_t)head.n_descsz + 3) / 4 * 4;
    }
    return NULL;
}

static const struct flp_copy *copy_in(const struct dl_phdr_info *object)
{
    const struct flp_copy *copy = NULL;
    for (size_t i = 0; !copy && i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers */
        const char *start = (const char *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE && segment->p_align == 4)
            copy = copy_among(start, segment->p_memsz);
    }
    return copy;
}

static int look_into(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    const bool is_program = search->objects_seen++ == 0;
    const struct flp_copy *copy = copy_in(object);
    if (!copy || !(is_program || copy->leads))
        return 0;
    search->found = copy;
    search->library = is_program ? NULL : object->dlpi_name;
    return 1;
}

/* Takes a handle that is never closed. Naming dlopen() would make every fully static link warn. */
static bool keep_loaded(const char *library)
{
    void *(*open_library)(const char *, int);
    void *symbol = dlsym ? dlsym(RTLD_DEFAULT, "dlopen") : NULL;
    memcpy(&open_library, &symbol, sizeof symbol);
    return symbol && open_library(library, RTLD_LAZY | RTLD_NOLOAD);
}

void flp_choose_leader(void)
{
    struct search search = { 0 };
    dl_iterate_phdr(look_into, &search);
    const bool is_another = search.found && search.found != &flp_this_copy;
    if (is_another && (!search.library || keep_loaded(search.library))) {
        flp_leader = search.found;
        flp_meters = flp_leader->meters;
    } else {
        flp_this_copy.leads = true;
    }
}
