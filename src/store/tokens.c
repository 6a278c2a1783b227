#include "store/tokens.h"

#include "store/query.h"

const char *const token_role_names[] = {"tenant", "admin", "agent"};

int64_t store_add_token(struct store *store, const struct token *token, const char *hash)
{
    return EXECUTE(store, "INSERT INTO tokens VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)",
                   sql_text(hash), sql_text(token_role_names[token->role]), sql_name(token->user),
                   sql_unless(token->tenant, 0), sql_name(token->node),
                   sql_integer(token->created));
}

void store_revoke_token(struct store *store, int64_t id, int64_t now)
{
    EXECUTE(store, "UPDATE tokens SET revoked = ? WHERE id = ?", sql_integer(now), sql_integer(id));
}

int64_t store_find_token(struct store *store, const char *hash)
{
    return query_scalar(QUERY(store, "SELECT id FROM tokens WHERE hash = ?", sql_text(hash)));
}

bool store_get_token(struct store *store, int64_t id, struct token *token)
{
    struct query row =
        QUERY(store, "SELECT role, user, tenant, node, created, revoked FROM tokens WHERE id = ?",
              sql_integer(id));
    if (!query_next(&row))
        return false;

    token->id = id;
    token->role = query_choice(&row, token_role_names, TOKEN_ROLE_COUNT);
    TEXT_COPY(token->user, query_text(&row));
    token->tenant = query_int(&row);
    TEXT_COPY(token->node, query_text(&row));
    token->created = query_integer(&row);
    token->revoked = query_integer_or(&row, FOREVER);
    query_close(&row);
    return true;
}
