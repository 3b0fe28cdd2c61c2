#include "damage/facts.h"

#include "model/digest_schema.h"

#define NOBODY 1

struct gatherer {
    struct visitor visitor;
    struct flp_consumer consumer;
    const struct flp_catalog *catalog;
    struct facts facts;
    size_t first_event; /* of the present run; these still refer to ids */
    int64_t time;
};

static uint64_t with_number(uint64_t hash, uint64_t number)
{
    uint8_t bytes[sizeof number];
    flp_store_le64(bytes, number);
    return flp_hash(hash, (struct flp_bytes){ bytes, sizeof bytes });
}

static uint64_t with_numbers(uint64_t hash, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = with_number(hash, numbers[i]);
    return hash;
}

#define WITH(hash, ...)                                                                            \
    with_numbers(hash, (uint64_t[]){ __VA_ARGS__ }, FLP_COUNT(((uint64_t[]){ __VA_ARGS__ })))

static uint64_t of_text(const char *text)
{
    return flp_hash(FLP_HASH_SEED, flp_bytes_of(text));
}

static uint64_t of_name(const struct flp_catalog *catalog, uint64_t id)
{
    const struct flp_name *name = &catalog->names.at[id];
    if (id == 0 || name->kind == FLP_NAME_UNKNOWN)
        return id ? 0 : NOBODY;
    return WITH(of_text(name->name), name->kind, of_text(name->scope));
}

static uint64_t of_track(const struct flp_catalog *catalog, uint64_t id)
{
    const struct flp_track *track = &catalog->tracks.at[id];
    if (id == 0 || strcmp(track->name, "(unknown)") == 0)
        return id ? 0 : NOBODY;
    return WITH(of_text(track->name), of_text(track->process), track->pid, track->tid, track->rank,
                track->flags);
}

static void add(fact_list *list, uint64_t itself, uint64_t first, uint64_t second)
{
    struct fact *fact = flp_array_push(list);
    must(fact);
    *fact = (struct fact){ itself, { first, second } };
}

/* Also holds the reader to what it owes any consumer. */
static enum flp_status on_events(struct flp_consumer *consumer, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    (void)err;
    struct gatherer *self = FLP_CONTAINER(consumer, struct gatherer, consumer);
    for (const struct flp_event *event = events; event < events + count; event++) {
        must(event->subject < self->catalog->names.count);
        must(event->track < self->catalog->tracks.count);
        must(event->time >= (event->kind == FLP_EVENT_BREAK ? 0 : self->time));
        must(event->time < FLP_TIME_LIMIT);
        self->time = event->time;
        const struct flp_bytes data = { event->data, event->data ? event->value : 0 };
        if (event->kind != FLP_EVENT_BREAK)
            add(&self->facts.events,
                WITH(flp_hash(FLP_HASH_SEED, data), event->kind, (uint64_t)event->time, event->item,
                     event->value, event->detail),
                event->subject, event->track);
    }
    return FLP_OK;
}

static void add_pairs(fact_list *list, uint64_t owner, const struct flp_pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++)
        add(list, WITH(owner, of_text(pairs->at[i].key), of_text(pairs->at[i].value)), NOBODY,
            NOBODY);
}

static void add_names(fact_list *list, uint64_t owner, const struct flp_catalog *catalog)
{
    for (size_t id = 1; id < catalog->names.count; id++) {
        const struct flp_traits *traits = &catalog->names.at[id].traits;
        if (of_name(catalog, id))
            add(list,
                WITH(owner, of_name(catalog, id), of_text(catalog->names.at[id].type),
                     traits->flags, traits->when_full, traits->capacity, traits->capacity_bytes,
                     traits->capacity_ns),
                of_name(catalog, traits->from), of_name(catalog, traits->to));
    }
    for (size_t id = 1; id < catalog->tracks.count; id++)
        if (of_track(catalog, id))
            add(list, owner, of_track(catalog, id), NOBODY);
}

static void add_histograms(fact_list *list, uint64_t owner, const struct flp_catalog *catalog)
{
    for (size_t i = 0; i < catalog->histograms.count; i++) {
        const struct flp_binned *binned = &catalog->histograms.at[i];
        add(list,
            with_numbers(WITH(owner, binned->measure, binned->sum_ns, binned->bucket_ns),
                         binned->buckets.at, binned->buckets.count),
            of_name(catalog, binned->stage), of_name(catalog, binned->stream));
    }
}

static uint64_t of_field(const struct flp_catalog *catalog, const struct flp_digest_field *field,
                         const void *row)
{
    const void *value = flp_digest_field_in(field, row);
    const struct flp_histogram *histogram = value;
    switch (field->type) {
    case FLP_DIGEST_NAME:
        return of_name(catalog, *(const uint32_t *)value);
    case FLP_DIGEST_TRACK:
        return of_track(catalog, *(const uint32_t *)value);
    case FLP_DIGEST_NUMBER:
        return *(const uint32_t *)value;
    case FLP_DIGEST_HISTOGRAM:
        return with_numbers(
            WITH(histogram->sum, histogram->min, histogram->max, histogram->first_bucket),
            histogram->buckets, histogram->bucket_count);
    default:
        return flp_load_le64(value);
    }
}

/* One fact, since a part of the sums would be wrong sums. */
static void add_digest(fact_list *list, uint64_t owner, const struct flp_catalog *catalog)
{
    const struct flp_digest_table *table;
    uint64_t hash = owner;
    for (size_t t = 0; (table = flp_digest_table_at(t)); t++) {
        const struct flp_digest_rows rows = flp_digest_rows(&catalog->digest, table);
        for (size_t row = 0; row < rows.count; row++)
            for (size_t f = 0; f < table->field_count; f++)
                hash = WITH(hash, t,
                            of_field(catalog, &table->fields[f], rows.at + row * table->row_size));
    }
    if (hash != owner)
        add(list, hash, NOBODY, NOBODY);
}

static uint64_t of_run(const struct flp_run *run)
{
    return run ? WITH(of_text(run->name), of_text(run->format), run->weight, run->is_summary)
               : FLP_HASH_SEED;
}

static struct flp_consumer *begin_run(struct visitor *visitor, const struct flp_catalog *catalog)
{
    struct gatherer *self = (struct gatherer *)visitor;
    self->catalog = catalog;
    self->first_event = self->facts.events.count;
    self->time = 0;
    return &self->consumer;
}

static void end_run(struct visitor *visitor, const struct flp_run *run, enum flp_status status)
{
    (void)status;
    struct gatherer *self = (struct gatherer *)visitor;
    const struct flp_catalog *catalog = self->catalog;
    const uint64_t owner = of_run(run);
    for (size_t i = self->first_event; i < self->facts.events.count; i++) {
        struct fact *event = &self->facts.events.at[i];
        *event = (struct fact){ WITH(owner, event->itself),
                                { of_name(catalog, event->refers_to[0]),
                                  of_track(catalog, event->refers_to[1]) } };
    }
    add_names(&self->facts.others, owner, catalog);
    add_pairs(&self->facts.others, owner, &catalog->metadata);
    add_histograms(&self->facts.others, owner, catalog);
    add_digest(&self->facts.others, owner, catalog);
}

struct facts facts_of_trace(const struct file *file)
{
    struct gatherer gatherer = { .visitor = { begin_run, end_run }, .consumer.events = on_events };
    const enum flp_status status = visit_runs(file, &gatherer.visitor);
    gatherer.facts.status = status;
    return gatherer.facts;
}

struct facts facts_of_label(const struct file *file)
{
    struct flp_provenance provenance = { 0 };
    struct facts facts = { .status = describe_file(file, &provenance) };
    add_pairs(&facts.others, of_run(NULL), &provenance.metadata);
    for (size_t i = 0; i < provenance.runs.count; i++) {
        const struct flp_run *run = &provenance.runs.at[i];
        add(&facts.others, of_run(run), NOBODY, NOBODY);
        add_pairs(&facts.others, of_run(run), &run->metadata);
    }
    flp_provenance_free(&provenance);
    return facts;
}

struct facts facts_after_tag(const struct file *file)
{
    struct flp_buffer copy = { 0 };
    struct facts facts = { .status = tag_file(file, &copy) };
    if (facts.status == FLP_OK)
        facts = facts_of_trace(&(struct file){ file->name, flp_buffer_bytes(&copy), NULL });
    flp_buffer_free(&copy);
    return facts;
}

static bool agrees(const struct fact *fact, const struct fact *original)
{
    for (size_t i = 0; i < FLP_COUNT(fact->refers_to); i++)
        if (fact->refers_to[i] && fact->refers_to[i] != original->refers_to[i])
            return false;
    return fact->itself == original->itself;
}

static bool are_among(const fact_list *some, const fact_list *all, bool in_order)
{
    size_t next = 0;
    for (size_t i = 0; i < some->count; i++) {
        next = in_order ? next : 0;
        while (next < all->count && !agrees(&some->at[i], &all->at[next]))
            next++;
        if (next++ == all->count)
            return false;
    }
    return some->count <= all->count;
}

bool facts_are_among(const struct facts *some, const struct facts *all)
{
    return are_among(&some->events, &all->events, true) &&
           are_among(&some->others, &all->others, false);
}

static uint64_t with_facts(uint64_t hash, const fact_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        hash = WITH(hash, list->at[i].itself, list->at[i].refers_to[0], list->at[i].refers_to[1]);
    return hash;
}

uint64_t facts_hash(const struct facts *facts)
{
    return with_facts(with_facts(FLP_HASH_SEED, &facts->events), &facts->others);
}

void facts_free(struct facts *facts)
{
    free(facts->events.at);
    free(facts->others.at);
}
