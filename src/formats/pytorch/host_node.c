#include "formats/pytorch/host_node.h"

#include "formats/json/decimal.h"
#include "formats/pytorch/snippet.h"

#define MAX_VALUE_BYTES ((size_t)16 << 20)
#define USER_SCOPE "7" /* of record_function() */

struct reading {
    struct flp_pt_run *run;
    struct flp_json_reader *json;
    struct flp_buffer *args;
    struct flp_pt_host_node node;
    bool has_id;
};

/* Appends the value that is due. The key may be the reader's own. */
static void read_arg(struct reading *self, struct flp_bytes key)
{
    flp_put_sized(self->args, key);
    flp_te_put_value(self->args, flp_json_read_whole(self->json, MAX_VALUE_BYTES));
}

/* `what` is "values", "shapes", "types" or "strides". Only the first is needed for links. */
static void read_tensors(struct reading *self, const char *side, struct flp_bytes what)
{
    char key[32];
    const size_t size = strlen(side);
    if (what.size > sizeof key - size ||
        !(self->run->te.keeps_attributes || flp_is_word(what, "values"))) {
        flp_json_skip(self->json);
        return;
    }
    memcpy(mempcpy(key, side, size), what.data, what.size);
    read_arg(self, (struct flp_bytes){ (const uint8_t *)key, size + what.size });
}

/* The first layout has the values here, and later ones an object that holds them. */
static void read_side(struct reading *self, const char *side)
{
    if (flp_json_peek_byte(self->json) != '{') {
        read_tensors(self, side, flp_bytes_of("values"));
        return;
    }
    flp_json_read(self->json);
    for (struct flp_bytes key; flp_json_next_member(self->json, &key);)
        read_tensors(self, side, key);
}

/* {"name": "rf_id", "type": "uint64", "value": 6} */
static void read_attr(struct reading *self)
{
    size_t whole = self->args->size;
    bool is_named = false;
    for (struct flp_bytes key; flp_json_next_member(self->json, &key);) {
        if (!is_named && flp_is_word(key, "name")) {
            flp_put_sized(self->args, flp_json_read_scalar(self->json).text);
            is_named = true;
        } else if (is_named && flp_is_word(key, "value")) {
            flp_te_put_value(self->args, flp_json_read_whole(self->json, MAX_VALUE_BYTES));
            whole = self->args->size;
            is_named = false;
        } else {
            flp_json_skip(self->json);
        }
    }
    self->args->size = whole;
}

static void read_attrs(struct reading *self)
{
    if (!flp_json_enter(self->json, FLP_JSON_ARRAY))
        return;
    while (flp_json_next_element(self->json))
        if (flp_json_enter(self->json, FLP_JSON_OBJECT))
            read_attr(self);
}

static int64_t read_time(struct reading *self)
{
    int64_t ns;
    const struct flp_json_value value = flp_json_read_scalar(self->json);
    const bool is_time =
        value.kind == FLP_JSON_NUMBER && flp_decimal_scaled(value.text, FLP_NS_DIGITS_IN_US, &ns);
    return is_time && ns >= 0 && ns < FLP_TE_TIME_LIMIT ? ns : FLP_UNKNOWN;
}

static uint32_t read_symbol(struct reading *self)
{
    struct flp_bytes text = flp_json_read_scalar(self->json).text;
    text.size = FLP_MIN(text.size, FLP_TE_MAX_TEXT_BYTES);
    return flp_pt_symbol(self->run, text);
}

static void read_parent(struct reading *self)
{
    const struct flp_json_value value = flp_json_read_whole(self->json, MAX_VALUE_BYTES);
    flp_decimal_unsigned(value.kind == FLP_JSON_ARRAY ? flp_pt_item_at(value.text, 0) : value.text,
                         &self->node.parent_id);
}

static void read_member(struct reading *self, struct flp_bytes key)
{
    if (flp_is_word(key, "id"))
        read_arg(self, flp_bytes_of("host_id"));
    else if (flp_is_word(key, "name"))
        self->node.name = read_symbol(self);
    else if (flp_is_word(key, "ctrl_deps") || flp_is_word(key, "parent"))
        read_parent(self);
    else if (flp_is_word(key, "attrs"))
        read_attrs(self);
    else if (flp_is_word(key, "inputs"))
        read_side(self, "inputs.");
    else if (flp_is_word(key, "outputs"))
        read_side(self, "outputs.");
    else if (flp_begins_with(key, "input_"))
        read_tensors(self, "inputs.", flp_bytes_after(key, strlen("input_")));
    else if (flp_begins_with(key, "output_"))
        read_tensors(self, "outputs.", flp_bytes_after(key, strlen("output_")));
    else if (flp_is_word(key, "ts")) /* these four are what linking adds */
        self->node.start = read_time(self);
    else if (flp_is_word(key, "dur") || flp_is_word(key, "inclusive_dur"))
        self->node.duration = read_time(self);
    else if (flp_is_word(key, "cat"))
        self->node.category = (uint8_t)flp_pt_category(self->run, read_symbol(self));
    else if (flp_is_word(key, "pid"))
        self->node.device = read_symbol(self);
    else if (flp_is_word(key, "ph") || flp_is_word(key, "args") ||
             flp_is_word(key, "exclusive_dur") || flp_is_word(key, "inter_thread_dep") ||
             flp_is_word(key, "sync_dep"))
        flp_json_skip(self->json);
    else
        read_arg(self, key);
}

/* An address that is freed and used again repeats an id, so the storage must agree as well. */
static uint32_t add_tensors(struct flp_pt_run *run, struct flp_pt_host *host,
                            struct flp_bytes values)
{
    const size_t before = host->tensors.count;
    struct flp_cursor cursor = flp_cursor_over(values);
    for (struct flp_pt_tensor tensor; flp_pt_next_tensor(&cursor, &tensor);)
        if (tensor.storage) /* or it is undefined */
            flp_pt_append(run, &host->tensors,
                          flp_te_mix(tensor.id, tensor.storage) | UINT64_C(1) << 63);
    return (uint32_t)(host->tensors.count - before);
}

/* Its one input is a string that holds JSON. */
static void take_group_list(struct flp_pt_run *run, struct flp_pt_host *host,
                            struct flp_bytes inputs)
{
    const struct flp_bytes escaped = flp_pt_unquoted(flp_pt_item_at(inputs, 0));
    struct flp_buffer *list = &run->te.text;
    list->size = 0;
    for (size_t i = 0; i < escaped.size; i++)
        if (escaped.data[i] != '\\')
            flp_put_bytes(list, (struct flp_bytes){ escaped.data + i, 1 });
    flp_pt_note_groups(run, &host->origin, flp_buffer_bytes(list));
}

static void take_terms(struct reading *self, struct flp_pt_host *host)
{
    struct flp_symbols *symbols = &self->run->te.listener.symbols;
    const struct flp_pt_terms terms = flp_pt_terms_of(
        symbols, flp_symbol_text(symbols, self->node.name), flp_buffer_bytes(self->args));
    flp_pt_append(self->run, &host->terms, terms);
    self->node.terms = (uint32_t)host->terms.count;
    if (host->origin.rank == FLP_UNKNOWN)
        host->origin.rank = flp_pt_own_rank(symbols, &terms);
}

static void take_args(struct reading *self, struct flp_bytes *inputs, struct flp_bytes *outputs)
{
    struct flp_pt_host_node *node = &self->node;
    const bool is_on_device = flp_pt_is_on_device(node->category);
    uint32_t stream = 0;
    if (!is_on_device)
        node->category = FLP_PT_OPERATOR;
    struct flp_cursor args = flp_cursor_over(flp_buffer_bytes(self->args));
    for (struct flp_te_arg arg; flp_te_next_arg(&args, &arg);) {
        if (flp_is_word(arg.key, "host_id"))
            self->has_id = flp_decimal_unsigned(arg.value.text, &node->id);
        else if (flp_is_word(arg.key, "rf_id"))
            node->record = (uint32_t)flp_pt_number(arg.value.text);
        else if (flp_is_word(arg.key, "seq_id"))
            node->sequence = (uint32_t)FLP_MAX(flp_pt_number(arg.value.text), -1) + 1;
        else if (flp_is_word(arg.key, "tid"))
            node->thread = flp_pt_symbol(self->run, arg.value.text);
        else if (flp_is_word(arg.key, "stream") && is_on_device)
            stream = flp_pt_symbol(self->run, arg.value.text);
        else if (flp_is_word(arg.key, "scope") && flp_is_word(arg.value.text, USER_SCOPE) &&
                 !is_on_device)
            node->category = FLP_PT_ANNOTATION;
        else if (flp_is_word(arg.key, "inputs.values"))
            *inputs = arg.value.text;
        else if (flp_is_word(arg.key, "outputs.values"))
            *outputs = arg.value.text;
    }
    node->thread = stream ? stream : node->thread;
}

static void add_node(struct reading *self, struct flp_pt_host *host)
{
    struct flp_pt_run *run = self->run;
    struct flp_pt_host_node *node = &self->node;
    struct flp_bytes inputs = flp_bytes_of(""), outputs = inputs;
    take_args(self, &inputs, &outputs);
    if (!self->has_id) {
        flp_json_fail(self->json, FLP_ERR_FORMAT, "a node has no `id`");
        return;
    }
    const enum flp_pt_meaning meaning = flp_pt_meaning(run, node->name);
    if (flp_pt_is_communication(meaning))
        take_terms(self, host);
    if (meaning == FLP_PT_GROUP_LIST)
        take_group_list(run, host, inputs);
    if (flp_pt_is_operator(node->category)) { /* a kernel only repeats its operator's tensors */
        flp_pt_note_operator(run, &host->origin, node->name);
        node->first_tensor = host->tensors.count;
        node->inputs = add_tensors(run, host, inputs);
        node->outputs = add_tensors(run, host, outputs);
    }
    if (node->duration == FLP_UNKNOWN || meaning == FLP_PT_MARKER ||
        node->start + node->duration >= FLP_TE_TIME_LIMIT)
        node->start = FLP_UNKNOWN;
    host->is_linked |= node->start != FLP_UNKNOWN;
    node->attributes = flp_te_keep_attributes(&run->te, flp_buffer_bytes(self->args));
    flp_pt_append(run, &host->nodes, *node);
}

void flp_pt_read_host_node(struct flp_pt_run *run, struct flp_pt_host *host,
                           struct flp_json_reader *json, struct flp_buffer *args)
{
    struct reading self = {
        run,
        json,
        args,
        .node = { .parent_id = UINT64_MAX,
                  .start = FLP_UNKNOWN,
                  .duration = FLP_UNKNOWN,
                  .parent = FLP_PT_NONE,
                  .row = FLP_PT_NONE },
    };
    args->size = 0;
    if (!flp_json_enter(json, FLP_JSON_OBJECT))
        flp_json_fail(json, FLP_ERR_FORMAT, "a node should be an object");
    for (struct flp_bytes key; flp_json_next_member(json, &key);)
        read_member(&self, key);
    if (json->status == FLP_OK && flp_pt_got(run, !args->failed))
        add_node(&self, host);
}
