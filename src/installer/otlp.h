/* Sending a trace to a collector over HTTP, as OpenTelemetry's standard variables say. */
#pragma once

#include "doc/node.h"

const char *otlp_variable(const char *name); /* An empty one counts as unset. */

/* A map of "key=value,key=value", with the values percent-decoded. `text` may be NULL. */
Node *otlp_parse_pairs(const char *text);

/* The URL that takes traces, or NULL if none is set or export is turned off. */
char *otlp_endpoint(void);

/* Posts `json`. Waits a moment at most, and then leaves the request to finish by itself. */
bool otlp_send(const char *endpoint, const char *json, GError **error);
