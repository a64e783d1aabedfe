#include "installer/packages/vetting.h"

#include "audit/screen.h"

#define PLACES_NAMED 20

static bool
check_policy(const Policy *policy, const Member *member, GError **error)
{
    if (!policy_admits_package(policy, member->resolved, error))
        return error_advise(error, "%s comes from there.", member->name);
    if (!member->stale || policy_forbidden_grants(policy) == 0)
        return true;
    g_autoptr(GPtrArray) grants = render_grants(&member->job);
    for (guint i = 0; i < grants->len; i++) {
        if (!policy_admits_grant(policy, grants->pdata[i], error))
            return error_advise(error, "--no-exec installs the rest of %s.",
                                owner_title(member->name));
    }
    return true;
}

static void
record_review(LockEntry *entry, const GPtrArray *concealments)
{
    g_autoptr(GPtrArray) digests = strings_new();

    for (guint i = 0; i < concealments->len; i++)
        g_ptr_array_add(digests, g_strdup(((Concealment *)concealments->pdata[i])->digest.text));
    strings_sort(digests);
    g_free(entry->reviewed);
    entry->reviewed = digests->len == 0 ? NULL : strings_join(digests, " ");
}

/* Adds a line to `refused` for each file that nobody has reviewed. */
static bool
screen_member(const Roster *roster, const Member *member, GPtrArray *refused, GError **error)
{
    LockEntry *entry = member->resolved->entry;
    g_autoptr(GPtrArray) concealments = screen_outputs(&member->job, error);

    if (concealments == NULL)
        return false;
    if (roster->request->accept_hidden && (member->named || length_of(roster->request->names) == 0))
        record_review(entry, concealments);
    for (guint i = 0; i < concealments->len; i++) {
        const Concealment *found = concealments->pdata[i];
        g_autofree char *place = g_strdup_printf("%s: %s", owner_title(member->name), found->place);

        if (screen_is_reviewed(entry, found->digest))
            notes_add(roster->project->workspace->notes, NOTE_WARNING, NULL, place,
                      "%s, which the lock records as reviewed", found->what);
        else
            g_ptr_array_add(refused, g_strdup_printf("%s: %s", place, found->what));
    }
    return true;
}

/* A remote package was read to verify it. Otherwise reading now would be an extra read, unless
 * nothing will be staged or the lock must record the outcome. */
static bool
is_screened_before_plan(const Roster *roster, const Member *member)
{
    return member->resolved->remote || roster->project->workspace->dry_run ||
           roster->request->accept_hidden;
}

static bool
screen_members(const Roster *roster, bool before_plan, GError **error)
{
    g_autoptr(GPtrArray) refused = strings_new();

    for (guint i = 0; i < roster->members->len; i++) {
        const Member *member = roster->members->pdata[i];

        if (member->stale && is_screened_before_plan(roster, member) == before_plan &&
            !screen_member(roster, member, refused, error))
            return false;
    }
    if (refused->len == 0)
        return true;
    fail(error, E_UNSAFE, "found hidden instructions in %u file%s, so nothing was changed",
         refused->len, plural(refused->len));
    for (guint i = 0; i < MIN(refused->len, PLACES_NAMED); i++)
        error_advise(error, "%s", (const char *)refused->pdata[i]);
    return error_advise(error, "\"outfit audit SOURCE\" lists every place. If they are harmless, "
                               "install with --accept-hidden.");
}

bool
vetting_before_plan(const Roster *roster, GError **error)
{
    /* Taking something out must work whatever stays. */
    if (roster->request->verb == VERB_UNINSTALL)
        return true;
    for (guint i = 0; i < roster->members->len; i++) {
        if (!check_policy(roster->project->policy, roster->members->pdata[i], error))
            return false;
    }
    return screen_members(roster, true, error);
}

bool
vetting_after_staging(void *roster, GError **error)
{
    return screen_members(roster, false, error);
}
