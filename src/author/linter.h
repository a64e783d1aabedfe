/* What the parts of lint.h share. */
#pragma once

#include "author/lint.h"
#include "base/text.h"

typedef struct {
    const Workspace *workspace;
    Platforms *platforms;
    const Package *package;
    const char *shown;
    GPtrArray *findings;
} Linter;

typedef enum {
    LINT_WARNING, /* It loads, though perhaps not as meant. */
    LINT_ERROR,   /* Some tool rejects or ignores it, or it cannot work. */
} Severity;

/* `path` is relative to the package. */
void lint_report(const Linter *linter, Severity severity, const char *path, guint line,
                 const char *format, ...) G_GNUC_PRINTF(5, 6);

/* For a message that may open with "path:line: " or "path: ". */
void lint_report_placed(const Linter *linter, Severity severity, const char *message);

bool lint_has_file(const Linter *linter, const char *path);

void lint_prose(const Linter *linter, const Item *item);
void lint_links(const Linter *linter, const Item *item);
void lint_setting(const Linter *linter, const Item *item);
