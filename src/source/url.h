/* URLs as text, as git, curl and people write them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool url_is_http(const char *text); /* http or https. */

/* Without its password, a user name that may be a token, and query fields that carry one. */
char *url_without_secrets(const char *url);

/* Whether scheme, host and port are the same. */
bool url_same_origin(const char *a, const char *b);

/* `text` as one part of a URL's path. */
char *url_escape(const char *text);
