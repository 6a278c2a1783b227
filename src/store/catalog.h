/* What changes seldom and is small enough to load whole: the settings, the hardware, the tenants.
 *
 * Nothing here is ever deleted, so an id is a position in its list, plus one. */
#pragma once

#include "base/names.h"
#include "base/window.h"
#include "mig/model.h"
#include "store/store.h"

struct settings {
    char timezone[NAME_SIZE];
    bool simulated;
    int64_t created;
    int64_t clock;
    bool unsettled;
    int64_t totals_until;
};

struct gpu {
    int id;
    char node[NAME_SIZE];
    int index;
    char name[NAME_SIZE + 12]; /* node:index */
    char uuid[NAME_SIZE];      /* Empty if it is not known. */
    const struct model *model;
    bool simulated;
    struct window service; /* From when it was added until it was retired, or FOREVER. */
};

enum limit {
    LIMIT_SLICES,
    LIMIT_DURATION,
    LIMIT_AHEAD,
    LIMIT_RESERVATIONS,
    LIMIT_MONTHLY,
    LIMIT_COUNT,
};

extern const char *const limit_names[LIMIT_COUNT];

#define NO_LIMIT INT64_C(-1)

struct quota {
    int64_t limits[LIMIT_COUNT];
};

struct tenant {
    int id;
    char name[NAME_SIZE];
    int64_t created;
    struct names users;
    struct names groups;
    struct quota quota;
};

/* Its entries stay where they are for as long as it lives. */
struct catalog {
    struct settings settings;
    VECTOR(struct model *) models;
    VECTOR(const struct profile *) profiles;
    VECTOR(struct gpu *) gpus;
    VECTOR(struct tenant *) tenants;
};

/* Returns false if the file has no ledger yet, or the store failed. Free it either way. */
bool catalog_load(struct catalog *catalog, struct store *store);
void catalog_free(struct catalog *catalog);

/* Follows the store after a change was undone. Only the models and their profiles stay in place. */
bool catalog_revert(struct catalog *catalog, struct store *store);

/* By id, which must exist. */
struct gpu *catalog_gpu(const struct catalog *catalog, int id);
struct tenant *catalog_tenant(const struct catalog *catalog, int id);

static inline bool gpu_is_retired(const struct gpu *gpu)
{
    return gpu->service.end != FOREVER;
}

/* Whether `name` is its name or its UUID. */
bool gpu_is_called(const struct gpu *gpu, const char *name);

/* By name, and NULL if there is none. Retired GPUs are not found. */
const struct model *catalog_find_model(const struct catalog *catalog, const char *name);
struct gpu *catalog_find_gpu(const struct catalog *catalog, const char *name);
struct tenant *catalog_find_tenant(const struct catalog *catalog, const char *name);

/* Every GPU, by node and index. The caller frees the array. */
const struct gpu **catalog_gpus_in_order(const struct catalog *catalog);

/* These change both the store and the catalog. */
const struct model *catalog_add_model(struct catalog *catalog, struct store *store,
                                      const struct model *table);
struct gpu *catalog_add_gpu(struct catalog *catalog, struct store *store, const struct gpu *gpu);
struct tenant *catalog_add_tenant(struct catalog *catalog, struct store *store, const char *name,
                                  int64_t now);

/* These store what the caller has changed. */
void store_put_settings(struct store *store, const struct settings *settings);
void store_put_gpu(struct store *store, struct gpu *gpu);
void store_put_members(struct store *store, const struct tenant *tenant);
void store_put_quota(struct store *store, const struct tenant *tenant, int64_t now);

/* Sets each tenant's quota to the one that was in force just before `time`. */
void catalog_load_quotas(struct catalog *catalog, struct store *store, int64_t time);
