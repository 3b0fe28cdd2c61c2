/* The frame of a page that stands alone: its styles and scripts are in it, and it may fetch nothing
 * from elsewhere. */
#ifndef FLP_PRESENT_HTML_DOCUMENT_H
#define FLP_PRESENT_HTML_DOCUMENT_H

#include "base/units.h"
#include "present/html/markup.h"

struct flp_section {
    const char *id, *title;
};

struct flp_document {
    const char *title;
    const char *script; /* the module under page/ that starts it */
    const struct flp_section *sections;
    size_t section_count;
    bool is_served; /* and may ask its own server for more */
};

static inline struct flp_page flp_html_page(FILE *out)
{
    return (struct flp_page){ .out = out, .width = SIZE_MAX, .is_html = true };
}

void flp_document_open(struct flp_page *page, const struct flp_document *document);
void flp_document_close(struct flp_page *page, const struct flp_document *document);

/* The first section, which has the verdict, shows no title. */
void flp_section_open(struct flp_page *page, const struct flp_section *section);
void flp_section_close(struct flp_page *page);

/* What is shown only on request. */
void flp_fold_open(struct flp_page *page, const char *summary);
void flp_fold_close(struct flp_page *page);

/* A row of key figures. `note` may be empty. */
void flp_tiles_open(struct flp_page *page);
void flp_tile(struct flp_page *page, const char *label, struct flp_shown figure, const char *note);
void flp_tiles_close(struct flp_page *page);

#endif
