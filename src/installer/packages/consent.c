#include "installer/packages/consent.h"

#include "installer/packages/census.h"

#define SHOWN_CACHE "commands-shown"

static DigestHex
digest_grants(const GPtrArray *grants)
{
    Hasher hasher;

    hasher_init(&hasher);
    for (guint i = 0; i < grants->len; i++) {
        const Grant *grant = grants->pdata[i];

        hasher_add_field(&hasher, grant->when);
        hasher_add_field(&hasher, grant->command);
        hasher_add(&hasher, &grant->files, sizeof grant->files);
    }
    Digest digest = hasher_finish(&hasher);
    return digest_hex(&digest);
}

static void
show_grants(const Workspace *workspace, const LockEntry *entry, const GPtrArray *grants,
            bool approved)
{
    g_autofree char *title = entry_title(entry);
    const char *when = NULL;

    for (guint i = 0; i < grants->len; i++) {
        const Grant *grant = grants->pdata[i];
        g_autoptr(GString) command = g_string_new(grant->command);

        if (g_strcmp0(when, grant->when) != 0)
            workspace_say(workspace, "%s %s, %s:", title,
                          approved ? "is approved in the lock to run" : "wants to run",
                          grant->when);
        when = grant->when;
        /* Indented throughout, so that no line of a command can pass for one of ours. */
        string_replace_all(command, "\n", "\n    ");
        workspace_say(workspace, "  %s", command->str);
    }
}

/* Whether an uninstall leaves only what was approved and installed, from the same revision. */
static bool
only_shrinks(const Roster *roster, const Member *member, const GPtrArray *grants)
{
    const LockEntry *before = member->resolved->before;

    if (roster->request->verb != VERB_UNINSTALL || before == NULL || before->approved == NULL ||
        g_strcmp0(before->revision, member->resolved->entry->revision) != 0)
        return false;
    g_auto(Census) installed =
        census_of_claims(ledger_claims(roster->project->ledger, member->name));
    for (guint i = 0; i < grants->len; i++) {
        if (!g_hash_table_contains(installed.items, ((const Grant *)grants->pdata[i])->item))
            return false;
    }
    return true;
}

/* Returns whether the member needs a new yes. */
static bool
review_member(const Roster *roster, const Member *member, Slice shown_before)
{
    LockEntry *entry = member->resolved->entry;
    g_autoptr(GPtrArray) grants = render_grants(&member->job);
    DigestHex digest = digest_grants(grants);
    bool approved = g_strcmp0(entry->approved, digest.text) == 0;
    bool shrinks = only_shrinks(roster, member, grants);

    g_clear_pointer(&entry->approved, g_free);
    if (grants->len == 0)
        return false;
    entry->approved = g_strdup(digest.text);
    if (shrinks)
        return false;
    if (!approved || slice_find(shown_before, digest.text) == NULL)
        show_grants(roster->project->workspace, entry, grants, approved);
    return !approved;
}

bool
consent_obtain(const Roster *roster, GError **error)
{
    const Workspace *workspace = roster->project->workspace;
    g_autoptr(GBytes) shown = NULL;
    bool needed = false;
    bool allowed = false;

    for (guint i = 0; i < roster->members->len; i++) {
        const Member *member = roster->members->pdata[i];

        if (!member->stale || !member->resolved->remote || member->dependency->no_exec)
            continue;
        if (shown == NULL)
            shown = guard_load_cache(ledger_guard(roster->project->ledger), SHOWN_CACHE);
        needed |= review_member(roster, member, slice_of_bytes(shown));
    }
    if (!needed || workspace->dry_run)
        return true;
    if (!workspace_confirm(workspace, "Allow?",
                           "Pass -y to allow the commands above, or --no-exec to leave them out.",
                           &allowed, error))
        return false;
    return allowed || fail(error, E_CANCELLED,
                           "not allowed, so nothing was changed\n"
                           "--no-exec installs the rest without them.");
}

void
consent_remember(const Roster *roster)
{
    g_autoptr(GString) digests = g_string_new(NULL);
    bool any_reviewed = false;

    for (guint i = 0; i < roster->members->len; i++) {
        const Member *member = roster->members->pdata[i];
        const char *approved = member->resolved->entry->approved;

        if (approved == NULL)
            continue;
        g_string_append_printf(digests, "%s\n", approved);
        any_reviewed |= member->stale;
    }
    if (!any_reviewed)
        return;
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(g_steal_pointer(&digests));
    guard_save_cache(ledger_guard(roster->project->ledger), SHOWN_CACHE, bytes);
}
