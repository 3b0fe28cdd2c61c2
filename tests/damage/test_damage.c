/* Cuts a sample of each format at every byte, and flips a bit of every byte. Nothing may crash,
 * hang or leak, and where there are checksums no damage may pass as data.
 *
 *     test_damage [--all] [SAMPLE]...    from tests/
 *
 * With --all it flips each bit in turn and then all eight, and takes every sample in every packing.
 */
#include "damage/analyses.h"
#include "damage/facts.h"
#include "formats/gzip.h"
#include "formats/native/merged.h"
#include "formats/native/reader.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zstd.h>

#define PATIENCE_SECONDS 60 /* for a copy, which takes about a millisecond */

static const struct sample {
    const char *path;
    enum { NOT_AT_ALL, ONLY_PLAIN, PACKED_TOO } by_default;
} samples[] = {
    { "golden/v1-recording.flowprof", PACKED_TOO },
    { "golden/v1-histograms.flowprof", NOT_AT_ALL },
    { "golden/v1-merged.flowprof", ONLY_PLAIN },
    { "golden/v1-summary.flowprof", NOT_AT_ALL },
    { "fuzz/seeds/mediapipe_binary/graph.binarypb", PACKED_TOO },
    { "fuzz/seeds/mediapipe_text/graph.pbtxt", ONLY_PLAIN },
    { "fuzz/seeds/chakra/current.et", PACKED_TOO },
    { "fuzz/seeds/chakra/typed.et", ONLY_PLAIN },
    { "fuzz/seeds/chakra/flat.eg", ONLY_PLAIN },
    { "fuzz/seeds/chakra/document.json", PACKED_TOO },
    { "fuzz/seeds/chakra/workload.json", ONLY_PLAIN },
    { "fuzz/seeds/pytorch/threads.json", ONLY_PLAIN },
    { "fuzz/seeds/pytorch/linked.json", PACKED_TOO },
    { "fuzz/seeds/kanzi/logged.txt", PACKED_TOO },
    { "fuzz/seeds/trace_event/phases.json", PACKED_TOO },
    { "fuzz/seeds/llvm/tagged.profraw", PACKED_TOO },
    { "fuzz/seeds/llvm/merged.profdata", ONLY_PLAIN },
    { "fuzz/seeds/llvm/merged.proftext", ONLY_PLAIN },
};

enum packing { PLAIN, GZIP, ZSTD, PACKINGS };
static const char *const packing_names[PACKINGS] = { "plain", "gzip", "zstd" };

enum way { TRACE, LABEL, TAGGED, WAYS };
static struct facts (*const ways[WAYS])(const struct file *) = { facts_of_trace, facts_of_label,
                                                                 facts_after_tag };

/* Shared with the child that does the work, so that it outlasts a crash. */
static struct progress {
    size_t at;
    uint8_t mask; /* 0 for a cut */
    size_t copies, whole, damaged, analysed;
} * progress;

struct trial {
    struct file file;
    enum packing packing;
    bool is_native;
    bool may_move_chunks; /* a bad back reference can copy whole ones from one run into another */
    enum way main_way;
    struct facts intact[WAYS];
    struct flp_map analysed; /* by their hashes: most damage gives what some other has given */
};

static struct flp_buffer gzipped(struct flp_bytes content)
{
    char *packed = NULL;
    size_t size = 0;
    struct flp_gzip gzip;
    FILE *out = open_memstream(&packed, &size);
    must(out && flp_gzip_open(&gzip, out));
    flp_gzip_write(&gzip, content);
    flp_gzip_close(&gzip);
    must(fclose(out) == 0);
    return (struct flp_buffer){ (uint8_t *)packed, size, size, false };
}

/* With a checksum, as the command `zstd` writes it. */
static struct flp_buffer zstd_packed(struct flp_bytes content)
{
    struct flp_buffer packed = { 0 };
    ZSTD_CCtx *context = ZSTD_createCCtx();
    must(context && flp_buffer_reserve(&packed, ZSTD_compressBound(content.size)));
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    packed.size = ZSTD_compress2(context, packed.data, packed.capacity, content.data, content.size);
    must(!ZSTD_isError(packed.size));
    ZSTD_freeCCtx(context);
    return packed;
}

static struct flp_buffer load_packed(const char *path, enum packing packing)
{
    struct flp_buffer plain = load_file(path);
    if (packing == PLAIN)
        return plain;
    const struct flp_buffer packed =
        (packing == GZIP ? gzipped : zstd_packed)(flp_buffer_bytes(&plain));
    flp_buffer_free(&plain);
    return packed;
}

struct kind {
    const struct flp_importer *importer;
    const struct flp_carrier *carrier;
};

static struct kind kind_of(const char *path)
{
    struct flp_input in;
    must(flp_input_open(&in, path, NULL) == FLP_OK);
    const struct kind kind = { flp_importer_for(&in), flp_carrier_for(&in) };
    flp_input_close(&in);
    return kind;
}

static void judge(const struct trial *trial, enum way way, const struct facts *found)
{
    const struct facts *intact = &trial->intact[way];
    const bool is_native = trial->is_native;
    if (is_native && !trial->may_move_chunks && has_result(found->status))
        must(facts_are_among(found, intact));
    const bool is_packed =
        trial->packing != PLAIN && trial->file.bytes.size >= FLP_COMPRESSION_MAGIC_BYTES;
    if (found->status == FLP_OK && (is_native || is_packed))
        must(facts_hash(found) == facts_hash(intact));
    /* gzip and zstd have bytes that mean nothing, and `info` and `tag` pass over some. */
    if (is_native && trial->packing == PLAIN && way == TRACE)
        must(found->status != FLP_OK);
}

static void analyse_if_new(struct trial *trial, const struct facts *found)
{
    struct flp_map_entry *entry =
        flp_map_insert(&trial->analysed, (facts_hash(found) << 4 | found->status) + 1);
    must(entry);
    if (has_result(found->status) && entry->index++ == 0) {
        progress->analysed++;
        analyse_file(&trial->file);
    }
}

static void try_copy(struct trial *trial, size_t at, uint8_t mask)
{
    alarm(PATIENCE_SECONDS);
    progress->at = at;
    progress->mask = mask;
    progress->copies++;
    for (enum way way = TRACE; way < WAYS; way++) {
        if (way != TRACE && trial->intact[LABEL].status != FLP_OK)
            break;
        struct facts found = ways[way](&trial->file);
        judge(trial, way, &found);
        if (way == TRACE)
            analyse_if_new(trial, &found);
        progress->whole += way == trial->main_way && found.status == FLP_OK;
        progress->damaged += way == trial->main_way && found.status == FLP_ERR_DAMAGED;
        facts_free(&found);
    }
}

static void try_copies(struct trial *trial, struct flp_buffer *content, bool every_bit)
{
    static const uint8_t masks[] = { 1, 2, 4, 8, 16, 32, 64, 128, 255 };
    for (size_t at = 0; at < content->size; at++) {
        trial->file.bytes.size = at;
        try_copy(trial, at, 0);
        trial->file.bytes.size = content->size;
        for (size_t i = 0; i < (every_bit ? FLP_COUNT(masks) : 1); i++) {
            const uint8_t mask = masks[(at + i) % FLP_COUNT(masks)];
            content->data[at] ^= mask;
            try_copy(trial, at, mask);
            content->data[at] ^= mask;
        }
    }
}

static void try_sample(const char *path, enum packing packing, bool every_bit)
{
    struct flp_buffer content = load_packed(path, packing);
    const struct kind kind = kind_of(path);
    struct trial trial = { .file = { path, flp_buffer_bytes(&content), kind.importer },
                           .packing = packing };
    trial.is_native = trial.file.format == &flp_native_importer;
    trial.main_way = trial.file.format ? TRACE : LABEL;
    trial.may_move_chunks = packing != PLAIN && kind.carrier == &flp_merged_carrier;
    for (enum way way = TRACE; way < WAYS; way++)
        trial.intact[way] = ways[way](&trial.file);
    const struct facts *intact = &trial.intact[trial.main_way];
    must(intact->status == FLP_OK && intact->others.count > 0);
    try_copies(&trial, &content, every_bit);
    for (enum way way = TRACE; way < WAYS; way++)
        facts_free(&trial.intact[way]);
    flp_map_free(&trial.analysed);
    flp_buffer_free(&content);
}

/* In a process of its own, so that a crash, the alarm or a leak is laid at the right door. */
static bool survives(const char *path, enum packing packing, bool every_bit)
{
    *progress = (struct progress){ 0 };
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        try_sample(path, packing, every_bit);
        exit(0);
    }
    int status;
    must(child > 0 && waitpid(child, &status, 0) == child);
    printf("%-45s %-5s %6zu copies: %6zu whole, %6zu damaged, %6zu refused; %5zu analysed\n", path,
           packing_names[packing], progress->copies, progress->whole, progress->damaged,
           progress->copies - progress->whole - progress->damaged, progress->analysed);
    if (status != 0)
        printf("FAILED with wait status %d, last %s at byte %zu, mask %d\n", status,
               progress->mask ? "flipped" : "cut", progress->at, progress->mask);
    return status == 0;
}

static size_t try_packings(struct sample sample, bool all)
{
    size_t failures = 0;
    for (enum packing packing = PLAIN; packing < PACKINGS; packing++)
        if (all || sample.by_default >= (packing == PLAIN ? ONLY_PLAIN : PACKED_TOO))
            failures += !survives(sample.path, packing, all);
    return failures;
}

static bool has_sample(const void *format, const char *name)
{
    for (size_t i = 0; i < FLP_COUNT(samples); i++) {
        const struct kind kind = kind_of(samples[i].path);
        if (format == kind.importer || format == kind.carrier)
            return true;
    }
    printf("FAILED: the format `%s` has no sample\n", name);
    return false;
}

static size_t formats_without_sample(void)
{
    size_t count = 0;
    for (size_t i = 0; flp_importer_at(i); i++)
        count += !has_sample(flp_importer_at(i), flp_importer_at(i)->name);
    for (size_t i = 0; flp_carrier_at(i); i++)
        count += !has_sample(flp_carrier_at(i), flp_carrier_at(i)->name);
    return count;
}

int main(int argc, char **argv)
{
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    must(progress != MAP_FAILED);
    const bool all = argc > 1 && strcmp(argv[1], "--all") == 0;
    const int first_named = 1 + all;
    size_t failures = formats_without_sample();
    for (int i = first_named; i < argc; i++)
        failures += try_packings((struct sample){ argv[i], PACKED_TOO }, all);
    for (size_t i = 0; first_named == argc && i < FLP_COUNT(samples); i++)
        failures += try_packings(samples[i], all);
    return failures > 0;
}
