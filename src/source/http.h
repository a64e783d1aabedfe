/* HTTP through the user's curl. The URL and every secret travel on its standard input. */
#pragma once

#include "base/workspace.h"
#include "doc/node.h"

/* A header that goes to one scheme, host and port, and to no other, redirected or not. */
typedef struct {
    const char *url;
    const char *header; /* "Name: value", or NULL. */
} HttpSecret;

typedef struct {
    const char *method; /* NULL for GET, the only one that is tried again or redirected. */
    const char *url;
    const char *accept; /* From here on, all may be unset. */
    const char *content_type;
    GBytes *body;
    HttpSecret secret;
    const char *ca_file;
    const char *save_as; /* A successful answer goes to this file. */
} HttpRequest;

typedef struct {
    guint status;
    Node *json; /* The answer if it is JSON and was not saved, or NULL. */
} HttpResponse;

void http_response_clear(HttpResponse *response);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HttpResponse, http_response_clear)

/* Any status but 2xx fails with the server's own words, a 404 as E_NOT_FOUND, and still fills in
 * `response`. */
bool http_send(const Workspace *workspace, const HttpRequest *request, HttpResponse *response,
               GError **error);

#define HTTP_JSON "application/json"
GBytes *http_json_body(const Node *document);

bool http_was_refused(const HttpResponse *response); /* 401 or 403. */

/* Adds `name = "prefix value"` to a curl config, if there is a value. Control characters are left
 * out, so that a value can start neither another option nor another header. */
void curl_config_add(GString *config, const char *name, const char *prefix, const char *value);
