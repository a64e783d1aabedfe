/* Errors are GErrors whose domain is the stable code that `--json` prints.
 *
 * A message's first line says where and what ("path:12: ..."); further lines say what to do. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define E_USAGE "USAGE"               /* Bad command line: exit status 2. */
#define E_PARSE "PARSE"               /* A file is not in the format that it claims. */
#define E_INVALID "INVALID"           /* A file parses, but says something unusable. */
#define E_NOT_FOUND "NOT_FOUND"       /* A source, package, item or platform does not exist. */
#define E_IO "IO"                     /* The operating system refused. */
#define E_NETWORK "NETWORK"           /* git or curl failed. */
#define E_OFFLINE "OFFLINE"           /* The answer needs a download. */
#define E_INTEGRITY "INTEGRITY"       /* Content differs from its pinned digest. */
#define E_LIMIT "LIMIT"               /* Past one of base/limits.h. */
#define E_UNSAFE "UNSAFE"             /* Would escape the project, or run or hide something. */
#define E_POLICY "POLICY"             /* The user's or the workspace's policy forbids it. */
#define E_CONFLICT "CONFLICT"         /* Two wishes exclude each other. */
#define E_CHANGED "CHANGED"           /* Someone else changed a file during the run. */
#define E_NEEDS_ANSWER "NEEDS_ANSWER" /* A question, and no terminal to ask it on. */
#define E_CANCELLED "CANCELLED"
#define E_FINDINGS "FINDINGS" /* A check ran to its end and found something. */

/* Each of these returns false, so that a function can end with `return fail(...)`. */
bool fail(GError **error, const char *code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Puts "file:line: " in front, or "file: " when `line` is 0. */
bool fail_at(GError **error, const char *code, const char *file, guint line, const char *format,
             ...) G_GNUC_PRINTF(5, 6);

/* "cannot ACTION PATH: reason", from errno. */
bool fail_errno(GError **error, const char *action, const char *path);

/* Adds a line of advice to an error that is already set. */
bool error_advise(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Gives a set error a new code and keeps the old one as its cause. */
bool error_wrap(GError **error, const char *code);

/* Gives a wrapped error its own code back. */
bool error_unwrap(GError **error);

const char *error_code(const GError *error);
const char *error_cause(const GError *error); /* NULL unless wrapped. */
bool error_is(const GError *error, const char *code);
