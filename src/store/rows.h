/* Columns that refer to the catalog, for the files of this folder only. A reference that leads
 * nowhere marks the store as damaged, and gives 0 or NULL. */
#pragma once

#include "store/catalog.h"
#include "store/query.h"

/* An id from 1 to `count`. */
int query_id(struct query *query, int count);
const struct profile *query_profile(struct query *query, const struct catalog *catalog);
