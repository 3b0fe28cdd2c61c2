/* The files under page/, which the build embeds. */
#ifndef FLP_PRESENT_HTML_ASSETS_H
#define FLP_PRESENT_HTML_ASSETS_H

struct flp_asset {
    const char *name; /* NULL ends the list */
    const unsigned char *text;
};

/* By name. */
extern const struct flp_asset flp_assets[];

#endif
