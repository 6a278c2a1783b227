/* The work that no request waits for. */
#include "api/call.h"
#include "report/usage.h"
#include "store/event_index.h"
#include "store/keys.h"

bool chores_do_some(struct chores *chores, struct ledger *ledger)
{
    struct source source = source_of(ledger);
    if (ledger->stale || !store_ok(ledger->store, NULL))
        return false;

    if (!ledger_is_settled(ledger)) {
        ledger_settle(ledger);
        ledger_advance(ledger, ledger->now);
    } else if (totals_are_due(&source)) {
        store_begin(ledger->store);
        totals_catch_up(&source);
        ledger_save_clock(ledger);
    } else if (chores->keys_reviewed_until != ledger->catalog.settings.totals_until) {
        store_begin(ledger->store);
        chores->last_key_reviewed =
            store_forget_old_keys(ledger->store, chores->last_key_reviewed, ledger->now);
        if (chores->last_key_reviewed == 0)
            chores->keys_reviewed_until = ledger->catalog.settings.totals_until;
    } else {
        return store_index_next_chapter(ledger->store);
    }
    return true;
}
