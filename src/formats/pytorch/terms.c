#include "formats/pytorch/terms.h"

#include "formats/pytorch/snippet.h"
#include "formats/trace_event/args.h"
#include "model/catalog.h"
#include "model/execution.h"

enum field {
    OPERATION,
    ELEMENTS,
    ELEMENT_TYPE,
    GROUP_NAME,
    GROUP_LIST,
    GROUP_SIZE,
    GROUP_FIRST,
    GROUP_STRIDE,
    DESTINATION,
    SOURCE,
    RANK,
    SEQUENCE,
    INPUTS,
    INPUT_SHAPES,
    INPUT_TYPES,
    FIELDS
};

/* As Kineto spells them, and as a host trace does. */
static const char *const spellings[FIELDS][2] = {
    [OPERATION] = { "Collective name", "collective_name" },
    [ELEMENTS] = { "In msg nelems", "in_msg_nelems" },
    [ELEMENT_TYPE] = { "dtype", "dtype" },
    [GROUP_NAME] = { "Process Group Name", "pg_name" },
    [GROUP_LIST] = { "Process Group Ranks", "pg_ranks" },
    [GROUP_SIZE] = { "Group size", "pg_size" },
    [GROUP_FIRST] = { "Global rank start", "global_rank_start" },
    [GROUP_STRIDE] = { "Global rank stride", "global_rank_stride" },
    [DESTINATION] = { "Dst Rank", "dst_rank" },
    [SOURCE] = { "Src Rank", "src_rank" },
    [RANK] = { "Rank", "rank" },
    [SEQUENCE] = { "Seq", "seq" },
    [INPUTS] = { "Concrete Inputs", "inputs.values" },
    [INPUT_SHAPES] = { "Input Dims", "Input dims" },
    [INPUT_TYPES] = { "Input type", "Input type" },
};

static void pick_fields(struct flp_bytes args, struct flp_bytes fields[FIELDS])
{
    for (size_t i = 0; i < FIELDS; i++)
        fields[i] = flp_bytes_of("");
    struct flp_cursor cursor = flp_cursor_over(args);
    for (struct flp_te_arg arg; flp_te_next_arg(&cursor, &arg);)
        for (size_t i = 0; i < FIELDS; i++)
            if (flp_is_word(arg.key, spellings[i][0]) || flp_is_word(arg.key, spellings[i][1]))
                fields[i] = arg.value.text;
}

static int64_t product(int64_t a, int64_t b)
{
    return a < 0 || b < 0 || __builtin_mul_overflow(a, b, &a) ? FLP_UNKNOWN : a;
}

static int64_t sum(int64_t a, int64_t b)
{
    return a < 0 || b < 0 || __builtin_add_overflow(a, b, &a) ? FLP_UNKNOWN : a;
}

static int64_t bytes_in_tensors(struct flp_bytes values)
{
    struct flp_cursor cursor = flp_cursor_over(values);
    int64_t bytes = 0;
    size_t count = 0;
    for (struct flp_pt_tensor tensor; flp_pt_next_tensor(&cursor, &tensor); count++)
        bytes = sum(bytes, product((int64_t)tensor.elements, (int64_t)tensor.element_bytes));
    return count ? bytes : FLP_UNKNOWN;
}

static int64_t bytes_in_shapes(struct flp_bytes all_shapes, struct flp_bytes all_types)
{
    struct flp_cursor shapes = flp_pt_items(all_shapes), types = flp_pt_items(all_types);
    int64_t bytes = flp_cursor_at_end(&shapes) ? FLP_UNKNOWN : 0;
    for (struct flp_bytes shape, type; flp_pt_next_item(&shapes, &shape);) {
        int64_t size = flp_pt_next_item(&types, &type) ? flp_pt_size_of_type(flp_pt_unquoted(type))
                                                       : FLP_UNKNOWN;
        struct flp_cursor lengths = flp_pt_items(shape);
        for (struct flp_bytes length; flp_pt_next_item(&lengths, &length);)
            size = product(size, flp_pt_number(length));
        bytes = sum(bytes, size);
    }
    return bytes;
}

static void fill(int64_t *figure, int64_t other)
{
    if (*figure == FLP_UNKNOWN)
        *figure = other;
}

static void name_operation(struct flp_pt_terms *terms, struct flp_bytes name)
{
    terms->is_wait |= flp_is_word(name, "wait");
    if (terms->operation == FLP_UNKNOWN_OPERATION)
        terms->operation = flp_pt_operation_named(name);
}

static bool is_word(struct flp_bytes item)
{
    return item.size > 2 && item.data[0] == '"' && (item.data[1] == '_' || item.data[1] >= 'a');
}

/* The inputs of record_param_comms lie around the operation's name: before it the sequence number,
 * the group and a rank; after it two lists, and then the group's size, or else its first rank,
 * stride and size. Kineto writes each input as a string, and tensors and names as empty ones. */
static void take_parameters(struct flp_symbols *symbols, struct flp_pt_terms *terms,
                            struct flp_bytes inputs)
{
    struct flp_bytes items[12];
    struct flp_cursor cursor = flp_pt_items(inputs);
    size_t count = 0, name = 0;
    for (; count < FLP_COUNT(items) && flp_pt_next_item(&cursor, &items[count]); count++)
        if (name == 0 && is_word(items[count]))
            name = count;
    if (name == 0 && count > 0)
        name = flp_pt_number(items[0]) == FLP_UNKNOWN ? 4 : 3;
    if (name < 3 || name >= count)
        return;
    name_operation(terms, flp_pt_unquoted(items[name]));
    fill(&terms->bytes, bytes_in_tensors(items[0]));
    fill(&terms->sequence, flp_pt_number(items[name - 3]));
    fill(&terms->sequence, flp_pt_number(flp_pt_item_at(items[name - 3], 0)));
    fill(&terms->rank_in_group, flp_pt_number(items[name - 1]));
    if (!terms->group.name)
        terms->group.name =
            flp_symbol_of(symbols, flp_pt_unquoted(flp_pt_item_at(items[name - 2], 0)));
    if (count == name + 4)
        fill(&terms->group.size, flp_pt_number(items[name + 3]));
    if (count >= name + 6) {
        fill(&terms->group.first, flp_pt_number(items[name + 3]));
        fill(&terms->group.stride, flp_pt_number(items[name + 4]));
        fill(&terms->group.size, flp_pt_number(items[name + 5]));
    }
}

/* Tensors, group, peer and tag. A receive from any source has no peer. */
static void take_message_request(struct flp_pt_terms *terms, struct flp_bytes name,
                                 struct flp_bytes inputs)
{
    const bool has_peer = !flp_contains(name, "any_source");
    if (has_peer)
        terms->rank_in_group = flp_pt_number(flp_pt_item_at(inputs, 2));
    terms->tag = flp_pt_number(flp_pt_item_at(inputs, has_peer ? 3 : 2));
    terms->bytes = bytes_in_tensors(flp_pt_item_at(inputs, 0));
}

/* "nccl:send 0->1" or "nccl:recv 1<-0" */
static int64_t peer_in_title(struct flp_bytes name)
{
    size_t start = name.size;
    while (start > 0 && flp_is_digit(name.data[start - 1]))
        start--;
    const bool follows_arrow =
        start > 0 && (name.data[start - 1] == '>' || name.data[start - 1] == '-');
    return follows_arrow ? flp_pt_number(flp_bytes_after(name, start)) : FLP_UNKNOWN;
}

static void take_backend_range(struct flp_pt_terms *terms, struct flp_bytes name,
                               const struct flp_bytes fields[FIELDS])
{
    fill(&terms->bytes, bytes_in_tensors(fields[INPUTS]));
    fill(&terms->bytes, bytes_in_shapes(fields[INPUT_SHAPES], fields[INPUT_TYPES]));
    fill(&terms->bytes, terms->operation == FLP_BARRIER ? 0 : FLP_UNKNOWN);
    fill(&terms->rank_in_group, peer_in_title(name));
}

static struct flp_pt_terms no_terms(void)
{
    return (struct flp_pt_terms){
        .group = { .size = FLP_UNKNOWN, .first = FLP_UNKNOWN, .stride = FLP_UNKNOWN },
        .bytes = FLP_UNKNOWN,
        .tag = FLP_UNKNOWN,
        .peer = FLP_UNKNOWN,
        .rank_in_group = FLP_UNKNOWN,
        .sequence = FLP_UNKNOWN,
        .operation = FLP_UNKNOWN_OPERATION,
    };
}

struct flp_pt_terms flp_pt_terms_of(struct flp_symbols *symbols, struct flp_bytes name,
                                    struct flp_bytes args)
{
    struct flp_bytes fields[FIELDS];
    pick_fields(args, fields);
    struct flp_pt_terms terms = no_terms();
    name_operation(&terms, fields[OPERATION]);
    terms.bytes =
        product(flp_pt_number(fields[ELEMENTS]), flp_pt_size_of_type(fields[ELEMENT_TYPE]));
    terms.peer = flp_pt_number(fields[terms.operation == FLP_SEND ? DESTINATION : SOURCE]);
    terms.rank_in_group = flp_pt_number(fields[RANK]);
    terms.sequence = flp_pt_number(fields[SEQUENCE]);

    const enum flp_pt_meaning meaning = flp_pt_meaning_named(name);
    if (meaning != FLP_PT_PARAMETERS && meaning != FLP_PT_NCCL_KERNEL)
        name_operation(&terms, name);
    if (meaning == FLP_PT_REQUEST && flp_operation_is_message(terms.operation))
        take_message_request(&terms, name, fields[INPUTS]);
    if (meaning == FLP_PT_NCCL_LAUNCH || meaning == FLP_PT_HOST_EXCHANGE)
        take_backend_range(&terms, name, fields);

    /* New symbols may move `name`, so they come last. */
    terms.group = (struct flp_pt_group_terms){
        .name = flp_symbol_of(symbols, fields[GROUP_NAME]),
        .list = flp_symbol_of(symbols, fields[GROUP_LIST]),
        .size = flp_pt_number(fields[GROUP_SIZE]),
        .first = flp_pt_number(fields[GROUP_FIRST]),
        .stride = flp_pt_number(fields[GROUP_STRIDE]),
    };
    if (meaning == FLP_PT_PARAMETERS)
        take_parameters(symbols, &terms, fields[INPUTS]);
    return terms;
}

struct flp_pt_group_terms flp_pt_group_terms_of(struct flp_symbols *symbols,
                                                struct flp_bytes object)
{
    const struct flp_bytes list = flp_pt_member(object, "ranks");
    struct flp_pt_group_terms group = {
        .name = flp_symbol_of(symbols, flp_pt_unquoted(flp_pt_member(object, "pg_name"))),
        .list = flp_symbol_of(symbols, list),
        .size = flp_pt_number(flp_pt_member(object, "pg_size")),
        .first = FLP_UNKNOWN,
        .stride = FLP_UNKNOWN,
    };
    fill(&group.size, flp_pt_number(flp_pt_member(object, "group_size")));
    if (flp_is_word(list, "[]")) { /* every rank */
        group.first = 0;
        group.stride = 1;
    }
    return group;
}

void flp_pt_fill_terms(struct flp_pt_terms *terms, const struct flp_pt_terms *other)
{
    terms->group.name = terms->group.name ? terms->group.name : other->group.name;
    terms->group.list = terms->group.list ? terms->group.list : other->group.list;
    fill(&terms->group.size, other->group.size);
    fill(&terms->group.first, other->group.first);
    fill(&terms->group.stride, other->group.stride);
    fill(&terms->bytes, other->bytes);
    fill(&terms->tag, other->tag);
    fill(&terms->peer, other->peer);
    fill(&terms->rank_in_group, other->rank_in_group);
    fill(&terms->sequence, other->sequence);
    if (terms->operation == FLP_UNKNOWN_OPERATION)
        terms->operation = other->operation;
    terms->is_wait |= other->is_wait;
}

int64_t flp_pt_own_rank(const struct flp_symbols *symbols, const struct flp_pt_terms *terms)
{
    const uint32_t operation = terms->operation;
    if (operation != FLP_ALL_REDUCE && operation != FLP_ALL_GATHER &&
        operation != FLP_REDUCE_SCATTER && operation != FLP_ALL_TO_ALL)
        return FLP_UNKNOWN; /* the others name a root or a peer */
    const int64_t rank =
        flp_is_word(flp_symbol_text(symbols, terms->group.name), FLP_PT_DEFAULT_GROUP)
            ? terms->rank_in_group
            : sum(terms->group.first, product(terms->rank_in_group, terms->group.stride));
    return rank < FLP_MAX_RANKS ? rank : FLP_UNKNOWN;
}
