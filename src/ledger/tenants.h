/* Tenants, their limits, and tokens. */
#pragma once

#include "ledger/ledger.h"
#include "store/tokens.h"

/* Either list may be NULL. With `limited` it starts with the safe default quota. */
struct tenant *tenants_add(struct ledger *ledger, const char *name, const struct names *users,
                           const struct names *groups, bool limited, struct error *error);

/* Replaces each list that is not NULL. */
void tenants_set_members(struct ledger *ledger, struct tenant *tenant, const struct names *users,
                         const struct names *groups);

/* What is booked already stays, whatever the new limits. */
void tenants_set_quota(struct ledger *ledger, struct tenant *tenant, const struct quota *quota);

struct digest {
    char hex[65];
};

/* SHA-256 */
struct digest digest_of(struct ledger *ledger, const char *text);

/* Stores the token, sets its id, and puts its secret in `*secret`. */
bool tokens_create(struct ledger *ledger, struct token *token, struct phrase *secret,
                   struct error *error);
bool tokens_revoke(struct ledger *ledger, int64_t id, struct error *error);

/* The id of the token with this secret, revoked or not, or 0. */
int64_t tokens_find(struct ledger *ledger, const char *secret);
