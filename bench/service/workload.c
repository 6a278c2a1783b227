#include "workload.h"

#include <err.h>

#include "base/random.h"

static const char *draw_profile(uint64_t *random)
{
    static const struct {
        const char *name;
        int percent;
    } mix[] = {{"1g.5gb", 40}, {"2g.10gb", 25}, {"3g.20gb", 15}, {"4g.20gb", 10}, {"7g.40gb", 10}};

    int index = 0;
    for (int left = random_below(random, 100); left >= mix[index].percent; index++)
        left -= mix[index].percent;
    return mix[index].name;
}

struct wanted wanted_draw(uint64_t *random, struct window starts)
{
    struct wanted wanted;
    int minutes = (int)(window_length(starts) / MINUTE);
    wanted.tenant = random_below(random, TENANT_COUNT);
    wanted.profile = draw_profile(random);
    wanted.window.start = starts.start + MINUTE * random_below(random, minutes);
    wanted.window.end = wanted.window.start + HOUR * (1 + random_below(random, 8));
    wanted.key = phrase_format("%016llx", (unsigned long long)random_next(random));
    return wanted;
}

void wanted_spell(const struct wanted *wanted, struct buffer *line)
{
    buffer_format(line,
                  "{\"op\":\"reserve\",\"tenant\":\"group%d\",\"profile\":\"%s\",\"start\":%lld,"
                  "\"end\":%lld,\"key\":\"%s\"}",
                  wanted->tenant, wanted->profile, (long long)wanted->window.start,
                  (long long)wanted->window.end, wanted->key.text);
}

int64_t number_argument(const char *word)
{
    int64_t number = 0;
    if (!text_to_integer(word, &number) || number < 0)
        errx(2, "'%s' is not a count", word);
    return number;
}
