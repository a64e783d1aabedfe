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
    GHashTable *shared_files;
} Sightings;

/* Reads whole files on all cores, and each shared file once. */
Sightings *inspect_claims(Ledger *ledger, const GPtrArray *claims);
void sightings_free(Sightings *seen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sightings, sightings_free)

bool sighting_is_intact(const Sighting *sighting);
