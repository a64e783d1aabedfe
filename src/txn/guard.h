/* The inside of a Guard, for txn/ alone. */
#pragma once

#include "txn/store.h"
#include "txn/transaction.h"

struct Guard {
    Store store; /* The lock is held on its root. */
    bool exclusive;
    bool rolled_back;
    GMutex mutex; /* For the two below, which are read on first use. */
    char *boot_id;
    GArray *unsynced; /* The mtime_ns of each run before the last reboot. */
};
