#include "audit/policy.h"

#include "base/glob.h"
#include "base/limits.h"
#include "base/path.h"
#include "doc/document.h"
#include "package/address.h"
#include "package/fields.h"
#include "source/npm.h"
#include "source/registry.h"
#include "source/url.h"

#include <string.h>

/* The policy of one file. */
typedef struct {
    const char *file;
    GPtrArray *sources; /* "HOST[/OWNER...]". NULL admits any. */
    GrantKinds forbidden;
} Rules;

struct Policy {
    const Workspace *workspace;
    Rules rules[2];
};

static const char *const KEYS[] = {"sources", "hooks", "mcp-commands", NULL};

/* "host/path" in lower case, without user, port or ".git". NULL for an address that git, curl or a
 * server might read otherwise than we do. */
static char *
plain_address(const char *location)
{
    const char *scheme_end = strstr(location, "://");
    bool has_scheme = scheme_end != NULL && scheme_end == strpbrk(location, ":/");
    const char *start = has_scheme ? scheme_end + strlen("://") : location;
    size_t size = strcspn(start, has_scheme ? "/" : ":/");
    g_autofree char *authority = g_strndup(start, size);
    char *at = strrchr(authority, '@');
    char *host = at == NULL ? authority : at + 1;

    if (at != NULL && strcspn(authority, url_is_http(location) ? "?#\\[" : "?#\\[%") < size)
        return NULL;
    char *port = strchr(*host == '[' ? host + strcspn(host, "]") : host, ':');
    if (strpbrk(host, "?#\\%") != NULL)
        return NULL;
    if (port != NULL)
        *port = '\0';

    const char *rest = start + size + strspn(start + size, ":/");
    g_autofree char *path = g_uri_unescape_segment(rest, rest + strcspn(rest, "?#"), NULL);
    if (path == NULL || strstr(rest, "..") != NULL || strstr(path, "..") != NULL ||
        strchr(path, '\\') != NULL)
        return NULL;
    g_autofree char *joined = path_join(host, path);
    char *address = g_ascii_strdown(joined, -1);
    if (g_str_has_suffix(address, "/"))
        address[strlen(address) - 1] = '\0';
    if (g_str_has_suffix(address, ".git"))
        address[strlen(address) - strlen(".git")] = '\0';
    return address;
}

static void
read_sources(Fields *fields, Rules *rules)
{
    g_autoptr(GPtrArray) written = strings_new();

    if (fields_node(fields, "sources") == NULL)
        return;
    fields_strings(fields, "sources", written);
    rules->sources = strings_new();
    for (guint i = 0; i < written->len; i++) {
        const char *entry = written->pdata[i];
        g_autofree char *url =
            g_str_has_prefix(entry, "gh@")
                ? g_strconcat("https://github.com/", entry + strlen("gh@"), NULL)
                : g_strconcat(strstr(entry, "://") == NULL ? "https://" : "", entry, NULL);
        char *address = plain_address(url);

        if (address == NULL)
            fields_refuse(fields, "sources", "\"%s\" is not HOST or HOST/OWNER", entry);
        else
            g_ptr_array_add(rules->sources, address);
    }
}

static bool
forbids(Fields *fields, const char *key)
{
    return fields_node(fields, key) != NULL && !fields_bool(fields, key);
}

static bool
read_rules(const Node *document, const char *file, Rules *rules, GError **error)
{
    Fields top = {document, file, NULL};
    Fields fields = {fields_node(&top, "policy"), file, NULL};

    rules->file = file;
    fields_check_keys(&top, (const char *const[]){"policy", NULL}, false);
    if (!fields_finish(&top, error))
        return false;
    if (fields.map != NULL && !node_is(fields.map, NODE_MAP))
        return fail_at(error, E_INVALID, file, fields.map->line,
                       "`policy` holds the keys `sources`, `hooks` and `mcp-commands`");
    fields_check_keys(&fields, KEYS, true);
    read_sources(&fields, rules);
    rules->forbidden = (forbids(&fields, "hooks") ? GRANT_HOOK : 0) |
                       (forbids(&fields, "mcp-commands") ? GRANT_SERVER : 0);
    return fields_finish(&fields, error);
}

static bool
read_users_rules(const Workspace *workspace, Rules *rules, GError **error)
{
    g_autofree char *path = workspace_path(workspace, USER_CONFIG_PATH);
    g_autoptr(GBytes) text = NULL;

    if (!fs_read_optional(path, LIMIT_CONFIG_BYTES, &text, error))
        return false;
    g_autoptr(Node) config =
        document_parse(FORMAT_JSON, slice_of_bytes(text), USER_CONFIG_PATH, error);
    return config != NULL && read_rules(config, USER_CONFIG_PATH, rules, error);
}

Policy *
policy_load(const Workspace *workspace, const Manifest *manifest, GError **error)
{
    g_autoptr(Policy) policy = g_new0(Policy, 1);

    policy->workspace = workspace;
    if (!read_users_rules(workspace, &policy->rules[0], error) ||
        !read_rules(manifest->document, MANIFEST_PATH, &policy->rules[1], error))
        return NULL;
    return g_steal_pointer(&policy);
}

void
policy_free(Policy *policy)
{
    for (size_t i = 0; policy != NULL && i < G_N_ELEMENTS(policy->rules); i++)
        g_clear_pointer(&policy->rules[i].sources, g_ptr_array_unref);
    g_free(policy);
}

/* A name is judged by the registry that it would come from, which a project's .npmrc can change. */
static char *
download_url(const Workspace *workspace, const Source *source, GError **error)
{
    if (source->kind == SOURCE_NPM) {
        g_autoptr(NpmRegistry) registry = npm_registry_find(workspace, source->location, error);

        return registry == NULL ? NULL : g_strdup(registry->package_url);
    }
    if (source->kind == SOURCE_REGISTRY) {
        g_autoptr(Account) account = account_load(workspace, error);

        return account == NULL ? NULL : path_join(account->url, source->location);
    }
    return g_strdup(source->location);
}

static bool
lists(const Rules *rules, const char *address)
{
    for (guint i = 0; address != NULL && i < rules->sources->len; i++) {
        g_autofree char *below = path_join(rules->sources->pdata[i], "**");

        if (glob_match(rules->sources->pdata[i], address) || glob_match(below, address))
            return true;
    }
    return false;
}

static bool
admits_source(const Policy *policy, const Source *source, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(policy->rules); i++) {
        const Rules *rules = &policy->rules[i];

        if (rules->sources == NULL || address_is_on_this_machine(source))
            continue;
        g_autofree char *url = download_url(policy->workspace, source, error);
        if (url == NULL)
            return false;
        g_autofree char *address = plain_address(url);
        if (lists(rules, address))
            continue;
        g_autofree char *shown = address != NULL ? g_strdup(address) : url_without_secrets(url);
        g_autofree char *allowed = strings_join(rules->sources, ", ");
        return fail(error, E_POLICY, "the policy in %s does not allow the source %s\nIt allows %s.",
                    rules->file, shown, *allowed == '\0' ? "no remote source" : allowed);
    }
    return true;
}

bool
policy_admits_package(const Policy *policy, const Resolved *resolved, GError **error)
{
    const char *spec = resolved->entry->origin;
    g_autoptr(Source) origin = spec == NULL ? NULL : source_parse(spec, error);

    return admits_source(policy, resolved->source, error) &&
           (spec == NULL || (origin != NULL && admits_source(policy, origin, error)));
}

bool
policy_admits_grant(const Policy *policy, const Grant *grant, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(policy->rules); i++) {
        GrantKinds broken = policy->rules[i].forbidden & grant->kinds;

        if (broken != 0)
            return fail(error, E_POLICY, "the policy in %s forbids %s, and %s would run, %s: %s",
                        policy->rules[i].file, broken & GRANT_HOOK ? "hooks" : "local MCP commands",
                        grant->item, grant->when, grant->command);
    }
    return true;
}

GrantKinds
policy_forbidden_grants(const Policy *policy)
{
    return policy->rules[0].forbidden | policy->rules[1].forbidden;
}

typedef struct {
    const Workspace *workspace;
    GMutex mutex;
    Policy *policy;
} Gatekeeper;

static bool
admit_download(void *data, const Source *source, GError **error)
{
    Gatekeeper *keeper = data;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&keeper->mutex);

    if (keeper->policy == NULL) {
        g_autoptr(Manifest) manifest = manifest_load(keeper->workspace, error);

        keeper->policy = manifest == NULL ? NULL : policy_load(keeper->workspace, manifest, error);
    }
    return keeper->policy != NULL && admits_source(keeper->policy, source, error);
}

static void
gatekeeper_free(gpointer data)
{
    Gatekeeper *keeper = data;

    policy_free(keeper->policy);
    g_mutex_clear(&keeper->mutex);
    g_free(keeper);
}

void
policy_guard_downloads(Workspace *workspace)
{
    Gatekeeper *keeper = g_new0(Gatekeeper, 1);

    keeper->workspace = workspace;
    g_mutex_init(&keeper->mutex);
    workspace->gate = (SourceGate){admit_download, keeper, gatekeeper_free};
}
