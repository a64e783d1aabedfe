/* What a run refuses to install: that which the policy forbids, and hidden instructions. */
#pragma once

#include "installer/packages/roster.h"

/* Call it after rendering, and before consent is asked. */
bool vetting_before_plan(const Roster *roster, GError **error);

/* A Wish.vet for a Roster. Local files are first read when they are staged, and are judged here so
 * that none is read twice. */
bool vetting_after_staging(void *roster, GError **error);
