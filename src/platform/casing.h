/* The changes of letter case that flows can ask for. Each takes UTF-8 and gives a new string. */
#pragma once

char *casing_capitalized(const char *text); /* Only the first letter changes. */
char *casing_upper(const char *text);
char *casing_lower(const char *text);
char *casing_title(const char *text); /* "One Two" */
char *casing_camel(const char *text); /* "oneTwo" */
char *casing_kebab(const char *text); /* "one-two" */
char *casing_snake(const char *text); /* "one_two" */
