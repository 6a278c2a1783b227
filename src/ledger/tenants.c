#include "ledger/tenants.h"

#include <openssl/rand.h>
#include <openssl/sha.h>
#include <string.h>

#include "ledger/change.h"

/* So that one careless loop cannot take the fleet. */
static const struct quota safe_defaults = {{
    [LIMIT_SLICES] = NO_LIMIT,
    [LIMIT_DURATION] = 7 * DAY,
    [LIMIT_AHEAD] = 90 * DAY,
    [LIMIT_RESERVATIONS] = 100,
    [LIMIT_MONTHLY] = NO_LIMIT,
}};

static void replace_names(struct names *names, const struct names *replacement)
{
    if (replacement == NULL)
        return;

    names_free(names);
    FOR_EACH (name, replacement)
        names_add(names, *name);
}

static void put_members(struct ledger *ledger, struct tenant *tenant, const struct names *users,
                        const struct names *groups, const char *event)
{
    ledger->change.catalog_changed = true;
    replace_names(&tenant->users, users);
    replace_names(&tenant->groups, groups);
    store_put_members(ledger->store, tenant);

    struct buffer members = {0};
    FOR_EACH (user, &tenant->users)
        buffer_join(&members, ", ", *user);
    FOR_EACH (group, &tenant->groups) {
        buffer_join(&members, ", ", "group ");
        buffer_add(&members, *group);
    }
    change_announce(ledger, event, (struct subject){.tenant = tenant->id}, "members: %s",
                    text_or(members.bytes, "none"));
    buffer_free(&members);
}

struct tenant *tenants_add(struct ledger *ledger, const char *name, const struct names *users,
                           const struct names *groups, bool limited, struct error *error)
{
    if (catalog_find_tenant(&ledger->catalog, name) != NULL) {
        error_set(error, STATUS_CONFLICT, "there is a tenant '%s' already", name);
        return NULL;
    }

    struct tenant *tenant = catalog_add_tenant(&ledger->catalog, ledger->store, name, ledger->now);
    if (limited)
        tenant->quota = safe_defaults;
    store_put_quota(ledger->store, tenant, ledger->now);
    put_members(ledger, tenant, users, groups, "tenant_added");
    return tenant;
}

void tenants_set_members(struct ledger *ledger, struct tenant *tenant, const struct names *users,
                         const struct names *groups)
{
    put_members(ledger, tenant, users, groups, "tenant_set");
}

void tenants_set_quota(struct ledger *ledger, struct tenant *tenant, const struct quota *quota)
{
    struct buffer changes = {0};
    for (int i = 0; i < LIMIT_COUNT; i++) {
        if (quota->limits[i] == tenant->quota.limits[i])
            continue;
        struct phrase value = phrase_format("%lld", (long long)quota->limits[i]);
        buffer_join(&changes, ", ", limit_names[i]);
        buffer_format(&changes, " %s", quota->limits[i] == NO_LIMIT ? "lifted" : value.text);
    }
    if (changes.length == 0)
        return;

    ledger->change.catalog_changed = true;
    ledger->change.frees_room = true;
    tenant->quota = *quota;
    store_put_quota(ledger->store, tenant, ledger->now);
    change_announce(ledger, "quota_set", (struct subject){.tenant = tenant->id}, "%s",
                    changes.bytes);
    buffer_free(&changes);
}

static struct digest to_hex(const unsigned char bytes[SHA256_DIGEST_LENGTH])
{
    static const char digits[] = "0123456789abcdef";
    struct digest digest = {""};
    for (size_t i = 0; i < SHA256_DIGEST_LENGTH; i++) {
        digest.hex[2 * i] = digits[bytes[i] >> 4];
        digest.hex[2 * i + 1] = digits[bytes[i] & 15];
    }
    return digest;
}

/* Looking the algorithm up takes OpenSSL longer than hashing a request, so the ledger keeps it. */
struct digest digest_of(struct ledger *ledger, const char *text)
{
    if (ledger->sha256 == NULL)
        ledger->sha256 = EVP_MD_fetch(NULL, "SHA256", NULL);

    unsigned char hash[SHA256_DIGEST_LENGTH];
    if (EVP_Digest(text, strlen(text), hash, NULL, ledger->sha256, NULL) != 1)
        out_of_memory();
    return to_hex(hash);
}

static void announce_token(struct ledger *ledger, const char *event, const struct token *token)
{
    struct subject subject = {token->tenant, .user = token->user[0] != '\0' ? token->user : NULL};
    change_announce(ledger, event, subject, "token %lld, %s%s%s", (long long)token->id,
                    token_role_names[token->role], token->node[0] != '\0' ? " of " : "",
                    token->node);
}

/* With 256 random bits there is nothing to guess, so a fast hash is the right one. */
bool tokens_create(struct ledger *ledger, struct token *token, struct phrase *secret,
                   struct error *error)
{
    unsigned char random[SHA256_DIGEST_LENGTH];
    if (RAND_bytes(random, sizeof random) != 1)
        return FAIL(error, STATUS_BUSY, "the system has no randomness to give just now");

    *secret = phrase_format("migbook_%s", to_hex(random).hex);
    token->created = ledger->now;
    token->id = store_add_token(ledger->store, token, digest_of(ledger, secret->text).hex);
    announce_token(ledger, "token_created", token);
    return true;
}

bool tokens_revoke(struct ledger *ledger, int64_t id, struct error *error)
{
    struct token token;
    if (!store_get_token(ledger->store, id, &token))
        return FAIL(error, STATUS_NOT_FOUND, "there is no token %lld", (long long)id);

    if (token.revoked == FOREVER) {
        store_revoke_token(ledger->store, id, ledger->now);
        announce_token(ledger, "token_revoked", &token);
    }
    return true;
}

int64_t tokens_find(struct ledger *ledger, const char *secret)
{
    return store_find_token(ledger->store, digest_of(ledger, secret).hex);
}
