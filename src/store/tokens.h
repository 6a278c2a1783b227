/* Tokens, known only by their hashes. */
#pragma once

#include "store/catalog.h"

enum token_role {
    TOKEN_TENANT,
    TOKEN_ADMIN,
    TOKEN_AGENT,
    TOKEN_ROLE_COUNT,
};

extern const char *const token_role_names[TOKEN_ROLE_COUNT];

struct token {
    int64_t id;
    enum token_role role;
    char user[NAME_SIZE]; /* Empty for an agent. */
    int tenant;           /* Or 0. */
    char node[NAME_SIZE]; /* Empty but for an agent. */
    int64_t created;
    int64_t revoked; /* Or FOREVER. */
};

/* Returns its id. */
int64_t store_add_token(struct store *store, const struct token *token, const char *hash);
void store_revoke_token(struct store *store, int64_t id, int64_t now);

/* 0 if there is none. */
int64_t store_find_token(struct store *store, const char *hash);

/* Ids run from 1 without gaps. */
bool store_get_token(struct store *store, int64_t id, struct token *token);
