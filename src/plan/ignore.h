/* Reading outfit's block in .gitignore. */
#pragma once

#include "state/ledger.h"

/* The set of the block's lines, as the file has them now. */
GHashTable *ignore_block_read(Ledger *ledger);

bool ignore_block_covers(GHashTable *lines, const char *path);
