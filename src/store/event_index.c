#include "store/event_index.h"

#include <string.h>

#include "base/buffer.h"
#include "base/tally.h"
#include "store/events.h"
#include "store/query.h"

struct chapter {
    struct tally subjects;
    VECTOR(struct buffer) lists; /* For each subject, as stored. */
    struct buffer subject;
};

static void mention(struct chapter *chapter, const char *kind, const char *name, size_t length,
                    const char *offset)
{
    buffer_cut(&chapter->subject, 0);
    buffer_add(&chapter->subject, kind);
    buffer_add_bytes(&chapter->subject, name, length);

    int index = tally_add(&chapter->subjects, buffer_text(&chapter->subject), 1);
    if (index == chapter->lists.count)
        VECTOR_PUSH(&chapter->lists, (struct buffer){0});
    struct buffer *list = &chapter->lists.items[index];
    buffer_add_char(list, list->length == 0 ? '[' : ',');
    buffer_add(list, offset);
}

static void read_event(struct chapter *chapter, struct query *row)
{
    const char *offset = query_text(row);
    const char *tenant = query_text(row);
    const char *user = query_text(row);
    if (tenant != NULL)
        mention(chapter, "tenant ", tenant, strlen(tenant), offset);
    if (user != NULL)
        mention(chapter, "user ", user, strlen(user), offset);

    for (const char *gpu = text_or(query_text(row), ""); *gpu == ',' && gpu[1] != '\0';) {
        size_t length = strcspn(++gpu, ",");
        mention(chapter, "gpu ", gpu, length, offset);
        gpu += length;
    }
}

static void chapter_read(struct chapter *chapter, struct store *store, int64_t number)
{
    *chapter = (struct chapter){0};
    mention(chapter, "", "", 0, "");

    struct query row = QUERY(store,
                             "SELECT seq - ?1, tenant, user, gpus FROM events"
                             " WHERE seq >= ?1 AND seq < ?1 + ?2 ORDER BY seq",
                             sql_integer(number * CHAPTER_SIZE), sql_integer(CHAPTER_SIZE));
    while (query_next(&row))
        read_event(chapter, &row);
    FOR_EACH (list, &chapter->lists)
        buffer_add_char(list, ']');
}

static void chapter_free(struct chapter *chapter)
{
    FOR_EACH (list, &chapter->lists)
        buffer_free(list);
    VECTOR_FREE(&chapter->lists);
    tally_free(&chapter->subjects);
    buffer_free(&chapter->subject);
}

int64_t store_indexed_chapters(struct store *store)
{
    return query_scalar(QUERY_ALL(store, "SELECT max(chapter) + 1 FROM event_index"));
}

bool store_index_next_chapter(struct store *store)
{
    int64_t number = store_indexed_chapters(store);
    if (store_last_event(store) < (number + 1) * CHAPTER_SIZE)
        return false;

    struct chapter chapter;
    store_begin(store);
    chapter_read(&chapter, store, number);
    for (int i = 0; i < chapter.lists.count; i++)
        EXECUTE(store, "INSERT INTO event_index VALUES (?, ?, ?)", sql_integer(number),
                sql_text(chapter.subjects.entries.items[i].name),
                sql_text(chapter.lists.items[i].bytes));
    chapter_free(&chapter);
    return true;
}

static bool chapter_is_right(struct store *store, int64_t number)
{
    struct chapter chapter;
    chapter_read(&chapter, store, number);

    int missing = chapter.lists.count;
    bool right = true;
    struct query row = QUERY(store, "SELECT subject, offsets FROM event_index WHERE chapter = ?",
                             sql_integer(number));
    for (; query_next(&row); missing--) {
        int index = tally_find(&chapter.subjects, text_or(query_text(&row), ""));
        right &= index >= 0 && text_equal(chapter.lists.items[index].bytes, query_text(&row));
    }
    chapter_free(&chapter);
    return right && missing == 0;
}

int64_t store_find_wrong_chapter(struct store *store)
{
    int64_t count = store_indexed_chapters(store);
    for (int64_t number = 0; number < count; number++)
        if (!chapter_is_right(store, number))
            return number;
    return -1;
}
