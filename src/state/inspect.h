/* Claims against the disk, with no source at hand. */
#pragma once

#include "state/found.h"
#include "state/ledger-private.h"

typedef struct {
    const Claim *claim;
    Place place;
    Found found;
    GError *problem; /* Its path is refused, or its file cannot be read or parsed. */
} Sighting;

typedef struct {
    Sighting *list; /* One for each claim, in their order. */
    guint count;
} Sightings;

GHashTable *shared_files_new(void);

/* Reads whole files on all cores, and each shared file once for the life of the receipt. A
 * sighting has the stamp that its file had before it was read. */
Sightings *inspect_claims(Ledger *ledger, const GPtrArray *claims);
void sightings_free(Sightings *seen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sightings, sightings_free)

bool sighting_is_intact(const Sighting *sighting);
