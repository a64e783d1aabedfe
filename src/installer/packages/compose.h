/* From a roster to a wish: loads and renders the stale members, and settles their names. */
#pragma once

#include "installer/packages/roster.h"

/* The wish borrows from the roster, which must outlive it. */
bool compose_wish(Roster *roster, Wish *wish, GError **error);

/* Tells the ledger what each stale member was rendered from. Call it once the lock is final. */
void compose_settle(const Roster *roster);
