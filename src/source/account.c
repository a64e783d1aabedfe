#include "source/registry.h"

#include "base/text.h"
#include "source/ini.h"
#include "source/url.h"

#include <string.h>

#define DEFAULT_REGISTRY "https://backend.openpackage.dev/v1"

static const char *
first_given(const char *first, const char *second)
{
    return text_is_empty(first) ? second : first;
}

const char *
account_profile_name(const Workspace *workspace)
{
    return first_given(workspace->registry.profile,
                       first_given(g_getenv("OPENPACKAGEPROFILE"), "default"));
}

const char *
profile_registry(const Node *section)
{
    return first_given(node_get_text(section, "registry"), DEFAULT_REGISTRY);
}

Account *
account_load(const Workspace *workspace, GError **error)
{
    g_autofree char *path = workspace_path(workspace, CREDENTIALS_PATH);
    g_autoptr(Node) profiles = ini_load(path, error);
    const char *name = account_profile_name(workspace);
    const Node *section = node_get(profiles, name);
    const char *url = first_given(g_getenv("OUTFIT_REGISTRY"), profile_registry(section));

    if (profiles == NULL)
        return NULL;
    if (!url_is_http(url)) {
        fail(error, E_INVALID, "the registry %s is not an http or https URL", url);
        return NULL;
    }
    const char *stored = url_same_origin(url, profile_registry(section))
                             ? first_given(node_get_text(section, "api_key"), NULL)
                             : NULL;
    Account *account = g_new(Account, 1);
    account->profile = g_strdup(name);
    account->url = g_strndup(url, strlen(url) - (g_str_has_suffix(url, "/") ? 1 : 0));
    account->api_key = g_strdup(
        first_given(workspace->registry.api_key, first_given(g_getenv("OUTFIT_API_KEY"), stored)));
    return account;
}

void
account_free(Account *account)
{
    if (account == NULL)
        return;
    g_free(account->profile);
    g_free(account->url);
    g_free(account->api_key);
    g_free(account);
}

char *
account_header(const Account *account)
{
    return account->api_key == NULL ? NULL : g_strconcat("X-API-Key: ", account->api_key, NULL);
}

bool
account_send(const Workspace *workspace, const Account *account, HttpRequest request,
             HttpResponse *response, GError **error)
{
    g_autofree char *url = g_strconcat(account->url, request.url, NULL);
    g_autofree char *header = account_header(account);

    request.url = url;
    request.accept = HTTP_JSON;
    request.secret = (HttpSecret){account->url, header};
    if (http_send(workspace, &request, response, error))
        return true;
    return http_was_refused(response) &&
           error_advise(error, "%s Run outfit login.",
                        header == NULL ? "The registry asks for an API key."
                                       : "The registry does not accept the API key for this.");
}
