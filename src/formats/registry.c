#include "formats/registry.h"

#include "formats/native/reader.h"

#define SNIFF_BYTES ((size_t)4 << 10)

/* The first match wins: exact magic numbers come before guesses at text. */
static const struct flp_format formats[] = {
    { "flowprof", flp_native_recognizes, flp_native_read },
};

const struct flp_format *flp_format_at(size_t index)
{
    return index < FLP_COUNT(formats) ? &formats[index] : NULL;
}

enum flp_status flp_format_detect(struct flp_input *in, const struct flp_format **format,
                                  struct flp_error *err)
{
    struct flp_bytes start;
    const enum flp_status status = flp_input_peek(in, SNIFF_BYTES, &start, err);
    *format = NULL;
    for (size_t i = 0; status == FLP_OK && !*format && i < FLP_COUNT(formats); i++)
        if (formats[i].recognizes(start))
            *format = &formats[i];
    return status;
}

static enum flp_status refuse(const struct flp_input *in, struct flp_error *err)
{
    const char *why = in->broken             ? "its compression is damaged"
                      : in->window.size == 0 ? "the file is empty"
                                             : "not a trace in any format that flowprof knows";
    return flp_fail_at(err, FLP_ERR_FORMAT, in->path, 0, "%s; `flowprof record` makes a trace",
                       why);
}

enum flp_status flp_import(struct flp_input *in, const struct flp_format *format,
                           struct flp_catalog *catalog, struct flp_consumer *out,
                           struct flp_error *err)
{
    enum flp_status status = format ? FLP_OK : flp_format_detect(in, &format, err);
    if (status != FLP_OK)
        return status;
    if (!format)
        return refuse(in, err);
    if (!catalog->format)
        catalog->format = format->name;
    status = format->read(in, catalog, out, err);
    if (status == FLP_OK && in->broken)
        return flp_fail_at(err, FLP_ERR_DAMAGED, in->path, in->offset,
                           "the compression is damaged or cut short here");
    return status;
}
