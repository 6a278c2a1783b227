#include "fairshare/sm.h"

#include <string.h>
#include <strings.h>

#include "fairshare/water_fill.h"

const char *const sm_resource_names[] = {"threads", "registers", "shared_memory", "blocks"};
const char *const sm_policy_names[] = {"water-filling", "left-over", "even", "inter-SM"};

enum {
    WARP_THREADS = 32,
    REGISTER_POOLS = 4,
    REGISTER_UNIT = 256,
    SHARED_MEMORY_UNIT = 128,
    SHARED_MEMORY_RESERVED = 1024,
    BLOCK_THREAD_LIMIT = 1024,
    THREAD_REGISTER_LIMIT = 255,
};

bool sm_of_model(const char *name, struct sm *sm, struct error *error)
{
    static const struct {
        const char *family;
        int64_t shared_memory_kib;
    } families[] = {{"A100", 164}, {"A30", 164}, {"H100", 228}, {"H200", 228}, {"GH200", 228}};

    size_t length = strcspn(name, "- ");
    for (int i = 0; i < LENGTH(families); i++) {
        if (strlen(families[i].family) == length &&
            strncasecmp(name, families[i].family, length) == 0) {
            *sm = (struct sm){{2048, 65536, families[i].shared_memory_kib * 1024, 32}, true};
            return true;
        }
    }
    return FAIL_INPUT(error,
                      "sm: unknown model '%.64s'; give A100, A30, H100, H200 or GH200, or the "
                      "totals of threads, registers, shared_memory and blocks",
                      name);
}

static int64_t round_up(int64_t amount, int64_t unit)
{
    return (amount + unit - 1) / unit * unit;
}

static int64_t warps_of(const struct kernel *kernel)
{
    return round_up(kernel->threads, WARP_THREADS) / WARP_THREADS;
}

static int64_t registers_of_warp(const struct kernel *kernel)
{
    return round_up(kernel->registers_per_thread * WARP_THREADS, REGISTER_UNIT);
}

static int64_t block_needs(const struct sm *sm, const struct kernel *kernel, int resource)
{
    switch (resource) {
    case SM_THREADS:
        return sm->rounds ? warps_of(kernel) * WARP_THREADS : kernel->threads;
    case SM_REGISTERS:
        return sm->rounds ? warps_of(kernel) * registers_of_warp(kernel)
                          : kernel->threads * kernel->registers_per_thread;
    case SM_SHARED_MEMORY:
        return sm->rounds
                   ? round_up(kernel->shared_memory + SHARED_MEMORY_RESERVED, SHARED_MEMORY_UNIT)
                   : kernel->shared_memory;
    default:
        return 1;
    }
}

/* A warp's registers come from one pool, which makes this a small bin-packing problem: at most
 * 64 warps into 4 pools of 64 units. Equal states are remembered, which keeps it exact and fast. */
enum {
    WARP_LIMIT = 64,
    POOL_UNITS = 64,
};

struct packing {
    int warps[WARP_LIMIT]; /* Their units, largest first. */
    int count;
    uint8_t *failed; /* A bit for each state, by the three emptiest pools and the next warp. */
};

static int descending(const void *a, const void *b)
{
    return *(const int *)b - *(const int *)a;
}

static bool pack_warps(struct packing *packing, int next, const int pools[REGISTER_POOLS])
{
    if (next == packing->count)
        return true;

    int state = next;
    for (int i = 1; i < REGISTER_POOLS; i++)
        state = state * (POOL_UNITS + 1) + pools[i];
    if ((packing->failed[state / 8] >> state % 8 & 1) != 0)
        return false;

    for (int i = REGISTER_POOLS - 1; i >= 0; i--) {
        if (pools[i] < packing->warps[next])
            continue;
        int after[REGISTER_POOLS];
        memcpy(after, pools, sizeof after);
        after[i] -= packing->warps[next];
        qsort(after, REGISTER_POOLS, sizeof(int), descending);
        if (pack_warps(packing, next + 1, after))
            return true;
    }
    packing->failed[state / 8] |= (uint8_t)(1U << state % 8);
    return false;
}

static bool registers_fit_pools(const struct kernel *kernels, const int *blocks, int count)
{
    struct packing packing = {0};
    for (int i = 0; i < count; i++)
        for (int64_t warp = 0; warp < warps_of(&kernels[i]) * blocks[i]; warp++)
            packing.warps[packing.count++] = (int)(registers_of_warp(&kernels[i]) / REGISTER_UNIT);
    qsort(packing.warps, (size_t)packing.count, sizeof(int), descending);

    size_t levels = POOL_UNITS + 1;
    packing.failed = allocate(WARP_LIMIT * levels * levels * levels / 8, 1);
    bool fits = pack_warps(&packing, 0, (int[]){POOL_UNITS, POOL_UNITS, POOL_UNITS, POOL_UNITS});
    free(packing.failed);
    return fits;
}

static int64_t total_needs(const struct sm *sm, const struct kernel *kernels, const int *blocks,
                           int count, int resource)
{
    int64_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += blocks[i] * block_needs(sm, &kernels[i], resource);
    return sum;
}

bool sm_fits(const struct sm *sm, const struct kernel *kernels, const int *blocks, int count)
{
    for (int resource = 0; resource < SM_RESOURCE_COUNT; resource++)
        if (total_needs(sm, kernels, blocks, count, resource) > sm->totals[resource])
            return false;
    return !sm->rounds || registers_fit_pools(kernels, blocks, count);
}

bool sm_check_kernel(const struct sm *sm, const struct kernel *kernel, struct error *error)
{
    if (sm->rounds && (kernel->threads > BLOCK_THREAD_LIMIT ||
                       kernel->registers_per_thread > THREAD_REGISTER_LIMIT))
        return FAIL_INPUT(error, "a block has at most %d threads, and a thread %d registers",
                          BLOCK_THREAD_LIMIT, THREAD_REGISTER_LIMIT);

    for (int resource = 0; resource < SM_RESOURCE_COUNT; resource++)
        if (block_needs(sm, kernel, resource) > sm->totals[resource])
            return FAIL_INPUT(error, "one block needs more %s than the SM has",
                              sm_resource_names[resource]);
    return sm_fits(sm, kernel, (int[]){1}, 1) ||
           FAIL_INPUT(error, "one block's warps do not fit the SM's register pools");
}

double kernel_performance(const struct kernel *kernel, int blocks)
{
    double best = 0;
    for (int i = 0; i < kernel->ipc_count; i++)
        best = MAXIMUM(best, kernel->ipc[i]);
    return blocks > 0 ? kernel->ipc[blocks - 1] / best : 0;
}

struct problem {
    const struct sm *sm;
    const struct kernel *kernels;
};

static bool levels_fit(void *context, const struct water_job *jobs, int count, int raised)
{
    (void)raised;
    const struct problem *problem = context;
    int blocks[KERNEL_LIMIT];
    for (int i = 0; i < count; i++)
        blocks[i] = water_job_size(&jobs[i]);
    return sm_fits(problem->sm, problem->kernels, blocks, count);
}

static bool plan_water_filling(const struct sm *sm, const struct kernel *kernels, int count,
                               int *blocks)
{
    struct water_job *jobs = NEW_ARRAY(struct water_job, count);
    for (int i = 0; i < count; i++)
        for (int point = 0; point < kernels[i].ipc_count; point++)
            water_job_add(&jobs[i], point + 1, kernels[i].ipc[point]);

    bool possible = water_fill(jobs, count, levels_fit, &(struct problem){sm, kernels});
    for (int i = 0; i < count && possible; i++)
        blocks[i] = water_job_size(&jobs[i]);
    water_jobs_free(jobs, count);
    return possible;
}

/* Gives the last of the kernels as many blocks as fit beside the others, and as were measured. */
static void take_all(const struct sm *sm, const struct kernel *kernels, int *blocks, int count)
{
    int *last = &blocks[count - 1];
    do
        ++*last;
    while (*last <= kernels[count - 1].ipc_count && sm_fits(sm, kernels, blocks, count));
    --*last;
}

static void plan_even(const struct sm *sm, const struct kernel *kernels, int count, int *blocks)
{
    for (int i = 0; i < count; i++) {
        take_all(sm, kernels, blocks, i + 1);
        for (int resource = 0; resource < SM_RESOURCE_COUNT; resource++) {
            int64_t needs = block_needs(sm, &kernels[i], resource);
            if (needs > 0)
                blocks[i] = (int)MINIMUM(blocks[i], sm->totals[resource] / count / needs);
        }
    }
}

void sm_plan(const struct sm *sm, const struct kernel *kernels, int count, enum sm_policy policy,
             struct sm_plan *plan)
{
    *plan = (struct sm_plan){.possible = true, .min_performance = 1};
    if (policy == SM_WATER_FILLING)
        plan->possible = plan_water_filling(sm, kernels, count, plan->blocks);
    if (policy == SM_EVEN)
        plan_even(sm, kernels, count, plan->blocks);
    for (int i = 0; i < count && policy == SM_LEFT_OVER; i++)
        take_all(sm, kernels, plan->blocks, i + 1);
    for (int i = 0; i < count && policy == SM_INTER_SM; i++)
        take_all(sm, &kernels[i], &plan->blocks[i], 1);

    double share_of_sms = policy == SM_INTER_SM ? 1.0 / count : 1;
    for (int i = 0; i < count; i++) {
        plan->performance[i] = share_of_sms * kernel_performance(&kernels[i], plan->blocks[i]);
        plan->min_performance = MINIMUM(plan->min_performance, plan->performance[i]);
        plan->sum_performance += plan->performance[i];
    }
    for (int resource = 0; resource < SM_RESOURCE_COUNT; resource++)
        if (sm->totals[resource] > 0)
            plan->use[resource] = share_of_sms *
                                  (double)total_needs(sm, kernels, plan->blocks, count, resource) /
                                  (double)sm->totals[resource];
}

enum sm_policy sm_recommend(const struct sm_plan plans[SM_POLICY_COUNT])
{
    enum sm_policy best = SM_WATER_FILLING;
    for (int policy = 1; policy < SM_POLICY_COUNT; policy++) {
        const struct sm_plan *plan = &plans[policy];
        if (plan->min_performance > plans[best].min_performance ||
            (plan->min_performance == plans[best].min_performance &&
             plan->sum_performance > plans[best].sum_performance))
            best = (enum sm_policy)policy;
    }
    return best;
}
