#include "source/url.h"

#include <string.h>

bool
url_is_http(const char *text)
{
    return g_ascii_strncasecmp(text, "http://", 7) == 0 ||
           g_ascii_strncasecmp(text, "https://", 8) == 0;
}

static bool
is_secret_field(const char *field)
{
    static const char *const words[] = {"token", "key", "secret", "password", "sig", "credential"};
    g_autofree char *name = g_ascii_strdown(field, (gssize)strcspn(field, "="));

    for (gsize i = 0; i < G_N_ELEMENTS(words); i++) {
        if (strstr(name, words[i]) != NULL)
            return true;
    }
    return false;
}

static void
append_public_query(GString *out, const char *query)
{
    g_auto(GStrv) fields = g_strsplit(query, "&", -1);
    char separator = '?';

    for (char **field = fields; *field != NULL; field++) {
        if (!is_secret_field(*field)) {
            g_string_append_printf(out, "%c%s", separator, *field);
            separator = '&';
        }
    }
}

char *
url_without_secrets(const char *url)
{
    const char *authority = strstr(url, "://");

    if (authority == NULL)
        return g_strdup(url);
    authority += strlen("://");
    GString *out = g_string_new_len(url, authority - url);
    const char *at = g_strrstr_len(authority, (gssize)strcspn(authority, "/"), "@");
    const char *host = at == NULL ? authority : at + 1;
    size_t size = strcspn(host, "?");

    if (at != NULL && !url_is_http(url))
        g_string_append_c(g_string_append_len(out, authority, (gssize)strcspn(authority, ":@")),
                          '@');
    g_string_append_len(out, host, (gssize)size);
    if (host[size] == '?')
        append_public_query(out, host + size + 1);
    return g_string_free(out, FALSE);
}

static char *
origin_of(const char *url)
{
    g_autofree char *scheme = NULL;
    g_autofree char *host = NULL;
    int port;

    if (!g_uri_split_network(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, &scheme,
                             &host, &port, NULL))
        return NULL;
    return g_strdup_printf("%s://%s:%d", scheme, host, port);
}

bool
url_same_origin(const char *a, const char *b)
{
    g_autofree char *left = origin_of(a);
    g_autofree char *right = origin_of(b);

    return left != NULL && right != NULL && g_ascii_strcasecmp(left, right) == 0;
}

char *
url_escape(const char *text)
{
    return g_uri_escape_string(text, NULL, FALSE);
}
