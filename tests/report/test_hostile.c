/* Whatever people call things stays text, in a browser, a spreadsheet and Prometheus. */
#include <string.h>

#include "base/csv.h"
#include "forms.h"

static const struct name {
    const char *text;
    const char *in_html;
    const char *in_label;
    bool is_formula;
} names[] = {
    {"<script>alert(1)</script>", "&#60;script&#62;alert(1)&#60;/script&#62;", NULL, false},
    {"'\"><img src=//example.org>", "&#39;&#34;&#62;&#60;img src=//example.org&#62;",
     "'\\\"><img src=//example.org>", false},
    {"</title></svg>&lt;", "&#60;/title&#62;&#60;/svg&#62;&#38;lt;", NULL, false},
    {"a\\\"} 1,b\\n", "a\\&#34;} 1,b\\n", "a\\\\\\\"} 1,b\\\\n", false},
    {"%s%n M\u00FCller; \u7814\u7A76", NULL, NULL, false},
    {"=1+1", NULL, NULL, true},
    {"+SUM(A1)", NULL, NULL, true},
    {"-2+3", NULL, NULL, true},
    {"@A1,=2", NULL, NULL, true},
};

static const char *quoted(const char *text)
{
    return printed(test_keep(cJSON_CreateString(text)));
}

/* The name is a tenant's, a user's, a note and the reason of each kind of outage. */
static struct lab open_lab_that_says(const char *name)
{
    const char *text = quoted(name);
    struct lab lab = lab_open(NULL, "3xA100-40GB");
    LAB_DO(&lab, "{\"op\":\"tenant.add\",\"name\":%s,\"users\":[%s]}", text, text);
    LAB_DO(&lab, "{\"op\":\"quota.set\",\"tenant\":%s,\"monthly_slice_hours\":140}", text);
    LAB_DO(&lab, "{\"op\":\"gpu.down\",\"gpu\":\"sim:1\",\"reason\":%s}", text);
    LAB_DO(&lab,
           "{\"op\":\"maintenance.add\",\"gpu\":\"sim:2\",\"start\":%lld,\"end\":%lld,"
           "\"reason\":%s}",
           AT(1), AT(2), text);
    ACCEPTED(lab_ask_as(
        &lab, name, "{\"op\":\"reserve\",\"profile\":\"7g.40gb\",\"duration\":72000,\"note\":%s}",
        text));
    LAB_DO(&lab, "clock.set now=%lld", AT(30));
    return lab;
}

/* Its tags, without the text between them. */
static const char *tags_of(const char *html)
{
    char *tags = test_format("%s", html);
    char *next = tags;
    bool inside = false;
    for (; *html != '\0'; html++) {
        inside |= *html == '<';
        if (inside)
            *next++ = *html;
        inside &= *html != '>';
    }
    *next = '\0';
    return tags;
}

TEST_EACH(a_name_changes_no_tag_of_the_page, LENGTH(names))
{
    static const char *const periods[] = {"2027-03-22", "2027-03"};

    /* Both sort on the same side of "default", so that the colours are the same. */
    const struct name *name = &names[_i];
    struct lab hostile = open_lab_that_says(name->text);
    struct lab harmless = open_lab_that_says("a");
    for (int i = 0; i < LENGTH(periods); i++) {
        struct forms forms = forms_on(&hostile, periods[i]);
        ck_assert(text_equal(tags_of(forms.html), tags_of(forms_on(&harmless, periods[i]).html)));
        ASSERT_CONTAINS(forms.html, text_or(name->in_html, name->text));
        ASSERT_CONTAINS(forms.text, name->text);
    }
    lab_close(&hostile);
    lab_close(&harmless);
}

TEST_EACH(a_name_is_one_cell_and_never_a_formula, LENGTH(names))
{
    static const char *const columns[] = {"tenant", "user", "gpu_hours", NULL};
    const struct name *name = &names[_i];
    const char *cell = test_format("%s%s", name->is_formula ? "'" : "", name->text);
    struct lab lab = open_lab_that_says(name->text);

    struct error error;
    struct csv csv;
    ck_assert(csv_open(&csv, forms_on(&lab, "2027-03").csv, columns, &error) && csv_next(&csv));
    ck_assert_str_eq(csv_text(&csv, "tenant"), cell);
    ck_assert_str_eq(csv_text(&csv, "user"), cell);
    ck_assert_str_eq(csv_text(&csv, "gpu_hours"), "20");
    csv_close(&csv);
    lab_close(&lab);
}

TEST_EACH(a_name_is_one_label_of_a_metric, LENGTH(names))
{
    const struct name *name = &names[_i];
    struct lab lab = open_lab_that_says(name->text);
    ASSERT_CONTAINS(text_at(LAB_DO(&lab, "metrics"), "text"),
                    test_format("\nmigbook_tenant_allocated_slices{tenant=\"%s\"} 0\n",
                                text_or(name->in_label, name->text)));
    lab_close(&lab);
}

TEST(the_page_has_no_script_and_asks_for_nothing)
{
    static const char *const forbidden[] = {"<script", "<link", "<img",    "<iframe", "<object",
                                            "href",    "src=",  "@import", "://",     " used"};

    struct lab lab = open_lab_that_says("a");
    const char *html = forms_on(&lab, "2027-03-22").html;
    for (int i = 0; i < LENGTH(forbidden); i++)
        ASSERT_LACKS(html, forbidden[i]);
    for (const char *url = html; (url = strstr(url, "url(")) != NULL; url++)
        ck_assert_int_eq(url[strlen("url(")], '#');
    ASSERT_CONTAINS(html, "default-src 'none'");
    lab_close(&lab);
}
