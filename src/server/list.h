/* A circular list through its members, so that one can leave it at once from anywhere. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct link {
    struct link *previous;
    struct link *next;
    void *owner; /* NULL for the list's head. */
};

static inline void link_init(struct link *link, void *owner)
{
    *link = (struct link){link, link, owner};
}

static inline bool link_is_in_list(const struct link *link)
{
    return link->next != link;
}

/* Harmless if it is in no list. */
static inline void link_remove(struct link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    link->previous = link->next = link;
}

/* It leaves the list that it was in. */
static inline void list_append(struct link *list, struct link *link)
{
    link_remove(link);
    link->previous = list->previous;
    link->next = list;
    list->previous->next = link;
    list->previous = link;
}

/* The member after `link`, or NULL. After the head comes the first. */
static inline void *list_next(const struct link *link)
{
    return link->next->owner;
}
