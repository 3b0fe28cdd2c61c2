/* Reads a host execution trace. Each node is parsed by itself, so that one that is not valid JSON
 * can be mended or left out. */
#include "formats/pytorch/host_node.h"
#include "formats/pytorch/mend.h"
#include "formats/pytorch/snippet.h"

#include <inttypes.h>

#define MAX_NODES (UINT32_C(1) << 30)
#define FIRST_MENDED_BYTES ((size_t)4 << 10)
#define MAX_MENDED_BYTES ((size_t)4 << 20)
#define MAX_BAD_NODES 100
#define MAX_BAD_BYTES FLP_JSON_MAX_PEEK_BYTES

struct reading {
    struct flp_pt_run *run;
    struct flp_pt_host *host;
    struct flp_input *in;
    struct flp_buffer args, mended;
    enum flp_status status; /* of the input itself */
    struct flp_error *err;
    size_t indent; /* of the byte that next_byte() gave, if it begins a line */
    size_t tried;  /* the most that was looked at of the present node */
    size_t bad_nodes;
    uint64_t bad_bytes; /* looked at in vain, or passed over */
    uint64_t first_bad_line;
};

static struct flp_bytes peek(struct reading *self, size_t size)
{
    struct flp_bytes text = { 0 };
    if (self->status == FLP_OK)
        self->status = flp_input_peek(self->in, size, &text, self->err);
    return text;
}

/* Empty only at the end. */
static struct flp_bytes peek_some(struct reading *self)
{
    struct flp_bytes text = { 0 };
    if (self->status == FLP_OK)
        self->status = flp_input_peek_all(self->in, 1, &text, self->err);
    return text;
}

/* Steps over space and commas, and gives the byte after them; -1 at the end. */
static int next_byte(struct reading *self)
{
    const uint64_t start = self->in->offset;
    for (struct flp_bytes text; (text = peek_some(self)).size;) {
        size_t at = 0;
        for (; flp_is_space(text.data[at]) || text.data[at] == ','; at++)
            self->indent = text.data[at] == '\n' ? 0 : self->indent + 1;
        flp_input_skip(self->in, at);
        if (at < text.size)
            return text.data[at];
        if (self->in->offset - start > FLP_JSON_MAX_SPACE_BYTES)
            self->status = flp_fail_at(self->err, FLP_ERR_LIMIT, self->in->path, start,
                                       "white space is longer than the limit of %zu MiB",
                                       FLP_JSON_MAX_SPACE_BYTES >> 20);
    }
    return -1;
}

static void pass_line(struct reading *self)
{
    for (struct flp_bytes text;
         self->bad_bytes <= MAX_BAD_BYTES && (text = peek_some(self)).size;) {
        const uint8_t *newline = memchr(text.data, '\n', text.size);
        const size_t size = newline ? (size_t)(newline - text.data) : text.size;
        flp_input_skip(self->in, size);
        self->bad_bytes += size;
        if (newline)
            return;
    }
}

/* Moves past the node if it is sound. */
static bool parse_node(struct reading *self, struct flp_input *in)
{
    struct flp_json_reader json;
    flp_json_reader_peek(&json, in, 0);
    flp_pt_read_host_node(self->run, self->host, &json, &self->args);
    const size_t size = (size_t)(flp_json_offset(&json) - in->offset);
    const bool is_sound = flp_json_reader_end(&json) == FLP_OK;
    if (is_sound)
        flp_input_skip(in, size);
    self->tried = FLP_MAX(self->tried, size);
    return is_sound;
}

static bool parse_mended_node(struct reading *self)
{
    size_t size = 0;
    for (size_t view = FIRST_MENDED_BYTES; size == 0 && view <= MAX_MENDED_BYTES; view *= 2) {
        const struct flp_bytes text = peek(self, view);
        self->mended.size = 0;
        size = flp_pt_mend(text, &self->mended);
        self->tried = FLP_MAX(self->tried, size ? size : text.size);
        if (text.size < view)
            break;
    }
    if (size == 0 || !flp_pt_got(self->run, !self->mended.failed))
        return false;
    struct flp_input mended;
    const bool is_sound =
        flp_pt_got(self->run,
                   flp_input_over(&mended, flp_buffer_bytes(&self->mended), "", NULL) == FLP_OK) &&
        parse_node(self, &mended);
    flp_input_close(&mended);
    if (is_sound)
        flp_input_skip(self->in, size);
    return is_sound;
}

/* Moves on to the next node or the end of the list, by the indentation. False if neither comes. */
static bool pass_bad_node(struct reading *self)
{
    if (self->bad_nodes++ == 0)
        self->first_bad_line = flp_input_line(self->in, 0);
    self->bad_bytes += self->tried;
    const size_t indent = self->indent;
    for (;;) {
        pass_line(self);
        const int next = next_byte(self);
        if (next < 0 || self->bad_nodes > MAX_BAD_NODES || self->bad_bytes > MAX_BAD_BYTES)
            return false;
        if ((next == '{' || next == ']') && self->indent <= indent)
            return true;
    }
}

/* From just past the opening bracket. False if the list does not end. */
static bool read_nodes(struct reading *self)
{
    for (int next; !self->run->failed && (next = next_byte(self)) >= 0;) {
        if (next == ']') {
            flp_input_skip(self->in, 1);
            return true;
        }
        self->tried = 0;
        if (self->host->nodes.count == MAX_NODES)
            self->status = flp_fail(self->err, FLP_ERR_LIMIT, "%.256s: more than %u nodes",
                                    self->in->path, MAX_NODES);
        else if (!parse_node(self, self->in) && !parse_mended_node(self) && !pass_bad_node(self))
            break;
    }
    return false;
}

static void take_header_member(struct reading *self, size_t offset)
{
    struct flp_pt_origin *origin = &self->host->origin;
    struct flp_cursor header =
        flp_cursor_over(flp_bytes_after(flp_buffer_bytes(&self->host->header), offset));
    struct flp_te_arg member;
    if (!flp_te_next_arg(&header, &member))
        return;
    if (flp_is_word(member.key, "pid"))
        origin->pid = flp_pt_number(member.value.text);
    else if (flp_is_word(member.key, "start_ts"))
        origin->first = flp_pt_number(member.value.text);
    else if (flp_is_word(member.key, "finish_ts"))
        origin->last = flp_pt_number(member.value.text);
}

/* Reads a member of the outermost object, or enters the list of nodes. False if it is broken. */
static bool read_member(struct reading *self, bool *has_nodes)
{
    struct flp_buffer *header = &self->host->header;
    const size_t offset = header->size;
    struct flp_json_reader json;
    flp_json_reader_begin(&json, self->in, self->err);
    const struct flp_bytes key = flp_json_read_scalar(&json).text;
    *has_nodes = flp_is_word(key, "nodes");
    flp_put_sized(header, key);
    if (flp_json_peek_byte(&json) == ':')
        flp_json_skip_byte(&json);
    else
        flp_json_fail(&json, FLP_ERR_FORMAT, "no colon");
    *has_nodes &= flp_json_peek_byte(&json) == '[';
    if (*has_nodes)
        flp_json_skip_byte(&json);
    else
        flp_te_put_value(header, flp_json_read_whole(&json, FLP_TE_MAX_TEXT_BYTES));
    const enum flp_status status = flp_json_reader_end(&json);
    if (status != FLP_ERR_FORMAT && status != FLP_ERR_DAMAGED)
        self->status = status;
    const bool is_sound = status == FLP_OK && flp_pt_got(self->run, !header->failed);
    if (*has_nodes || !is_sound)
        header->size = offset;
    else
        take_header_member(self, offset);
    return is_sound;
}

static bool read_object(struct reading *self)
{
    if (next_byte(self) == '{')
        flp_input_skip(self->in, 1);
    for (bool has_nodes; next_byte(self) == '"';)
        if (!read_member(self, &has_nodes) || (has_nodes && !read_nodes(self)))
            return false;
    if (next_byte(self) != '}')
        return false;
    flp_input_skip(self->in, 1);
    next_byte(self); /* damage to the compression shows at the very end */
    return true;
}

static int by_id(const void *left, const void *right)
{
    return FLP_COMPARE(((const struct flp_pt_host_node *)left)->id,
                       ((const struct flp_pt_host_node *)right)->id);
}

/* A node is written when it ends, but its id tells when it began. */
static void order_nodes(struct flp_pt_host *host)
{
    struct flp_pt_host_node *nodes = host->nodes.at;
    flp_array_sort(&host->nodes, by_id);
    for (size_t i = 1; i < host->nodes.count; i++) {
        const struct flp_pt_host_node wanted = { .id = nodes[i].parent_id };
        const struct flp_pt_host_node *parent = bsearch(&wanted, nodes, i, sizeof wanted, by_id);
        nodes[i].parent = parent ? (uint32_t)(parent - nodes) : FLP_PT_NONE;
    }
}

static enum flp_status report_damage(const struct reading *self, bool ends)
{
    const char *name = self->host->origin.file_name;
    const size_t count = self->host->nodes.count;
    const uint64_t line = self->bad_nodes ? self->first_bad_line : flp_input_line(self->in, 0);
    const char *fault = self->bad_bytes > MAX_BAD_BYTES ? "has over 64 MiB in which no node ends"
                        : !ends && self->bad_nodes <= 1 ? "is cut short"
                                                        : "has nodes that are not valid JSON";
    flp_pt_caveat(self->run, FLP_PT_CUT_SHORT,
                  "The host trace %s %s; its %zu whole nodes are used.", name, fault, count);
    return flp_fail(self->err, FLP_ERR_DAMAGED,
                    "%.256s: line %" PRIu64 ": the host trace %s; its %zu whole nodes are used",
                    self->in->path, line, fault, count);
}

enum flp_status flp_pt_read_host(struct flp_pt_run *run, struct flp_input *in, size_t ahead,
                                 struct flp_error *err)
{
    struct flp_pt_host *host = flp_array_push(&run->hosts);
    if (!host)
        return flp_fail_memory(err);
    host->trace = FLP_PT_NONE;
    flp_pt_origin_init(run, &host->origin);
    flp_input_skip(in, ahead);
    struct reading self = { .run = run, .host = host, .in = in, .err = err };
    const bool ends = read_object(&self);
    flp_buffer_free(&self.args);
    flp_buffer_free(&self.mended);
    order_nodes(host);
    if (self.status != FLP_OK || run->failed)
        return self.status;
    return ends && self.bad_nodes == 0 ? FLP_OK : report_damage(&self, ends);
}
