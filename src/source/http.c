#include "source/http.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/process.h"
#include "doc/document.h"
#include "source/cache.h"
#include "source/url.h"

#include <stdio.h>
#include <string.h>

#define DEFAULT_TIMEOUT_MS 30000
#define TRANSFER_SECONDS 3600
#define MAX_ATTEMPTS 3
#define MAX_REDIRECTS 10
#define FIRST_PAUSE_US (200 * G_TIME_SPAN_MILLISECOND)
#define TRAILER "\noutfit-answer "

/* One run of curl. */
typedef struct {
    const char *shown;
    FILE *file;
    GString *text; /* The answer, or its start if it goes to `file`. */
    guint64 size;
    guint status;
    char *redirect;
    bool worth_retrying;
} Exchange;

static void
exchange_clear(Exchange *exchange)
{
    if (exchange->text != NULL)
        g_string_free(exchange->text, TRUE);
    g_free(exchange->redirect);
    *exchange = (Exchange){0};
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Exchange, exchange_clear)

void
http_response_clear(HttpResponse *response)
{
    node_free(response->json);
    *response = (HttpResponse){0};
}

GBytes *
http_json_body(const Node *document)
{
    GString *text = g_string_new(NULL);

    json_write_compact(document, text);
    return g_string_free_to_bytes(text);
}

bool
http_was_refused(const HttpResponse *response)
{
    return response->status == 401 || response->status == 403;
}

void
curl_config_add(GString *config, const char *name, const char *prefix, const char *value)
{
    if (value == NULL)
        return;
    g_string_append_printf(config, "%s = \"%s", name, prefix);
    for (const char *c = value; *c != '\0'; c++) {
        if (*c == '"' || *c == '\\')
            g_string_append_c(config, '\\');
        if (!g_ascii_iscntrl(*c))
            g_string_append_c(config, *c);
    }
    g_string_append(config, "\"\n");
}

static guint64
timeout_seconds(void)
{
    const char *setting = g_getenv("OPENPACKAGEAPI_TIMEOUT");
    guint64 ms = DEFAULT_TIMEOUT_MS;

    if (setting != NULL)
        g_ascii_string_to_unsigned(setting, 10, 1, (guint64)TRANSFER_SECONDS * 1000, &ms, NULL);
    return (ms + 999) / 1000;
}

static GBytes *
curl_config(const HttpRequest *request, const char *url, const char *body_file)
{
    GString *config = g_string_new("silent\nshow-error\ngloboff\nproto = \"=http,https\"\n"
                                   "user-agent = \"outfit/" OUTFIT_VERSION "\"\n");
    guint64 seconds = timeout_seconds();
    bool is_transfer = request->save_as != NULL || body_file != NULL;

    g_string_append_printf(config,
                           "connect-timeout = %" G_GUINT64_FORMAT "\nspeed-limit = 1\n"
                           "speed-time = %" G_GUINT64_FORMAT "\nmax-time = %" G_GUINT64_FORMAT "\n"
                           "max-filesize = %" G_GUINT64_FORMAT "\n",
                           seconds, seconds, is_transfer ? TRANSFER_SECONDS : seconds,
                           LIMIT_PACKAGE_BYTES);
    g_string_append(config,
                    "write-out = \"%{stderr}\\noutfit-answer %{http_code} %{redirect_url}\"\n");
    if (request->save_as == NULL)
        g_string_append(config, "compressed\n");
    curl_config_add(config, "url", "", url);
    curl_config_add(config, "request", "", request->method);
    curl_config_add(config, "cacert", "", request->ca_file);
    curl_config_add(config, "header", "Accept: ", request->accept);
    curl_config_add(config, "header", "Content-Type: ", request->content_type);
    curl_config_add(config, "data-binary", "@", body_file);
    if (request->secret.header != NULL && url_same_origin(url, request->secret.url))
        curl_config_add(config, "header", "", request->secret.header);
    return g_string_free_to_bytes(config);
}

static bool
take_answer(const char *data, gsize size, void *context, GError **error)
{
    Exchange *exchange = context;
    guint64 limit = exchange->file != NULL ? LIMIT_PACKAGE_BYTES : LIMIT_CONFIG_BYTES;

    exchange->size += size;
    if (exchange->size > limit)
        return fail_limit(error, exchange->shown, "download size", limit);
    if (exchange->file == NULL || exchange->text->len == 0)
        g_string_append_len(exchange->text, data, (gssize)size);
    return exchange->file == NULL || fwrite(data, 1, size, exchange->file) == size ||
           fail_errno(error, "save", exchange->shown);
}

static bool
read_outcome(Exchange *exchange, ProcessResult *result, GError **error)
{
    enum {
        PARTIAL = 18,
        TIMED_OUT = 28,
        EMPTY = 52,
        SEND = 55,
        RECEIVE = 56,
        TOO_LARGE = 63
    };
    char *trailer = g_strrstr(result->err->str, TRAILER);
    int code = result->status;

    if (trailer != NULL) {
        char *redirect = NULL;

        exchange->status = (guint)g_ascii_strtoull(trailer + strlen(TRAILER), &redirect, 10);
        exchange->redirect = g_strdup(g_strstrip(redirect));
        *trailer = '\0';
    }
    exchange->worth_retrying = code == PARTIAL || code == TIMED_OUT || code == EMPTY ||
                               code == SEND || code == RECEIVE || exchange->status == 429 ||
                               exchange->status >= 500;
    if (code == 0)
        return true;
    if (code == TOO_LARGE)
        return fail_limit(error, exchange->shown, "download size", LIMIT_PACKAGE_BYTES);
    const char *reason = strstr(result->err->str, ") "); /* "curl: (7) Failed to connect" */
    reason = reason == NULL ? result->err->str : reason + 2;
    return fail(error, E_NETWORK, "cannot reach %s: %.*s", exchange->shown,
                (int)strcspn(reason, "\n"), reason);
}

static bool
run_curl(const HttpRequest *request, GBytes *config, Exchange *exchange, GError **error)
{
    const char *argv[] = {"curl", "--disable", "--config", "-", NULL};
    ProcessSpec spec = {
        .argv = argv, .input = config, .on_output = take_answer, .context = exchange};
    g_auto(ProcessResult) result = {0};

    exchange->text = g_string_new(NULL);
    if (request->save_as != NULL && (exchange->file = fopen(request->save_as, "wbe")) == NULL)
        return fail_errno(error, "write", request->save_as);
    bool ran = process_run(&spec, &result, error);
    if (exchange->file != NULL && fclose(g_steal_pointer(&exchange->file)) != 0 && ran)
        return fail_errno(error, "write", request->save_as);
    return ran && read_outcome(exchange, &result, error);
}

static bool
run_with_retries(const HttpRequest *request, GBytes *config, const char *shown, Exchange *exchange,
                 GError **error)
{
    for (guint attempt = 1;; attempt++) {
        g_autoptr(GError) problem = NULL;

        exchange_clear(exchange);
        exchange->shown = shown;
        bool answered = run_curl(request, config, exchange, &problem);
        if (!exchange->worth_retrying || request->method != NULL || attempt == MAX_ATTEMPTS) {
            if (!answered)
                g_propagate_error(error, g_steal_pointer(&problem));
            return answered;
        }
        g_usleep((gulong)FIRST_PAUSE_US * attempt);
    }
}

static bool
finish(const HttpRequest *request, const Exchange *exchange, HttpResponse *response, GError **error)
{
    bool succeeded = exchange->status / 100 == 2;
    Slice text = {exchange->text->str, exchange->text->len};

    response->status = exchange->status;
    if (!succeeded || request->save_as == NULL)
        response->json = document_parse(FORMAT_JSON, text, exchange->shown, NULL);
    if (succeeded)
        return true;

    const char *words = node_get_text(response->json, "message");
    if (words == NULL)
        words = node_get_text(response->json, "error");
    g_autoptr(GString) reason = g_string_new(words);
    /* Some servers quote the key that they reject. */
    if (request->secret.header != NULL)
        g_string_replace(reason, strrchr(request->secret.header, ' ') + 1, "***", 0);
    return fail(error, exchange->status == 404 ? E_NOT_FOUND : E_NETWORK,
                "%s answered with HTTP %u%s%s", exchange->shown, exchange->status,
                reason->len > 0 ? ": " : "", reason->str);
}

static bool
may_follow(const char *from, const char *to, const char *shown, guint count, GError **error)
{
    if (count == MAX_REDIRECTS)
        return fail(error, E_NETWORK, "%s redirects more than %d times", shown, MAX_REDIRECTS);
    if (g_strcmp0(g_uri_peek_scheme(from), "https") == 0 &&
        g_strcmp0(g_uri_peek_scheme(to), "https") != 0)
        return fail(error, E_UNSAFE, "%s redirects from https to a connection that is not secure",
                    shown);
    return true;
}

/* Redirects are followed here, as curl would send a header such as X-API-Key on to any host. */
static bool
follow(const HttpRequest *request, const char *body_file, HttpResponse *response, GError **error)
{
    g_autofree char *url = g_strdup(request->url);

    for (guint redirects = 0;; redirects++) {
        g_autofree char *shown = url_without_secrets(url);
        g_autoptr(GBytes) config = curl_config(request, url, body_file);
        g_auto(Exchange) exchange = {0};

        if (!url_is_http(url))
            return fail(error, E_UNSAFE, "%s is not an http or https URL", shown);
        if (!run_with_retries(request, config, shown, &exchange, error))
            return false;
        if (request->method != NULL || text_is_empty(exchange.redirect))
            return finish(request, &exchange, response, error);
        if (!may_follow(url, exchange.redirect, shown, redirects, error))
            return false;
        g_free(url);
        url = g_steal_pointer(&exchange.redirect);
    }
}

bool
http_send(const Workspace *workspace, const HttpRequest *request, HttpResponse *response,
          GError **error)
{
    g_autofree char *shown = url_without_secrets(request->url);

    if (workspace->offline)
        return fail(error, E_OFFLINE, "cannot reach %s with --offline", shown);
    if (request->body == NULL)
        return follow(request, NULL, response, error);

    g_autoptr(Scratch) scratch = cache_scratch_new(workspace, error);
    Slice body = slice_of_bytes(request->body);
    if (scratch == NULL || !scratch_write(scratch, "body", body, error))
        return false;
    g_autofree char *body_file = path_join(scratch, "body");
    return follow(request, body_file, response, error);
}
