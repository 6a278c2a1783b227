#include "base/names.h"

#include "base/memory.h"
#include "base/text.h"

bool names_contain(const struct names *names, const char *name)
{
    FOR_EACH (entry, names)
        if (text_equal(*entry, name))
            return true;
    return false;
}

void names_add(struct names *names, const char *name)
{
    if (!names_contain(names, name))
        VECTOR_PUSH(names, text_duplicate(name));
}

void names_free(struct names *names)
{
    FOR_EACH (entry, names)
        free(*entry);
    VECTOR_FREE(names);
}
