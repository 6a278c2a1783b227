/* Searching is bounded by counted work, never by a clock, so that the same ledger and requests
 * always give the same answers. One unit is about one look at one hold. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct budget {
    int64_t left;
};

static inline void budget_spend(struct budget *budget, int64_t work)
{
    budget->left -= work;
}

static inline bool budget_is_spent(const struct budget *budget)
{
    return budget->left <= 0;
}

/* Sets up to `work` aside for one attempt. What that leaves, or overspends, is settled after. */
static inline struct budget budget_lend(struct budget *budget, int64_t work)
{
    struct budget part = {work < budget->left ? work : budget->left};
    budget->left -= part.left;
    return part;
}

static inline void budget_take_back(struct budget *budget, const struct budget *part)
{
    budget->left += part->left;
}
