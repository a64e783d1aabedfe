/* Two-way templates, with which options spell a tool's syntax: "Shell(%s)". A template is a string,
 * or a list or map of templates, and %s stands for one piece of text throughout. */
#pragma once

#include "doc/node.h"

Node *template_fill(const Node *template, const char *text);

/* The text that fills `template` to give `node`: "" if it has no %s, NULL if there is none. */
char *template_match(const Node *template, const Node *node);
