/* The answers to requests that came with a key, so that a retry gets the same one. */
#pragma once

#include "store/store.h"

struct remembered {
    char *fingerprint;
    char *reply;
    int64_t first_reservation;
    int64_t last_reservation;
};

void store_remember(struct store *store, const char *user, const char *key,
                    const struct remembered *request, int64_t now);

/* If it finds the key, the caller frees both strings. */
bool store_recall(struct store *store, const char *user, const char *key,
                  struct remembered *request);

/* Looks at a few keys from the row `after` on, and forgets those whose reservations all closed over
 * a day ago. Returns the row to go on after, or 0 at the end. */
int64_t store_forget_old_keys(struct store *store, int64_t after, int64_t now);
