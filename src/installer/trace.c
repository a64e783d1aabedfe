#include "installer/trace.h"

#include "doc/document.h"
#include "installer/otlp.h"

#include <stdio.h>
#include <string.h>

#define TRACE_ID_LENGTH 32
#define SPAN_ID_LENGTH 16
#define SPAN_KIND_INTERNAL 1
#define STATUS_CODE_ERROR 2

struct Trace {
    const Workspace *workspace;
    char *file;
    char *endpoint;
    char *id;
    char *parent_span; /* From TRACEPARENT, or NULL. */
    bool sampled;
    GMutex mutex;
    GPtrArray *spans;
};

struct TraceSpan {
    char *installer;
    Node *node; /* As OTLP JSON has it. */
};

static char *
random_id(guint length)
{
    GString *id = g_string_new(NULL);

    while (id->len < length)
        g_string_append_printf(id, "%08x", g_random_int());
    return g_string_free(id, FALSE);
}

static bool
is_hex(const char *text, size_t length)
{
    return strlen(text) == length && text_is_hex(text);
}

static bool
is_id(const char *text, size_t length)
{
    return is_hex(text, length) && strspn(text, "0") < length;
}

/* W3C Trace Context: a header that is not valid starts a new trace. */
static bool
join_parent(Trace *trace, const char *header)
{
    g_auto(GStrv) fields = g_strsplit(header == NULL ? "" : header, "-", -1);
    guint count = g_strv_length(fields);

    if (count < 4 || !is_hex(fields[0], 2) || g_str_equal(fields[0], "ff") ||
        (g_str_equal(fields[0], "00") && count > 4) || !is_id(fields[1], TRACE_ID_LENGTH) ||
        !is_id(fields[2], SPAN_ID_LENGTH) || !is_hex(fields[3], 2))
        return false;
    trace->id = g_strdup(fields[1]);
    trace->parent_span = g_strdup(fields[2]);
    trace->sampled = g_ascii_xdigit_value(fields[3][1]) & 1;
    return true;
}

static void
span_free(gpointer data)
{
    TraceSpan *span = data;

    g_free(span->installer);
    node_free(span->node);
    g_free(span);
}

Trace *
trace_new(const Workspace *workspace, const char *file)
{
    char *endpoint = workspace->offline ? NULL : otlp_endpoint();

    if (file == NULL && endpoint == NULL)
        return NULL;
    Trace *trace = g_new0(Trace, 1);
    trace->workspace = workspace;
    trace->file = file == NULL ? NULL : g_canonicalize_filename(file, workspace->cwd);
    trace->endpoint = endpoint;
    trace->sampled = true;
    g_mutex_init(&trace->mutex);
    trace->spans = g_ptr_array_new_with_free_func(span_free);
    if (!join_parent(trace, g_getenv("TRACEPARENT")))
        trace->id = random_id(TRACE_ID_LENGTH);
    return trace;
}

static Node *
add_attribute(Node *attributes, const char *key)
{
    Node *attribute = node_append(attributes, node_new_map());

    node_set_string(attribute, "key", key);
    return node_set(attribute, "value", node_new_map());
}

static void
add_text_attribute(Node *attributes, const char *key, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    node_set_string(add_attribute(attributes, key), "stringValue", valid);
}

/* OTLP JSON holds a 64-bit number as a string. */
static void
set_to_now(Node *span, const char *key)
{
    g_autofree char *now = g_strdup_printf("%" G_GINT64_FORMAT "000", g_get_real_time());

    node_set_string(span, key, now);
}

TraceSpan *
trace_open(Trace *trace, const char *stage, const char *id, const char *version)
{
    if (trace == NULL)
        return NULL;
    TraceSpan *span = g_new(TraceSpan, 1);
    g_autofree char *span_id = random_id(SPAN_ID_LENGTH);
    g_autofree char *name = g_strconcat("installer.", stage, NULL);
    Node *node = node_new_map();

    *span = (TraceSpan){g_strdup(id), node};
    node_set_string(node, "traceId", trace->id);
    node_set_string(node, "spanId", span_id);
    node_set_string(node, "parentSpanId", trace->parent_span);
    if (trace->parent_span != NULL)
        node_set_string(node, "traceState", g_getenv("TRACESTATE"));
    node_set_string(node, "name", name);
    node_set(node, "kind", node_new_int(SPAN_KIND_INTERNAL));
    Node *attributes = node_set(node, "attributes", node_new_list());
    add_text_attribute(attributes, "plugin.id", id);
    add_text_attribute(attributes, "plugin.version", version);
    node_set(add_attribute(attributes, "dry_run"), "boolValue",
             node_new_bool(trace->workspace->dry_run));
    set_to_now(node, "startTimeUnixNano");

    g_mutex_lock(&trace->mutex);
    g_ptr_array_add(trace->spans, span);
    g_mutex_unlock(&trace->mutex);
    return span;
}

void
trace_close(TraceSpan *span, const GError *failure)
{
    if (span == NULL)
        return;
    set_to_now(span->node, "endTimeUnixNano");
    if (failure == NULL)
        return;
    g_autofree char *message = g_utf8_make_valid(failure->message, -1);
    Node *status = node_set(span->node, "status", node_new_map());
    node_set(status, "code", node_new_int(STATUS_CODE_ERROR));
    node_set_string(status, "message", message);
    add_text_attribute(node_get(span->node, "attributes"), "error.type", error_code(failure));
}

char *
trace_parent(Trace *trace, const char *id)
{
    if (trace == NULL)
        return NULL;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&trace->mutex);
    for (guint i = trace->spans->len; i-- > 0;) {
        const TraceSpan *span = trace->spans->pdata[i];

        if (g_str_equal(span->installer, id))
            return g_strdup_printf("00-%s-%s-%02d", trace->id, node_get_text(span->node, "spanId"),
                                   trace->sampled);
    }
    return NULL;
}

static Node *
describe_resource(void)
{
    g_autoptr(Node) values = otlp_parse_pairs(g_getenv("OTEL_RESOURCE_ATTRIBUTES"));
    Node *resource = node_new_map();
    Node *attributes = node_set(resource, "attributes", node_new_list());

    node_set_string(values, "service.name", otlp_variable("OTEL_SERVICE_NAME"));
    if (node_get(values, "service.name") == NULL) {
        node_set_string(values, "service.name", "outfit");
        node_set_string(values, "service.version", OUTFIT_VERSION);
    }
    for (guint i = 0; i < node_length(values); i++)
        add_text_attribute(attributes, node_at(values, i)->key, node_at(values, i)->text);
    return resource;
}

static GString *
serialize(const Trace *trace)
{
    g_autoptr(Node) request = node_new_map();
    Node *batch = node_append(node_set(request, "resourceSpans", node_new_list()), node_new_map());
    GString *text = g_string_new(NULL);

    node_set(batch, "resource", describe_resource());
    Node *scoped = node_append(node_set(batch, "scopeSpans", node_new_list()), node_new_map());
    Node *scope = node_set(scoped, "scope", node_new_map());
    node_set_string(scope, "name", "outfit");
    node_set_string(scope, "version", OUTFIT_VERSION);
    Node *spans = node_set(scoped, "spans", node_new_list());
    for (guint i = 0; i < trace->spans->len; i++)
        node_append(spans, node_copy(((const TraceSpan *)trace->spans->pdata[i])->node));
    json_write_compact(request, text);
    return text;
}

/* In place, since the file may well be /dev/stderr or a pipe. */
static bool
write_line(const char *path, const char *line, GError **error)
{
    FILE *file = fopen(path, "we");

    if (file == NULL)
        return fail_errno(error, "write", path);
    bool written = fprintf(file, "%s\n", line) > 0;
    return (fclose(file) == 0 && written) || fail_errno(error, "write", path);
}

static void
warn_of(const Trace *trace, GError **error)
{
    notes_add(trace->workspace->notes, NOTE_WARNING, NULL, NULL, "no trace: %s", (*error)->message);
    g_clear_error(error);
}

void
trace_finish(Trace *trace)
{
    GError *error = NULL;

    if (trace == NULL)
        return;
    g_autoptr(GString) json = serialize(trace);
    if (trace->file != NULL && !write_line(trace->file, json->str, &error))
        warn_of(trace, &error);
    if (trace->endpoint != NULL && trace->sampled && trace->spans->len > 0 &&
        !otlp_send(trace->endpoint, json->str, &error))
        warn_of(trace, &error);

    g_ptr_array_unref(trace->spans);
    g_mutex_clear(&trace->mutex);
    g_free(trace->file);
    g_free(trace->endpoint);
    g_free(trace->id);
    g_free(trace->parent_span);
    g_free(trace);
}
