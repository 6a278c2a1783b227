#include "report/markup.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    COLOURED_TENANTS = 7
};

void html_add_text(struct buffer *out, const char *text)
{
    for (text = text_or(text, ""); *text != '\0'; text++) {
        if (strchr("<>&\"'", *text) != NULL)
            buffer_format(out, "&#%d;", *text);
        else
            buffer_add_char(out, *text);
    }
}

void svg_begin(struct buffer *out, int width, double height, const char *description)
{
    buffer_format(out, "<svg class=chart viewBox='0 0 %d %.0f' role=img aria-label='%s'>", width,
                  height, description);
}

void svg_end(struct buffer *out)
{
    buffer_add(out, "</svg>\n");
}

void svg_add_box(struct buffer *out, const char *style, struct box box, const char *tip)
{
    if (box.width <= 0 || box.height <= 0)
        return;

    buffer_add(out, "<rect class='");
    html_add_text(out, style);
    buffer_format(out, "' x=%.1f y=%.1f width=%.1f height=%.1f>", box.x, box.y, box.width,
                  box.height);
    if (tip != NULL) {
        buffer_add(out, "<title>");
        html_add_text(out, tip);
        buffer_add(out, "</title>");
    }
    buffer_add(out, "</rect>");
}

void svg_add_label(struct buffer *out, const char *style, const char *anchor, double x, double y,
                   const char *text)
{
    buffer_format(out, "<text class='%s' text-anchor=%s x=%.1f y=%.1f>", style, anchor, x, y);
    html_add_text(out, text);
    buffer_add(out, "</text>");
}

void svg_add_patterns(struct buffer *out)
{
    static const struct {
        const char *name;
        const char *ground;
        const char *ink;
        const char *strokes;
    } patterns[] = {
        {"stranded", "#fff", "#b84e00", "M-1 7L7 -1M-1 1L1 -1M5 7L7 5"},
        {"maintenance", "#e4def3", "#5b4a99", "M-1 -1L7 7M-1 5L1 7M5 -1L7 1"},
        {"down", "#c9ced6", "#1c2430", "M0 0L6 6M6 0L0 6"},
        {"blocked", "none", "#a3001b", "M1.5 0V6M4.5 0V6"},
    };

    buffer_add(out, "<svg class=patterns width=0 height=0><defs>");
    for (int i = 0; i < LENGTH(patterns); i++)
        buffer_format(
            out,
            "<pattern id=%s width=6 height=6 patternUnits=userSpaceOnUse><rect width=6 height=6 "
            "fill='%s'/><path d='%s' stroke='%s' stroke-width=1.2 /></pattern>",
            patterns[i].name, patterns[i].ground, patterns[i].strokes, patterns[i].ink);
    buffer_add(out, "</defs>");
    svg_end(out);
}

void svg_add_meter(struct buffer *out, const char *style, double part, double whole)
{
    const struct box track = {0, 0, 110, 10};
    struct box bar = track;
    bar.width *= whole > 0 ? fmin(part / whole, 1) : part > 0;

    buffer_format(out, "<svg class=meter viewBox='0 0 %.0f %.0f' preserveAspectRatio=none>",
                  track.width, track.height);
    svg_add_box(out, "idle", track, NULL);
    svg_add_box(out, style, bar, NULL);
    svg_end(out);
}

void svg_add_key(struct buffer *out, const char *style, const char *letter)
{
    buffer_format(
        out, "<svg class=key width=16 height=16><rect class=%s width=16 height=16 rx=3 />", style);
    if (letter[0] != '\0')
        svg_add_label(out, phrase_format("on %s", style).text, "middle", 8, 11.5, letter);
    buffer_add(out, "</svg>");
}

void legend_add(struct buffer *out, const char *style, const char *letter, const char *meaning)
{
    buffer_add(out, "<span>");
    svg_add_key(out, style, letter);
    html_add_text(out, meaning);
    buffer_add(out, "</span> ");
}

/* Letters go by rank, but colours by name, so that a small lab keeps its colours from day to day.
 */
struct badge tenant_badge(const cJSON *report, const char *name)
{
    const cJSON *leader = json_first(json_get(report, "tenants"));
    struct badge badge = {"others", ""};
    int colour = 0;
    for (int i = 0; i < COLOURED_TENANTS && leader != NULL; i++, leader = leader->next) {
        int order = strcmp(text_or(json_text(leader, "name"), ""), text_or(name, ""));
        colour += order < 0;
        if (order == 0)
            badge.letter[0] = (char)('A' + i);
    }

    if (badge.letter[0] != '\0')
        snprintf(badge.style, sizeof badge.style, "t%c", '0' + colour);
    return badge;
}
