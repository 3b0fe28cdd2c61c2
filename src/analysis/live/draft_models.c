/* A snapshot's models and their feeds, whether metered or traced. */
#include "analysis/live/draft.h"

#include <inttypes.h>
#include <stdio.h>

/* The stage "pgie:cars" in the scope "main" runs the model "cars" in the scope "main/pgie". */
static uint32_t name_traced_model(struct flp_draft *draft, const struct flp_name *stage)
{
    const char *model = flp_model_of(stage);
    model = model ? model : stage->name; /* it may have been declared anew */
    const int element = model > stage->name ? (int)(model - stage->name) - 1 : 0;
    char *scope;
    if (asprintf(&scope, "%s%s%.*s", stage->scope, *stage->scope && element ? "/" : "", element,
                 stage->name) < 0) {
        draft->failed = true;
        return 0;
    }
    const uint32_t own = flp_draft_key(draft, model, scope);
    free(scope);
    return own;
}

/* The id of a model's name, or of a feed's source's. */
static uint32_t name_row(struct flp_draft *draft, struct flp_topic topic)
{
    char number[12];
    switch (topic.kind) {
    case FLP_TOPIC_MODEL:
        return name_traced_model(draft, &draft->ledger->catalog->names.at[topic.place]);
    case FLP_TOPIC_METER:
        return flp_draft_name(draft, topic.place);
    case FLP_TOPIC_FEED:
        return flp_draft_name(draft, topic.other);
    default:
        snprintf(number, sizeof number, "%" PRIu32, topic.other);
        return flp_draft_key(draft, number, "");
    }
}

void flp_draft_name_models(struct flp_draft *draft)
{
    for (size_t i = 0; i < draft->ledger->rows.count; i++)
        if (flp_topic_is_of_a_model(draft->ledger->rows.at[i].topic))
            name_row(draft, draft->ledger->rows.at[i].topic);
}

static bool add_model(struct flp_draft *draft, const struct flp_ledger_row *row)
{
    struct flp_live_model *model = flp_array_push(&draft->out->models);
    if (!model)
        return false;
    model->model = flp_draft_label(draft, name_row(draft, row->topic));
    model->first_feed = draft->out->feeds.count;
    model->is_metered = flp_topic_is_metered(row->topic);
    model->version = model->is_metered ? draft->ledger->places->at[row->topic.place].version : 1;
    flp_ledger_read(draft->ledger, row, draft->window, &model->reading);
    return true;
}

static bool add_feed(struct flp_draft *draft, const struct flp_ledger_row *row)
{
    struct flp_live_model *model = &draft->out->models.at[draft->out->models.count - 1];
    const uint32_t source = row->topic.other;
    if (source == FLP_ALL_SOURCES) {
        model->overflow_frames = row->totals.items;
        return true;
    }
    struct flp_live_feed *feed = flp_array_push_raw(&draft->out->feeds);
    if (!feed)
        return false;
    feed->source = flp_draft_label(draft, name_row(draft, row->topic));
    feed->number = model->is_metered ? source : draft->ledger->places->at[source].number;
    flp_ledger_read(draft->ledger, row, draft->window, &feed->reading);
    model->feed_count++;
    return true;
}

/* Each model, and then its feeds. Its row is never forgotten before theirs. */
static int by_model(const void *left, const void *right)
{
    const struct flp_topic *a = left, *b = right;
    return a->place != b->place ? FLP_COMPARE(a->place, b->place)
                                : FLP_COMPARE(flp_topic_key(*a), flp_topic_key(*b));
}

bool flp_draft_add_models(struct flp_draft *draft)
{
    const struct flp_ledger *ledger = draft->ledger;
    FLP_ARRAY(struct flp_topic) topics = { 0 };
    bool ok = flp_array_reserve_raw(&topics, ledger->rows.count);
    for (size_t i = 0; ok && i < ledger->rows.count; i++)
        if (flp_topic_is_of_a_model(ledger->rows.at[i].topic))
            topics.at[topics.count++] = ledger->rows.at[i].topic;
    flp_array_sort(&topics, by_model);
    for (size_t i = 0; ok && i < topics.count; i++) {
        const struct flp_topic topic = topics.at[i];
        const struct flp_ledger_row *row =
            &ledger->rows.at[flp_map_find(&ledger->rows.index, flp_topic_key(topic))->index];
        const bool is_model = topic.kind == FLP_TOPIC_MODEL || topic.kind == FLP_TOPIC_METER;
        ok = is_model ? add_model(draft, row) : add_feed(draft, row);
    }
    free(topics.at);
    return ok;
}
