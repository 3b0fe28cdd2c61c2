#include "collect/build_id.h"

#include "base/bytes.h"

#include <elf.h>
#include <stdio.h>
#include <unistd.h>

#define MAX_NOTES_BYTES 4096

static bool read_at(int fd, void *out, size_t size, uint64_t offset)
{
    return offset <= INT64_MAX && pread(fd, out, size, (off_t)offset) == (ssize_t)size;
}

static struct flp_bytes take_padded(struct flp_cursor *notes, uint32_t size, const uint8_t *start,
                                    size_t alignment)
{
    const struct flp_bytes field = flp_take_bytes(notes, size);
    const size_t padding = (0 - (size_t)(notes->at - start)) % alignment;
    flp_take_bytes(notes, FLP_MIN(padding, (size_t)(notes->end - notes->at)));
    return field;
}

static void search_notes(int fd, const Elf64_Phdr *segment, struct flp_build_id *id)
{
    uint8_t bytes[MAX_NOTES_BYTES];
    const size_t size = FLP_MIN(segment->p_filesz, sizeof bytes);
    const size_t alignment = segment->p_align == 8 ? 8 : 4;
    if (!read_at(fd, bytes, size, segment->p_offset))
        return;
    struct flp_cursor notes = flp_cursor_over((struct flp_bytes){ bytes, size });
    for (Elf64_Nhdr note; !notes.overrun && (size_t)(notes.end - notes.at) >= sizeof note;) {
        memcpy(&note, flp_take_bytes(&notes, sizeof note).data, sizeof note);
        const struct flp_bytes owner = take_padded(&notes, note.n_namesz, bytes, alignment);
        const struct flp_bytes value = take_padded(&notes, note.n_descsz, bytes, alignment);
        if (note.n_type != NT_GNU_BUILD_ID || owner.size != sizeof ELF_NOTE_GNU ||
            memcmp(owner.data, ELF_NOTE_GNU, owner.size) != 0 ||
            value.size > FLP_BUILD_ID_MAX_BYTES)
            continue;
        for (size_t i = 0; i < value.size; i++)
            snprintf(id->hex + 2 * i, 3, "%02x", value.data[i]);
        return;
    }
}

struct flp_build_id flp_build_id_of(int fd)
{
    struct flp_build_id id = { "" };
    Elf64_Ehdr header;
    if (!read_at(fd, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_phentsize != sizeof(Elf64_Phdr))
        return id;
    for (size_t i = 0; i < header.e_phnum && !id.hex[0]; i++) {
        Elf64_Phdr segment;
        if (!read_at(fd, &segment, sizeof segment, header.e_phoff + i * sizeof segment))
            break;
        if (segment.p_type == PT_NOTE)
            search_notes(fd, &segment, &id);
    }
    return id;
}
