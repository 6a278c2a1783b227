#include "store/catalog.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "store/rows.h"

const char *const limit_names[] = {"max_slices", "max_duration", "max_ahead", "max_reservations",
                                   "monthly_slice_hours"};

int query_id(struct query *query, int count)
{
    int64_t id = query_integer(query);
    if (id >= 1 && id <= count)
        return (int)id;
    store_report_damage(query->store, "a row refers to something that is not there");
    return 0;
}

const struct profile *query_profile(struct query *query, const struct catalog *catalog)
{
    int id = query_id(query, catalog->profiles.count);
    return id != 0 ? catalog->profiles.items[id - 1] : NULL;
}

static void expect_next_id(struct query *query, int count)
{
    if (query_integer(query) != count + 1)
        store_report_damage(query->store, "a model, profile, GPU or tenant is missing");
}

static bool load_settings(struct settings *settings, struct store *store)
{
    struct query row = QUERY_ALL(
        store, "SELECT timezone, simulated, created, clock, unsettled, totals_until FROM ledger");
    if (!query_next(&row))
        return false;

    TEXT_COPY(settings->timezone, query_text(&row));
    settings->simulated = query_integer(&row) != 0;
    settings->created = query_integer(&row);
    settings->clock = query_integer(&row);
    settings->unsettled = query_integer(&row) != 0;
    settings->totals_until = query_integer(&row);
    query_close(&row);
    return true;
}

void store_put_settings(struct store *store, const struct settings *settings)
{
    EXECUTE(store, "REPLACE INTO ledger VALUES (1, ?, ?, ?, ?, ?, ?)", sql_text(settings->timezone),
            sql_integer(settings->simulated), sql_integer(settings->created),
            sql_integer(settings->clock), sql_integer(settings->unsettled),
            sql_integer(settings->totals_until));
}

static void load_profiles(struct model *model, struct store *store)
{
    struct query row =
        QUERY(store,
              "SELECT id, name, smi_id, slices, memory_gb, sm_count, max_instances, size,"
              " (SELECT sum(1 << slot) FROM placements WHERE model = ?1 AND profile = id)"
              " FROM profiles WHERE model = ?1 ORDER BY id LIMIT ?2",
              sql_integer(model->id), sql_integer(PROFILE_LIMIT));
    while (query_next(&row)) {
        struct profile *profile = &model->profiles[model->profile_count++];
        profile->id = query_integer(&row);
        TEXT_COPY(profile->name, query_text(&row));
        profile->smi_id = query_int(&row);
        profile->slices = query_int(&row);
        profile->memory_gb = query_int(&row);
        profile->sm_count = query_int(&row);
        profile->max_instances = query_int(&row);
        profile->size = query_int(&row);
        profile->starts = (uint32_t)query_integer(&row);
    }
}

static void adopt_model(struct catalog *catalog, struct store *store, struct model *model)
{
    VECTOR_PUSH(&catalog->models, model);

    struct error error;
    if (!model_finish(model, &error))
        store_report_damage(store, error.message);
    for (int i = 0; i < model->profile_count; i++) {
        if (model->profiles[i].id != catalog->profiles.count + 1)
            store_report_damage(store, "a profile is missing");
        VECTOR_PUSH(&catalog->profiles, &model->profiles[i]);
    }
}

static void load_models(struct catalog *catalog, struct store *store)
{
    struct query row = QUERY_ALL(store, "SELECT id, name FROM models ORDER BY id");
    while (query_next(&row)) {
        struct model *model = NEW(struct model);
        expect_next_id(&row, catalog->models.count);
        model->id = catalog->models.count + 1;
        TEXT_COPY(model->name, query_text(&row));
        load_profiles(model, store);
        adopt_model(catalog, store, model);
    }
}

const struct model *catalog_add_model(struct catalog *catalog, struct store *store,
                                      const struct model *table)
{
    struct model *model = duplicate(table, sizeof *table);
    model->id = catalog->models.count + 1;
    EXECUTE(store, "INSERT INTO models VALUES (?, ?)", sql_integer(model->id),
            sql_text(model->name));

    for (int i = 0; i < model->profile_count; i++) {
        struct profile *profile = &model->profiles[i];
        profile->id = catalog->profiles.count + 1 + i;
        EXECUTE(store, "INSERT INTO profiles VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                sql_integer(profile->id), sql_integer(model->id), sql_text(profile->name),
                sql_integer(profile->smi_id), sql_integer(profile->slices),
                sql_integer(profile->memory_gb), sql_integer(profile->sm_count),
                sql_integer(profile->max_instances), sql_integer(profile->size));
        for (uint32_t starts = profile->starts; starts != 0; starts &= starts - 1)
            EXECUTE(store, "INSERT INTO placements VALUES (?, ?, ?, ?)", sql_integer(model->id),
                    sql_integer(profile->id), sql_integer(lowest_bit(starts)),
                    sql_integer(profile_footprint(profile, lowest_bit(starts))));
    }
    adopt_model(catalog, store, model);
    return model;
}

static void name_gpu(struct gpu *gpu)
{
    snprintf(gpu->name, sizeof gpu->name, "%s:%d", gpu->node, gpu->index);
}

static void load_gpus(struct catalog *catalog, struct store *store)
{
    struct query row = QUERY_ALL(store, "SELECT id, node, number, uuid, model, simulated, added,"
                                        " retired FROM gpus ORDER BY id");
    while (query_next(&row)) {
        struct gpu *gpu = NEW(struct gpu);
        expect_next_id(&row, catalog->gpus.count);
        gpu->id = catalog->gpus.count + 1;
        TEXT_COPY(gpu->node, query_text(&row));
        gpu->index = query_int(&row);
        TEXT_COPY(gpu->uuid, query_text(&row));
        int model = query_id(&row, catalog->models.count);
        gpu->model = model != 0 ? catalog->models.items[model - 1] : NULL;
        gpu->simulated = query_integer(&row) != 0;
        gpu->service.start = query_integer(&row);
        gpu->service.end = query_integer_or(&row, FOREVER);
        name_gpu(gpu);
        VECTOR_PUSH(&catalog->gpus, gpu);
    }
}

void store_put_gpu(struct store *store, struct gpu *gpu)
{
    name_gpu(gpu);
    EXECUTE(store,
            "INSERT INTO gpus VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)"
            " ON CONFLICT (id) DO UPDATE SET node = ?2, number = ?3, uuid = ?4, retired = ?8",
            sql_integer(gpu->id), sql_text(gpu->node), sql_integer(gpu->index), sql_name(gpu->uuid),
            sql_integer(gpu->model->id), sql_integer(gpu->simulated),
            sql_integer(gpu->service.start), sql_unless(gpu->service.end, FOREVER));
}

struct gpu *catalog_add_gpu(struct catalog *catalog, struct store *store, const struct gpu *gpu)
{
    struct gpu *added = duplicate(gpu, sizeof *gpu);
    added->id = catalog->gpus.count + 1;
    VECTOR_PUSH(&catalog->gpus, added);
    store_put_gpu(store, added);
    return added;
}

static struct tenant *adopt_tenant(struct catalog *catalog, const char *name)
{
    struct tenant *tenant = NEW(struct tenant);
    tenant->id = catalog->tenants.count + 1;
    TEXT_COPY(tenant->name, name);
    for (int i = 0; i < LIMIT_COUNT; i++)
        tenant->quota.limits[i] = NO_LIMIT;
    VECTOR_PUSH(&catalog->tenants, tenant);
    return tenant;
}

static void load_tenants(struct catalog *catalog, struct store *store)
{
    struct query row = QUERY_ALL(store, "SELECT id, name, created FROM tenants ORDER BY id");
    while (query_next(&row)) {
        expect_next_id(&row, catalog->tenants.count);
        struct tenant *tenant = adopt_tenant(catalog, query_text(&row));
        tenant->created = query_integer(&row);
    }

    row = QUERY_ALL(store, "SELECT tenant, kind = 'user', name FROM members ORDER BY rowid");
    while (query_next(&row)) {
        int id = query_id(&row, catalog->tenants.count);
        if (id == 0)
            continue;
        struct tenant *tenant = catalog_tenant(catalog, id);
        struct names *names = query_integer(&row) != 0 ? &tenant->users : &tenant->groups;
        VECTOR_PUSH(names, text_duplicate(query_text(&row)));
    }
}

void catalog_load_quotas(struct catalog *catalog, struct store *store, int64_t time)
{
    struct query row = QUERY(store,
                             "SELECT tenant, max_slices, max_duration, max_ahead, max_reservations,"
                             " monthly_slice_hours FROM quotas WHERE since < ? ORDER BY id",
                             sql_integer(time));
    while (query_next(&row)) {
        int id = query_id(&row, catalog->tenants.count);
        for (int i = 0; id != 0 && i < LIMIT_COUNT; i++)
            catalog_tenant(catalog, id)->quota.limits[i] = query_integer_or(&row, NO_LIMIT);
    }
}

struct tenant *catalog_add_tenant(struct catalog *catalog, struct store *store, const char *name,
                                  int64_t now)
{
    struct tenant *tenant = adopt_tenant(catalog, name);
    tenant->created = now;
    EXECUTE(store, "INSERT INTO tenants VALUES (?, ?, ?)", sql_integer(tenant->id), sql_text(name),
            sql_integer(now));
    return tenant;
}

static void put_names(struct store *store, int tenant, const char *kind, const struct names *names)
{
    FOR_EACH (name, names)
        EXECUTE(store, "INSERT INTO members VALUES (?, ?, ?)", sql_integer(tenant), sql_text(kind),
                sql_text(*name));
}

void store_put_members(struct store *store, const struct tenant *tenant)
{
    EXECUTE(store, "DELETE FROM members WHERE tenant = ?", sql_integer(tenant->id));
    put_names(store, tenant->id, "user", &tenant->users);
    put_names(store, tenant->id, "group", &tenant->groups);
}

void store_put_quota(struct store *store, const struct tenant *tenant, int64_t now)
{
    const int64_t *limits = tenant->quota.limits;
    EXECUTE(store, "INSERT INTO quotas VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", sql_integer(tenant->id),
            sql_integer(now), sql_unless(limits[LIMIT_SLICES], NO_LIMIT),
            sql_unless(limits[LIMIT_DURATION], NO_LIMIT), sql_unless(limits[LIMIT_AHEAD], NO_LIMIT),
            sql_unless(limits[LIMIT_RESERVATIONS], NO_LIMIT),
            sql_unless(limits[LIMIT_MONTHLY], NO_LIMIT));
}

static bool load_gpus_and_tenants(struct catalog *catalog, struct store *store)
{
    load_gpus(catalog, store);
    load_tenants(catalog, store);
    catalog_load_quotas(catalog, store, FOREVER);
    return store_ok(store, NULL);
}

bool catalog_load(struct catalog *catalog, struct store *store)
{
    *catalog = (struct catalog){0};
    if (!load_settings(&catalog->settings, store))
        return false;

    load_models(catalog, store);
    return load_gpus_and_tenants(catalog, store);
}

static void free_gpus_and_tenants(struct catalog *catalog)
{
    FOR_EACH (gpu, &catalog->gpus)
        free(*gpu);
    FOR_EACH (tenant, &catalog->tenants) {
        names_free(&(*tenant)->users);
        names_free(&(*tenant)->groups);
        free(*tenant);
    }
    VECTOR_FREE(&catalog->gpus);
    VECTOR_FREE(&catalog->tenants);
}

static void keep_first_models(struct catalog *catalog, int64_t count)
{
    while (catalog->models.count > count) {
        struct model *model = catalog->models.items[--catalog->models.count];
        catalog->profiles.count -= model->profile_count;
        free(model);
    }
}

bool catalog_revert(struct catalog *catalog, struct store *store)
{
    int64_t models = query_scalar(QUERY_ALL(store, "SELECT count(*) FROM models"));
    if (!store_ok(store, NULL))
        return false;

    free_gpus_and_tenants(catalog);
    keep_first_models(catalog, models);
    return load_gpus_and_tenants(catalog, store);
}

void catalog_free(struct catalog *catalog)
{
    free_gpus_and_tenants(catalog);
    keep_first_models(catalog, 0);
    VECTOR_FREE(&catalog->models);
    VECTOR_FREE(&catalog->profiles);
}

struct gpu *catalog_gpu(const struct catalog *catalog, int id)
{
    INVARIANT(id >= 1 && id <= catalog->gpus.count);
    return catalog->gpus.items[id - 1];
}

struct tenant *catalog_tenant(const struct catalog *catalog, int id)
{
    INVARIANT(id >= 1 && id <= catalog->tenants.count);
    return catalog->tenants.items[id - 1];
}

bool gpu_is_called(const struct gpu *gpu, const char *name)
{
    return text_equal(gpu->name, name) ||
           (gpu->uuid[0] != '\0' && strcasecmp(gpu->uuid, name) == 0);
}

const struct model *catalog_find_model(const struct catalog *catalog, const char *name)
{
    FOR_EACH (model, &catalog->models)
        if (strcasecmp((*model)->name, name) == 0)
            return *model;
    return NULL;
}

struct gpu *catalog_find_gpu(const struct catalog *catalog, const char *name)
{
    FOR_EACH (gpu, &catalog->gpus)
        if (!gpu_is_retired(*gpu) && gpu_is_called(*gpu, name))
            return *gpu;
    return NULL;
}

struct tenant *catalog_find_tenant(const struct catalog *catalog, const char *name)
{
    FOR_EACH (tenant, &catalog->tenants)
        if (text_equal((*tenant)->name, name))
            return *tenant;
    return NULL;
}

static int by_node_and_index(const void *left, const void *right)
{
    const struct gpu *a = *(const struct gpu *const *)left;
    const struct gpu *b = *(const struct gpu *const *)right;
    int order = strverscmp(a->node, b->node);
    if (order != 0)
        return order;
    return a->index != b->index ? a->index - b->index : a->id - b->id;
}

const struct gpu **catalog_gpus_in_order(const struct catalog *catalog)
{
    size_t count = (size_t)catalog->gpus.count;
    const struct gpu **gpus = duplicate(catalog->gpus.items, count * sizeof(struct gpu *));
    qsort(gpus, count, sizeof(struct gpu *), by_node_and_index);
    return gpus;
}
