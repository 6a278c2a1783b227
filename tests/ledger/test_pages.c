#include "people.h"

TEST_EACH(pages_of_two_add_up_to_the_whole_list, 6)
{
    static const char *const lists[][2] = {
        {"list", "reservations"},   {"history", "events"},    {"gpu.list", "gpus"},
        {"tenant.list", "tenants"}, {"token.list", "tokens"}, {"maintenance.list", "windows"},
    };
    struct lab lab = lab_with_people("5xA100-40GB");
    LAB_DO(&lab, "gpu.retire gpu=sim:2");
    for (int i = 1; i <= 4; i++) {
        book_hours(&lab, "ada", "1g.5gb", 0, 1);
        LAB_DO(&lab, "token.create user=ada tenant=vision");
        LAB_DO(&lab, "maintenance.add node=sim start=%lld end=%lld", AT(i), AT(i + 1));
    }

    cJSON *rows = test_keep(json_array());
    long long after = 0;
    do {
        const cJSON *page = LAB_DO(&lab, "%s limit=2 after=%lld", lists[_i][0], after);
        after = json_integer(page, "next");
        int count = count_at(page, lists[_i][1]);
        ck_assert(count == 2 || (count == 1 && after == 0));
        JSON_FOR_EACH (row, find_at(page, lists[_i][1]))
            json_add(rows, NULL, cJSON_Duplicate(row, true));
    } while (after != 0);

    const cJSON *whole = find_at(LAB_DO(&lab, "%s", lists[_i][0]), lists[_i][1]);
    ck_assert(cJSON_Compare(rows, whole, true));
    lab_close(&lab);
}
