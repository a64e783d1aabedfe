#include "installer/otlp.h"

#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "source/http.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT_MS 10000

/* Enough for a collector nearby, so that a job which ends with outfit loses no trace. */
#define PATIENCE_MS 100

const char *
otlp_variable(const char *name)
{
    const char *value = g_getenv(name);

    return text_is_empty(value) ? NULL : value;
}

static bool
is_set_to(const char *value, const char *word)
{
    return value != NULL && g_ascii_strcasecmp(value, word) == 0;
}

/* The variable for traces wins over the one for all signals. */
static const char *
setting(const char *name)
{
    g_autofree char *specific = g_strconcat("OTEL_EXPORTER_OTLP_TRACES_", name, NULL);
    g_autofree char *general = g_strconcat("OTEL_EXPORTER_OTLP_", name, NULL);
    const char *value = otlp_variable(specific);

    return value != NULL ? value : otlp_variable(general);
}

Node *
otlp_parse_pairs(const char *text)
{
    g_auto(GStrv) pairs = g_strsplit(text == NULL ? "" : text, ",", -1);
    Node *map = node_new_map();

    for (char **pair = pairs; *pair != NULL; pair++) {
        g_auto(GStrv) parts = g_strsplit(*pair, "=", 2);

        if (g_strv_length(parts) != 2 || *g_strstrip(parts[0]) == '\0')
            continue;
        g_autofree char *value = g_uri_unescape_string(g_strstrip(parts[1]), NULL);
        node_set_string(map, parts[0], value != NULL ? value : parts[1]);
    }
    return map;
}

char *
otlp_endpoint(void)
{
    const char *exact = otlp_variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT");
    const char *base = otlp_variable("OTEL_EXPORTER_OTLP_ENDPOINT");

    if (is_set_to(g_getenv("OTEL_SDK_DISABLED"), "true") ||
        is_set_to(g_getenv("OTEL_TRACES_EXPORTER"), "none"))
        return NULL;
    return exact != NULL || base == NULL ? g_strdup(exact) : path_join(base, "v1/traces");
}

static GString *
describe_request(const char *endpoint, const char *json)
{
    GString *config = g_string_new("silent\ngloboff\nproto = \"=http,https\"\n");
    g_autoptr(Node) headers = otlp_parse_pairs(setting("HEADERS"));
    const char *timeout = setting("TIMEOUT");
    guint64 timeout_ms = DEFAULT_TIMEOUT_MS;

    if (timeout != NULL)
        g_ascii_string_to_unsigned(timeout, 10, 1, G_MAXUINT, &timeout_ms, NULL);
    g_string_append_printf(config, "max-time = %u.%03u\n", (guint)timeout_ms / 1000,
                           (guint)timeout_ms % 1000);
    curl_config_add(config, "url", "", endpoint);
    curl_config_add(config, "cacert", "", setting("CERTIFICATE"));
    curl_config_add(config, "cert", "", setting("CLIENT_CERTIFICATE"));
    curl_config_add(config, "key", "", setting("CLIENT_KEY"));
    node_set_string(headers, "Content-Type", "application/json");
    for (guint i = 0; i < node_length(headers); i++) {
        const Node *pair = node_at(headers, i);
        g_autofree char *header = g_strconcat(pair->key, ": ", pair->text, NULL);

        curl_config_add(config, "header", "", header);
    }
    curl_config_add(config, "output", "", "/dev/null");
    curl_config_add(config, "data-raw", "", json);
    return config;
}

/* Not through process_run, which ends a program that it stops waiting for. */
static bool
start_curl(FILE *config, GError **error)
{
    g_autofree char *curl = process_find("curl");
    const char *argv[] = {curl, "--disable", "--config", "-", NULL};
    struct pollfd output = {.events = POLLIN};

    if (curl == NULL)
        return fail(error, E_NOT_FOUND, "curl is needed, but is not on PATH");
    if (!g_spawn_async_with_pipes_and_fds("/", argv, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                                          fileno(config), -1, -1, NULL, NULL, 0, NULL, NULL,
                                          &output.fd, NULL, error))
        return false;
    poll(&output, 1, PATIENCE_MS);
    close(output.fd);
    return true;
}

bool
otlp_send(const char *endpoint, const char *json, GError **error)
{
    if (is_set_to(setting("PROTOCOL"), "grpc"))
        return fail(error, E_INVALID,
                    "outfit sends OTLP over HTTP, but OTEL_EXPORTER_OTLP_PROTOCOL says grpc");

    /* The headers may hold a token, so they go by a file with no name and not as arguments. */
    g_autoptr(GString) request = describe_request(endpoint, json);
    FILE *config = tmpfile();
    if (config == NULL)
        return fail_errno(error, "create", "a temporary file");
    bool written = fputs(request->str, config) >= 0 && fflush(config) == 0 &&
                   lseek(fileno(config), 0, SEEK_SET) == 0;
    bool sent =
        written ? start_curl(config, error) : fail_errno(error, "write", "a temporary file");
    fclose(config);
    return sent;
}
