#include "audit/audit.h"

#include "audit/examine.h"
#include "base/path.h"
#include "base/secrets.h"
#include "package/address.h"
#include "platform/platform.h"
#include "source/semver.h"

const CheckInfo AUDIT_CHECKS[CHECK_COUNT] = {
    [CHECK_HIDDEN_TEXT] = {"hidden-text", "Invisible or direction-changing characters"},
    [CHECK_SECRET] = {"secret", "Secrets that are written out"},
    [CHECK_POLICY] = {"policy", "Forbidden by the policy"},
    [CHECK_DRIFT] = {"drift", "Files that differ from the lock"},
    [CHECK_UNPINNED] = {"unpinned", "Sources that are not pinned"},
    [CHECK_COMMAND] = {"command", "Commands that would run"},
    [CHECK_PERMISSION] = {"permission", "Permissions that would be granted"},
};

const char *
severity_name(Severity severity)
{
    static const char *const names[SEVERITY_COUNT] = {"error", "warning", "note"};

    return names[severity];
}

static const char *
keep(Audit *audit, const char *text)
{
    return text == NULL ? NULL : g_string_chunk_insert_const(audit->strings, text);
}

/* A report is pasted into tickets and uploaded by CI. */
static char *
without_secrets(Slice rest)
{
    GString *out = g_string_new(NULL);
    const char *copied = rest.data;
    const char *end = rest.data + rest.size;

    for (Secret secret; secret_next(&rest, &secret); copied = secret.text.data + secret.text.size) {
        g_autofree char *mask = secret_mask(secret.text);

        g_string_append(g_string_append_len(out, copied, secret.text.data - copied), mask);
    }
    return g_string_free(g_string_append_len(out, copied, end - copied), FALSE);
}

void
audit_add(Audit *audit, Check check, Severity severity, Whereabouts where, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *masked = without_secrets(slice_of(message));
    where.package = keep(audit, where.package);
    where.path = keep(audit, where.path);
    Remark remark = {check, severity, where, keep(audit, masked)};
    g_array_append_val(audit->remarks, remark);
}

guint
audit_count(const Audit *audit, Severity severity)
{
    guint count = 0;

    for (guint i = 0; i < audit->remarks->len; i++)
        count += g_array_index(audit->remarks, Remark, i).severity == severity;
    return count;
}

static bool
names_its_revision(const Resolved *resolved)
{
    const Source *source = resolved->source;

    return resolved->entry->origin == NULL && source->ref != NULL &&
           (g_str_has_prefix(resolved->entry->revision, source->ref) ||
            (source->kind != SOURCE_GIT && semver_is_version(source->ref)));
}

static void
examine_source(Audit *audit, const Resolved *resolved, bool installed)
{
    const LockEntry *entry = resolved->entry;
    Whereabouts where = {entry->name, installed ? MANIFEST_PATH : NULL,
                         installed && resolved->direct ? resolved->dependency->line : 0, 0};
    g_autofree char *shown = source_describe(resolved->source);
    g_autofree char *key = address_key(audit->workspace, resolved->source);
    bool locked =
        resolved->before != NULL && g_strcmp0(resolved->before->revision, entry->revision) == 0;
    g_autoptr(GError) breach = NULL;

    if (!policy_admits_package(audit->policy, resolved, &breach))
        audit_add(audit, CHECK_POLICY, SEVERITY_ERROR, where, "%s", breach->message);
    if (!resolved->remote && installed && path_below(key, audit->workspace->root) == NULL)
        audit_add(audit, CHECK_UNPINNED, SEVERITY_WARNING, where,
                  "%s is a folder outside the workspace, and is taken as it is each time", shown);
    else if (resolved->remote && !names_its_revision(resolved))
        audit_add(audit, CHECK_UNPINNED, locked ? SEVERITY_NOTE : SEVERITY_WARNING, where,
                  locked ? "%s can move; the lock holds it at %.12s until an update"
                         : "%s can move, and no lock pins it; it is now at %.12s",
                  entry->origin != NULL ? entry->origin : shown, entry->revision);
}

static bool
examine_resolved(Audit *audit, Resolved *resolved, const GPtrArray *platform_ids, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Notes) notes = notes_new();

    if (!resolver_open(audit->resolver, resolved, &problem)) {
        if (error_is(problem, E_INTEGRITY))
            audit_add(audit, CHECK_DRIFT, SEVERITY_ERROR,
                      (Whereabouts){resolved->entry->name, LOCK_PATH, 0, 0}, "%s",
                      problem->message);
        else if (!error_is(problem, E_POLICY)) /* That has its remark already. */
            g_propagate_error(error, g_steal_pointer(&problem));
        return problem != NULL;
    }
    if (!package_load_items(resolved->package, resolved->dependency->only, platform_ids, notes,
                            error))
        return false;
    /* An item that cannot be read is not examined, which the reader must know. */
    for (guint i = 0; i < notes_list(notes)->len; i++) {
        const Note *note = notes_list(notes)->pdata[i];

        if (note->level == NOTE_WARNING && g_str_has_prefix(note->text, "skipped"))
            notes_add(audit->workspace->notes, NOTE_WARNING, NULL, resolved->entry->name, "%s",
                      note->text);
    }
    return examine_package(audit, resolved, error);
}

static bool
examine_all(Audit *audit, bool installed, GError **error)
{
    g_autoptr(Platforms) platforms = platforms_load(audit->workspace, error);
    g_autoptr(GPtrArray) ids = platforms == NULL ? NULL : platforms_ids(platforms);
    GPtrArray *packages = audit->resolution->packages;

    if (!installed && audit->resolution->own != NULL)
        g_ptr_array_remove_index(packages, 0);
    for (guint i = 0; ids != NULL && i < packages->len; i++) {
        examine_source(audit, packages->pdata[i], installed);
        if (!examine_resolved(audit, packages->pdata[i], ids, error))
            return false;
    }
    return ids != NULL;
}

/* Replaces the workspace's manifest with one that asks for `spec` alone. */
static bool
ask_for(Audit *audit, const char *spec, const GPtrArray *plugins, GError **error)
{
    manifest_free(audit->manifest);
    audit->manifest = manifest_parse(NULL, spec, NULL);
    g_autoptr(GPtrArray) dependencies =
        resolver_identify(audit->resolver, audit->manifest, spec, plugins, NULL, error);

    return dependencies != NULL && manifest_put(audit->manifest, dependencies, error);
}

Audit *
audit_run(const Workspace *workspace, const char *spec, const GPtrArray *plugins, GError **error)
{
    g_autoptr(Audit) audit = g_new0(Audit, 1);

    audit->workspace = workspace;
    audit->remarks = g_array_new(FALSE, FALSE, sizeof(Remark));
    audit->strings = g_string_chunk_new(4096);
    if ((audit->manifest = manifest_load(workspace, error)) == NULL ||
        (audit->policy = policy_load(workspace, audit->manifest, error)) == NULL ||
        (audit->lock = spec == NULL ? lock_load(workspace, error) : lock_new()) == NULL)
        return NULL;
    audit->resolver = resolver_new(workspace, audit->lock);
    if (spec != NULL && !ask_for(audit, spec, plugins, error))
        return NULL;
    audit->resolution =
        resolver_resolve(audit->resolver, audit->manifest, &(ResolveOptions){0}, error);
    if (audit->resolution == NULL || !examine_all(audit, spec == NULL, error))
        return NULL;
    return g_steal_pointer(&audit);
}

void
audit_free(Audit *audit)
{
    if (audit == NULL)
        return;
    resolution_free(audit->resolution);
    resolver_free(audit->resolver);
    lock_free(audit->lock);
    policy_free(audit->policy);
    manifest_free(audit->manifest);
    g_string_chunk_free(audit->strings);
    g_array_unref(audit->remarks);
    g_free(audit);
}
