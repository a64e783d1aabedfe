/* Settles the relics that the index could not vouch for. */
#pragma once

#include "installer/opkg/estate.h"

typedef struct {
    const Project *project;
    Wish *wish;
    GHashTable *listed; /* Every path in the index. */
} Succession;

/* Tells the wish which relics turn out to be unedited. With `stays`, it also drafts the user's
 * edits and added files in the form and the place that outfit gives their items. What cannot be
 * carried there whole is left as it is. */
bool carry_edits(const Succession *succession, const Estate *estate, bool stays, GError **error);

/* Takes what flows of the user's own have merged into configs, without its repeats. */
bool carry_merged_keys(const Succession *succession, const Estate *estate, GError **error);
