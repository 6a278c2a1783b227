#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "support/test.h"

/* The text printed again, or why it is refused. */
static const char *reread(const char *text)
{
    struct error error;
    cJSON *value = json_parse(text, strlen(text), &error);
    return value != NULL ? printed(test_keep(value)) : test_format("%s", error.message);
}

TEST(a_document_prints_on_one_line_as_it_was)
{
    const char *text =
        "{\"a\":[1,-2.5,true,false,null,{},[]],\"b \\\"c\\\"\":\"\\\\ \\n \\u001b é 😀\"}";
    ck_assert_str_eq(reread(text), text);
    ck_assert_str_eq(reread(" [ \"\\ud83d\\ude00\\/\" ,\r\n\t1e3 ] "), "[\"😀/\",1000]");
}

TEST(numbers_print_short_and_whole_ones_without_an_exponent)
{
    const char *text = "[0,0.1,85.71,-7,9007199254740992,1e+300,0.30000000000000004]";
    ck_assert_str_eq(reread(text), text);
}

TEST(every_number_reads_back_exactly)
{
    uint64_t random = test_seed();
    for (int i = 0; i < 20000; i++) {
        uint64_t bits = random_next(&random);
        double number = (double)(int64_t)bits / (double)(UINT64_C(1) << random_below(&random, 64));
        const char *text = printed(test_keep(cJSON_CreateNumber(number)));
        REQUIRE(strtod(text, NULL) == number, "%a printed as %s", number, text);
    }
}

TEST(what_cjson_would_let_through_is_refused)
{
    static const char *const cases[][2] = {
        {"{\"a\":1,\"b\":2,\"a\":3}", "'a' is given twice"},
        {"[\"a\\u0000b\"]", "NUL"},
        {"[\"\\u12\"]", "four hexadecimal digits"},
        {"[\"a\tb\"]", "control character"},
        {"[\"\xC0\xAF\"]", "UTF-8"},
        {"[01]", "number is not valid"},
        {"[1.]", "number is not valid"},
        {"{\"size\":1e999}", "'size' is out of range"},
        {"{} {}", "text follows"},
        {"{\n\"a\":\n  nul}", "line 3, column 3"},
        {"[\"open", "ends inside a string"},
        {"[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]", "deeper than 16"},
    };
    for (int i = 0; i < LENGTH(cases); i++)
        ASSERT_CONTAINS(reread(cases[i][0]), cases[i][1]);
}

TEST(a_repeated_key_is_found_among_many)
{
    const char *members = "";
    for (int i = 0; i < 100; i++)
        members = test_format("%s\"k%d\":0,", members, i);
    ASSERT_CONTAINS(reread(test_format("{%s\"k42\":1}", members)), "'k42' is given twice");
    ASSERT_CONTAINS(reread(test_format("{%s\"k100\":1}", members)), "\"k100\":1}");
}
