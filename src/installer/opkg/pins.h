/* Resolves the manifest to the commits and versions that OpenPackage had. */
#pragma once

#include "installer/opkg/estate.h"

typedef struct {
    Manifest *manifest; /* A copy, as the request is about to change the project's. */
    Resolver *resolver;
    Resolution *resolution;
} Pins;

/* Opens the package of each Estate* that the manifest still leads to. One that the request updates
 * or uninstalls is left out if it cannot be had any longer. */
bool pins_resolve(Pins *pins, const Project *project, const Request *request,
                  const GPtrArray *estates, GError **error);
void pins_clear(Pins *pins);
