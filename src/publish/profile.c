#include "publish/profile.h"

#include "base/text.h"
#include "publish/write.h"
#include "source/ini.h"
#include "source/source.h"
#include "source/url.h"

#include <string.h>

#define USUAL_INTERVAL_SECONDS 5
#define USUAL_LIFETIME_SECONDS 600
#define LONGEST_WAIT_SECONDS 3600

static Node *
load_profiles(const Workspace *workspace, GError **error)
{
    g_autofree char *path = workspace_path(workspace, CREDENTIALS_PATH);

    return ini_load(path, error);
}

static bool
save_profiles(const Workspace *workspace, const Node *profiles, GError **error)
{
    g_autofree char *path = workspace_path(workspace, CREDENTIALS_PATH);
    g_autoptr(GBytes) text = ini_serialize(profiles);

    return workspace->dry_run || write_file(path, text, 0600, error);
}

Node *
profiles_list(const Workspace *workspace, GError **error)
{
    g_autoptr(Node) profiles = load_profiles(workspace, error);
    Node *list = profiles == NULL ? NULL : node_new_list();

    for (guint i = 0; i < node_length(profiles); i++) {
        const Node *section = node_at(profiles, i);
        g_autofree char *registry = url_without_secrets(profile_registry(section));
        Node *entry = node_append(list, node_new_map());

        node_set_string(entry, "name", section->key);
        node_set_string(entry, "registry", registry);
        node_set(entry, "hasKey", node_new_bool(node_get(section, "api_key") != NULL));
    }
    return list;
}

/* Whether it reads back from an INI file as itself. */
static bool
is_one_word(const char *text)
{
    const char *c = text;

    while (g_ascii_isgraph(*c))
        c++;
    return c > text && *c == '\0' && strchr("\"'", *text) == NULL;
}

bool
profile_save(const Workspace *workspace, const Account *account, GError **error)
{
    if (!source_is_package_name(account->profile))
        return fail(error, E_INVALID, "a profile's name has letters, digits, '.', '_' and '-'");
    if (!url_is_http(account->url) || !is_one_word(account->url))
        return fail(error, E_INVALID, "a registry's address is an http or https URL");
    if (account->api_key != NULL && !is_one_word(account->api_key))
        return fail(error, E_INVALID, "an API key is one word, with no spaces or quotes");

    g_autoptr(Node) profiles = load_profiles(workspace, error);
    if (profiles == NULL)
        return false;
    Node *section = node_ensure(profiles, account->profile, NODE_MAP);
    if (!url_same_origin(account->url, profile_registry(section)))
        node_unset(section, "api_key");
    node_set_string(section, "registry", account->url);
    node_set_string(section, "api_key", account->api_key);
    return save_profiles(workspace, profiles, error);
}

bool
profile_forget_key(const Workspace *workspace, bool *had_key, GError **error)
{
    g_autoptr(Node) profiles = load_profiles(workspace, error);
    Node *section = node_get(profiles, account_profile_name(workspace));

    *had_key = section != NULL && node_unset(section, "api_key");
    return profiles != NULL && (!*had_key || save_profiles(workspace, profiles, error));
}

bool
profile_delete(const Workspace *workspace, const char *name, GError **error)
{
    g_autoptr(Node) profiles = load_profiles(workspace, error);

    if (profiles == NULL)
        return false;
    if (!node_unset(profiles, name))
        return fail(error, E_NOT_FOUND, "there is no profile %s\noutfit config --list names them.",
                    name);
    return save_profiles(workspace, profiles, error);
}

char *
account_user(const Workspace *workspace, const Account *account, GError **error)
{
    g_auto(HttpResponse) response = {0};

    if (!account_send(workspace, account, (HttpRequest){.url = "/api-keys/me"}, &response, error))
        return NULL;
    const char *user = node_get_text(node_get(response.json, "user"), "username");
    if (user == NULL)
        fail(error, E_NETWORK, "the registry did not say whose API key this is");
    return g_strdup(user);
}

static bool
post(const Workspace *workspace, const Account *account, const char *path, const Node *document,
     HttpResponse *response, GError **error)
{
    g_autoptr(GBytes) body = http_json_body(document);
    HttpRequest request = {.method = "POST", .url = path, .content_type = HTTP_JSON, .body = body};

    return account_send(workspace, account, request, response, error);
}

static bool
await_key(const Workspace *workspace, Account *account, const Node *grant, GError **error)
{
    gint64 interval = CLAMP(node_get_int(grant, "interval", USUAL_INTERVAL_SECONDS), 1, 60);
    gint64 left =
        MIN(node_get_int(grant, "expires_in", USUAL_LIFETIME_SECONDS), LONGEST_WAIT_SECONDS);
    g_autoptr(Node) question = node_new_map();

    node_set_string(question, "deviceCode", node_get_text(grant, "device_code"));
    for (; left > 0; left -= interval) {
        g_auto(HttpResponse) response = {0};
        g_autoptr(GError) problem = NULL;

        if (post(workspace, account, "/auth/device/token", question, &response, &problem)) {
            account->api_key = g_strdup(node_get_text(response.json, "apiKey"));
            return account->api_key != NULL ||
                   fail(error, E_NETWORK, "the registry sent no API key");
        }
        const char *reason = node_get_text(response.json, "error");
        if (g_strcmp0(reason, "access_denied") == 0)
            return fail(error, E_CANCELLED, "the login was denied in the browser");
        if (g_strcmp0(reason, "expired_token") == 0)
            break;
        if (g_strcmp0(reason, "slow_down") == 0) {
            interval += USUAL_INTERVAL_SECONDS;
        } else if (g_strcmp0(reason, "authorization_pending") != 0) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return false;
        }
        g_usleep((gulong)interval * G_USEC_PER_SEC);
    }
    return fail(error, E_NETWORK,
                "the code expired before it was confirmed\nRun outfit login again.");
}

bool
account_log_in(const Workspace *workspace, Account *account, GError **error)
{
    g_autoptr(Node) client = node_new_map();
    g_auto(HttpResponse) response = {0};

    g_clear_pointer(&account->api_key, g_free);
    node_set_string(client, "clientId", "opkg-cli");
    node_set_string(client, "scope", "openid");
    node_set_string(client, "deviceName", "outfit");
    if (!post(workspace, account, "/auth/device/authorize", client, &response, error))
        return false;

    const char *page = node_get_text(response.json, "verification_uri_complete");
    const char *code = node_get_text(response.json, "user_code");
    if (page == NULL)
        page = node_get_text(response.json, "verification_uri");
    if (page == NULL || code == NULL)
        return fail(error, E_NETWORK, "the registry did not answer with a code to confirm");
    workspace_say(workspace, "Open %s and confirm the code %s", page, code);
    return await_key(workspace, account, response.json, error);
}
