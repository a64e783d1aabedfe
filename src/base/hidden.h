/* Finds characters that a model reads and a person does not see. What emoji and the world's scripts
 * need is left alone. Time is linear, and ASCII is skipped a word at a time. */
#pragma once

#include "base/text.h"

typedef enum {
    HIDDEN_STRAY,     /* A few invisible characters, as pasting leaves them. They carry no text. */
    HIDDEN_PAYLOAD,   /* Enough of them, or of such a kind, that they can spell something. */
    HIDDEN_REORDERED, /* The line shows in another order than it is read. */
} HiddenKind;

/* All that is hidden on one line. */
typedef struct {
    HiddenKind kind;
    guint line; /* These two count from 1, and lead to `first`. */
    guint column;
    gunichar first;
    guint count;
    Slice text; /* The line. */
} Hidden;

typedef struct {
    Slice rest;
    Slice whole;
    const char *counted; /* How far `lines` has counted. */
    guint lines;
    enum {
        SCAN_UNDECIDED,
        SCAN_TEXT,
        SCAN_BINARY
    } form;
} HiddenScan;

HiddenScan hidden_scan(Slice text);
bool hidden_next(HiddenScan *scan, Hidden *hidden);

/* As hidden_next, but passes over what is only stray. */
bool hidden_next_instruction(HiddenScan *scan, Hidden *hidden);
bool text_hides_instructions(Slice text);

/* A phrase that quotes what the characters spell, where they do. */
char *hidden_describe(const Hidden *hidden);
