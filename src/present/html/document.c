#include "present/html/document.h"

#include "present/html/assets.h"

#include <string.h>

static bool has_suffix(const struct flp_asset *asset, const char *suffix)
{
    return strcmp(strrchr(asset->name, '.'), suffix) == 0;
}

static void put_styles(FILE *out)
{
    fputs("<style>\n", out);
    for (const struct flp_asset *asset = flp_assets; asset->name; asset++)
        if (has_suffix(asset, ".css"))
            fputs((const char *)asset->text, out);
    fputs("</style>\n", out);
}

static void put_url_encoded(FILE *out, const unsigned char *text)
{
    for (; *text; text++)
        if (*text < ' ' || *text > '~' || strchr("\"#%<\\", *text))
            fprintf(out, "%%%02X", *text);
        else
            putc(*text, out);
}

/* A map to data URLs lets the modules import each other as they would from files. */
static void put_scripts(FILE *out, const char *first)
{
    const char *separator = "";
    fputs("<script type=\"importmap\">{\"imports\":{", out);
    for (const struct flp_asset *asset = flp_assets; asset->name; asset++) {
        if (!has_suffix(asset, ".js"))
            continue;
        fprintf(out, "%s\n\"flowprof/%s\":\"data:text/javascript;charset=utf-8,", separator,
                asset->name);
        put_url_encoded(out, asset->text);
        putc('"', out);
        separator = ",";
    }
    fprintf(out, "}}</script>\n<script type=\"module\">import \"flowprof/%s\";</script>\n", first);
}

void flp_document_open(struct flp_page *page, const struct flp_document *document)
{
    FILE *out = page->out;
    fprintf(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
        "style-src 'unsafe-inline'; script-src 'unsafe-inline' data:%s\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<link rel=\"icon\" href=\"data:,\">\n",
        document->is_served ? "; connect-src 'self'" : "");
    flp_html(out, "<title>%s - flowprof</title>\n", document->title);
    put_styles(out);
    flp_html(out, "<header><b>flowprof</b><h1 title=\"%s\">%s</h1><nav>", document->title,
             document->title);
    for (size_t i = 0; i < document->section_count; i++)
        flp_html(out, "<a href=\"#%s\">%s</a>", document->sections[i].id,
                 document->sections[i].title);
    fputs("</nav></header>\n<main>\n", out);
}

void flp_document_close(struct flp_page *page, const struct flp_document *document)
{
    fputs("</main>\n<footer>flowprof " FLOWPROF_VERSION "</footer>\n", page->out);
    put_scripts(page->out, document->script);
    fputs("</html>\n", page->out);
}

void flp_section_open(struct flp_page *page, const struct flp_section *section)
{
    flp_html(page->out, "<section id=\"%s\"><h2>%s</h2>\n", section->id, section->title);
}

void flp_section_close(struct flp_page *page)
{
    fputs("</section>\n", page->out);
}

void flp_fold_open(struct flp_page *page, const char *summary)
{
    flp_html(page->out, "<details><summary>%s</summary>\n", summary);
}

void flp_fold_close(struct flp_page *page)
{
    fputs("</details>\n", page->out);
}

void flp_tiles_open(struct flp_page *page)
{
    fputs("<dl class=\"tiles\">", page->out);
}

void flp_tile(struct flp_page *page, const char *label, struct flp_shown figure, const char *note)
{
    flp_html(page->out, "<div><dt>%s</dt><dd>%s</dd><dd title=\"%s\">%s</dd></div>", label,
             figure.text, note, note);
}

void flp_tiles_close(struct flp_page *page)
{
    fputs("</dl>\n", page->out);
}
