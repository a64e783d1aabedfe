/* An installer plugin that reports what .suaveplan/skills holds, and installs nothing. */
#include "auditor.h"

#include <string.h>

#define SKILLS ".suaveplan/skills"

static bool
detect(OutfitContext *context)
{
    bool present = outfit_exists(context, SKILLS);
    size_t count = 0;

    outfit_found_installed(context, present);
    if (!present) {
        outfit_note(context, "fresh target");
        return true;
    }
    const char *const *entries = outfit_list(context, SKILLS);
    if (entries == NULL)
        return outfit_fail(context, "AUDITOR.UNREADABLE", "cannot list " SKILLS);
    for (; entries[count] != NULL; count++) {
        if (strcmp(entries[count], "index.json") != 0)
            outfit_found_conflict(context, entries[count]);
    }
    outfit_note(context, "%zu entries already present", count);
    return true;
}

static bool
do_nothing(OutfitContext *context)
{
    (void)context;
    return true;
}

const OutfitInstaller AUDITOR = {
    .id = "auditor",
    .version = "0.1.0",
    .description = "Reports what " SKILLS " holds",
    .detect = detect,
    .plan = do_nothing,
    .apply = do_nothing,
};
