/* The operators of a flow's `map`, the steps of `$pipeline`, and `$pipe`. For this layer alone. */
#pragma once

#include "platform/finding.h"

typedef struct {
    const char *name;    /* NULL ends a table. */
    guint types;         /* The FieldTypes of its argument. */
    const Field *fields; /* Those of an argument that is an object with fixed keys. May be NULL. */
    void (*check)(Report *report, const Node *argument); /* Anything further. May be NULL. */
    /* Gives the new value. That may be `value` itself, changed or not. `file` is a map of the
     * `$$` variables. NULL for an operator that runs at another time. */
    Node *(*apply)(Node *value, const Node *argument, const Node *file);
} Operator;

extern const Operator MAP_OPERATORS[];
extern const Operator PIPELINE_STEPS[];

/* `list` holds objects of one operator each. */
void operators_check(Report *report, const Node *list, const Operator *table);

/* Takes `value`. NULL if it grew past the limits for a config. */
Node *operators_apply(Node *value, const Node *list, const Operator *table, const Node *file);

/* A copy of `value` with each string that is a whole `$$` variable filled in. */
Node *operator_literal(const Node *value, const Node *file);

bool value_is_within_limits(const Node *value);

/* The number that a value stands for in JavaScript, or NAN. */
double value_as_number(const Node *value);
Node *value_new_number(double number);

/* A scalar's own text, or JSON. */
char *value_as_text(const Node *value);
