/* What is wrong with a file that a user wrote. */
#pragma once

#include "doc/node.h"

typedef struct {
    bool is_error;    /* Else the file works, though perhaps not as meant. */
    const char *code; /* Of base/error.h. */
    char *file;
    guint line; /* 0 if there is none to name. */
    char *text;
} Finding;

GPtrArray *findings_new(void);
char *finding_place(const Finding *finding); /* "file:line". */

/* Collects the findings in one file. */
typedef struct {
    GPtrArray *findings;
    const char *file;
    guint errors;
} Report;

/* Each is about the line of `node`, and returns false. */
bool report_error(Report *report, const Node *node, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool report_unsafe(Report *report, const Node *node, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool report_warning(Report *report, const Node *node, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Adds an error whose message may open with this file and a line, unless it is there already. */
void report_failure(Report *report, const GError *error);

typedef enum {
    TYPE_NULL = 1 << NODE_NULL,
    TYPE_BOOL = 1 << NODE_BOOL,
    TYPE_NUMBER = 1 << NODE_NUMBER,
    TYPE_STRING = 1 << NODE_STRING,
    TYPE_LIST = 1 << NODE_LIST,
    TYPE_MAP = 1 << NODE_MAP,
    TYPE_STRINGS = TYPE_MAP << 1, /* A list of nothing but strings. */
    TYPE_ANY = TYPE_STRINGS - 1,
} FieldType;

typedef struct {
    const char *name; /* NULL ends a table. */
    guint types;      /* FieldTypes. */
    bool required;
    const char *choices; /* The strings that it may be, with ", " between them. NULL: any. */
} Field;

bool report_check_value(Report *report, const Node *value, const Field *field);

/* Checks that `map` is a map with `fields`. An unknown field is a warning. `what` names the map, as
 * in "a flow". False if there was an error. */
bool report_check_fields(Report *report, const Node *map, const char *what, const Field *fields);

/* The same where a field that is ignored would change the meaning: an unknown one is an error. */
bool report_check_strictly(Report *report, const Node *map, const char *what, const Field *fields);

/* " (did you mean 'x'?)" for the nearest of `names`, or "". */
char *report_hint(const char *typed, const GPtrArray *names);
