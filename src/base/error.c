#include "base/error.h"

#include <errno.h>

bool
fail(GError **error, const char *code, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(g_quark_from_string(code), 0, format, args));
    va_end(args);
    return false;
}

bool
fail_at(GError **error, const char *code, const char *file, guint line, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *what = g_strdup_vprintf(format, args);
    va_end(args);
    if (line == 0)
        return fail(error, code, "%s: %s", file, what);
    return fail(error, code, "%s:%u: %s", file, line, what);
}

bool
fail_errno(GError **error, const char *action, const char *path)
{
    int reason = errno;

    fail(error, E_IO, "cannot %s %s: %s", action, path, g_strerror(reason));
    errno = reason;
    return false;
}

bool
error_advise(GError **error, const char *format, ...)
{
    va_list args;

    if (error == NULL || *error == NULL)
        return false;
    va_start(args, format);
    g_autofree char *advice = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *before = (*error)->message;
    (*error)->message = g_strconcat(before, "\n", advice, NULL);
    return false;
}

bool
error_wrap(GError **error, const char *code)
{
    if (error != NULL && *error != NULL) {
        (*error)->code = (gint)(*error)->domain;
        (*error)->domain = g_quark_from_string(code);
    }
    return false;
}

bool
error_unwrap(GError **error)
{
    if (error != NULL && *error != NULL && (*error)->code != 0) {
        (*error)->domain = (GQuark)(*error)->code;
        (*error)->code = 0;
    }
    return false;
}

const char *
error_code(const GError *error)
{
    return g_quark_to_string(error->domain);
}

const char *
error_cause(const GError *error)
{
    return g_quark_to_string((GQuark)error->code);
}

bool
error_is(const GError *error, const char *code)
{
    return error != NULL && g_str_equal(error_code(error), code);
}
