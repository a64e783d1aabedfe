#include "source/npm.h"

#include "base/path.h"
#include "base/text.h"
#include "source/ini.h"
#include "source/url.h"

#include <string.h>

#define DEFAULT_REGISTRY "https://registry.npmjs.org/"

/* npm reads its variables in either letter case. */
static const char *
npm_variable(const char *name)
{
    g_autofree char *upper = g_ascii_strup(name, -1);
    const char *value = g_getenv(name) != NULL ? g_getenv(name) : g_getenv(upper);

    return text_is_empty(value) ? NULL : value;
}

static char *
expand_variables(const char *text)
{
    GString *out = g_string_new(NULL);

    for (const char *open; (open = strstr(text, "${")) != NULL && strchr(open, '}') != NULL;) {
        g_autofree char *name = g_strndup(open + 2, strcspn(open + 2, "?}"));

        g_string_append_len(out, text, open - text);
        g_string_append(out, g_getenv(name) == NULL ? "" : g_getenv(name));
        text = strchr(open, '}') + 1;
    }
    return g_string_free(g_string_append(out, text), FALSE);
}

static bool
read_npmrc(Node *settings, const char *path, bool trusted, GError **error)
{
    g_autoptr(Node) sections = ini_load(path, error);
    const Node *top = node_get(sections, "");

    for (guint i = 0; i < node_length(top); i++) {
        const Node *entry = node_at(top, i);
        g_autofree char *key = expand_variables(entry->key);
        g_autofree char *value = expand_variables(entry->text);
        bool is_plain = g_str_equal(key, entry->key) && g_str_equal(value, entry->text);

        if (*value != '\0' && (trusted || (is_plain && !g_str_equal(key, "cafile"))))
            node_set_string(settings, key, value);
    }
    return sections != NULL;
}

static Node *
load_settings(const Workspace *workspace, GError **error)
{
    const char *user_setting = npm_variable("npm_config_userconfig");
    g_autofree char *user = workspace_path(workspace, user_setting ? user_setting : "~/.npmrc");
    g_autofree char *project = path_join(workspace->root, ".npmrc");
    g_autoptr(Node) settings = node_new_map();

    if (!read_npmrc(settings, user, true, error) ||
        (workspace->scope == SCOPE_PROJECT && !read_npmrc(settings, project, false, error)))
        return NULL;
    node_set_string(settings, "registry", npm_variable("npm_config_registry"));
    return g_steal_pointer(&settings);
}

static const char *
setting_for(const Node *settings, const char *place, const char *name)
{
    g_autofree char *with_slash = g_strconcat(place, "/:", name, NULL);
    g_autofree char *without = g_strconcat(place, ":", name, NULL);
    const char *value = node_get_text(settings, with_slash);

    return value != NULL ? value : node_get_text(settings, without);
}

static char *
authorization_at(const Node *settings, const char *place)
{
    const char *token = setting_for(settings, place, "_authtoken");
    const char *basic = setting_for(settings, place, "_auth");
    const char *user = setting_for(settings, place, "username");
    const char *encoded = setting_for(settings, place, "_password");

    if (token != NULL)
        return g_strconcat("Authorization: Bearer ", token, NULL);
    if (basic != NULL)
        return g_strconcat("Authorization: Basic ", basic, NULL);
    if (user == NULL || encoded == NULL)
        return NULL;
    gsize size = 0;
    g_autofree guchar *password = g_base64_decode(encoded, &size);
    g_autofree char *pair = g_strdup_printf("%s:%.*s", user, (int)size, (const char *)password);
    g_autofree char *joined = g_base64_encode((const guchar *)pair, strlen(pair));
    return g_strconcat("Authorization: Basic ", joined, NULL);
}

/* Credentials are filed under "//host/path", and the longest path that fits wins. */
static char *
find_authorization(const Node *settings, const char *url)
{
    g_autofree char *public_url = url_without_secrets(url);
    char *place = strstr(public_url, "//");
    char *authorization = NULL;

    for (char *slash; authorization == NULL && (slash = strrchr(place + 2, '/')) != NULL;) {
        *slash = '\0';
        authorization = authorization_at(settings, place);
    }
    return authorization;
}

NpmRegistry *
npm_registry_find(const Workspace *workspace, const char *name, GError **error)
{
    g_autoptr(Node) settings = load_settings(workspace, error);
    g_autofree char *scope_key = g_strdup_printf("%.*s:registry", (int)strcspn(name, "/"), name);
    const char *url = *name == '@' ? node_get_text(settings, scope_key) : NULL;

    if (settings == NULL)
        return NULL;
    if (url == NULL)
        url = node_get_text(settings, "registry");
    if (url == NULL)
        url = DEFAULT_REGISTRY;
    if (!url_is_http(url)) {
        fail(error, E_INVALID, "the npm registry for %s is not an http or https URL\nCheck .npmrc.",
             name);
        return NULL;
    }
    NpmRegistry *registry = g_new(NpmRegistry, 1);
    g_autofree char *escaped = g_uri_escape_string(name, "@", FALSE);
    const char *ca_file = node_get_text(settings, "cafile");
    registry->url = g_strconcat(url, g_str_has_suffix(url, "/") ? "" : "/", NULL);
    registry->package_url = g_strconcat(registry->url, escaped, NULL);
    registry->authorization = find_authorization(settings, registry->url);
    registry->ca_file = ca_file == NULL ? NULL : workspace_path(workspace, ca_file);
    return registry;
}

void
npm_registry_free(NpmRegistry *registry)
{
    if (registry == NULL)
        return;
    g_free(registry->url);
    g_free(registry->package_url);
    g_free(registry->authorization);
    g_free(registry->ca_file);
    g_free(registry);
}
