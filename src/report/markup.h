/* The pieces of HTML and SVG that the page is made of, for the files of this folder only. A
 * "style" is a class of the page's style sheet. */
#pragma once

#include "report/wording.h"

/* All text that came from a user goes through this. */
void html_add_text(struct buffer *out, const char *text);

struct box {
    double x;
    double y;
    double width;
    double height;
};

void svg_begin(struct buffer *out, int width, double height, const char *description);
void svg_end(struct buffer *out);

/* `tip` shows under the pointer, and may be NULL. A box without area adds nothing. */
void svg_add_box(struct buffer *out, const char *style, struct box box, const char *tip);

/* `anchor` is "start", "middle" or "end". */
void svg_add_label(struct buffer *out, const char *style, const char *anchor, double x, double y,
                   const char *text);

/* Defines the hatchings that the style sheet names. */
void svg_add_patterns(struct buffer *out);

/* A bar for a table's cell, full at `whole`. */
void svg_add_meter(struct buffer *out, const char *style, double part, double whole);

/* A swatch, with `letter` on it. */
void svg_add_key(struct buffer *out, const char *style, const char *letter);

/* A swatch and what it stands for. */
void legend_add(struct buffer *out, const char *style, const char *letter, const char *meaning);

/* The tenants with the most allocated get a colour and a letter each. The rest share a grey. */
struct badge {
    char style[8];
    char letter[2]; /* Empty for the rest. */
};

struct badge tenant_badge(const cJSON *report, const char *name);
