/* The cursor that the JSON and TOML readers move through a text. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct {
    Slice text; /* Holds no NUL. */
    const char *name;
    GError **error;
    size_t at;
    guint line;
    guint values; /* For count_value. */
} Scanner;

/* Starts after any BOM. */
Scanner scanner_start(Slice text, const char *name, GError **error);

/* The byte `ahead` bytes on, or NUL past the end. */
static inline char
scanner_peek(const Scanner *scanner, size_t ahead)
{
    if (scanner->at + ahead >= scanner->text.size)
        return '\0';
    return scanner->text.data[scanner->at + ahead];
}

static inline bool
scanner_take(Scanner *scanner, char wanted)
{
    if (scanner_peek(scanner, 0) != wanted)
        return false;
    scanner->at++;
    return true;
}

bool scanner_sees(const Scanner *scanner, const char *word);
bool scanner_take_word(Scanner *scanner, const char *word);

/* A copy of the text from `start` up to the cursor. */
char *scanner_copy_from(const Scanner *scanner, size_t start);

/* These set the error, with the file and line, and return false. */
bool scanner_fail(const Scanner *scanner, const char *problem);
bool scanner_expected(const Scanner *scanner, const char *what);
bool scanner_unclosed(const Scanner *scanner, guint line, const char *what);
bool scanner_bad_escape(const Scanner *scanner);
