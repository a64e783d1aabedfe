#include "base/limits.h"

bool
fail_limit(GError **error, const char *where, const char *name, guint64 value)
{
    const char *unit = "";

    if (value % (1024 * MIB) == 0) {
        value /= 1024 * MIB;
        unit = " GiB";
    } else if (value % MIB == 0) {
        value /= MIB;
        unit = " MiB";
    }
    return fail(error, E_LIMIT, "%s: past the %s limit of %" G_GUINT64_FORMAT "%s", where, name,
                value, unit);
}
