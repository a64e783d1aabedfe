#include "source/semver.h"

#include "base/text.h"

#include <string.h>

#define IDENTIFIER G_CSET_DIGITS G_CSET_a_2_z G_CSET_A_2_Z "-"
#define SPACE " \t"
#define MAX_DIGITS 16

typedef struct {
    guint64 numbers[3];
    guint given; /* How many of the numbers were written; the others are wildcards. */
    Slice prerelease;
} Version;

/* One version, held against the comparators of a range that stand between two "||". */
typedef struct {
    const Version *version;
    bool holds;
    bool prerelease_named; /* A comparator names a prerelease of the same three numbers. */
} Trial;

static bool
skip(const char **at, const char *text)
{
    bool found = strncmp(*at, text, strlen(text)) == 0;

    *at += found ? strlen(text) : 0;
    return found;
}

static bool
read_identifiers(const char **at, bool allow_leading_zero, Slice *identifiers)
{
    identifiers->data = *at;
    do {
        size_t size = strspn(*at, IDENTIFIER);
        bool padded = size > 1 && **at == '0' && strspn(*at, G_CSET_DIGITS) == size;

        if (size == 0 || (padded && !allow_leading_zero))
            return false;
        *at += size;
    } while (skip(at, "."));
    identifiers->size = (size_t)(*at - identifiers->data);
    return true;
}

static bool
read_version(const char **at, Version *version)
{
    guint parts = 0;
    Slice build;

    *version = (Version){0};
    skip(at, "v");
    do {
        size_t digits = strspn(*at, G_CSET_DIGITS);

        if (digits == 0 && !skip(at, "x") && !skip(at, "X") && !skip(at, "*"))
            return false;
        if (digits > MAX_DIGITS || (digits > 1 && **at == '0'))
            return false;
        if (digits > 0 && version->given == parts)
            version->numbers[version->given++] = g_ascii_strtoull(*at, NULL, 10);
        *at += digits;
    } while (++parts < 3 && skip(at, "."));

    if (version->given == 3 && skip(at, "-") && !read_identifiers(at, false, &version->prerelease))
        return false;
    return !skip(at, "+") || read_identifiers(at, true, &build);
}

static bool
parse_version(const char *text, Version *version)
{
    return read_version(&text, version) && version->given == 3 && *text == '\0';
}

static int
order(guint64 a, guint64 b)
{
    return (a > b) - (a < b);
}

static Slice
next_identifier(Slice *rest)
{
    Slice identifier = {rest->data, strspn(rest->data, IDENTIFIER)};
    size_t step = MIN(identifier.size + 1, rest->size);

    *rest = (Slice){rest->data + step, rest->size - step};
    return identifier;
}

static int
compare_identifiers(Slice a, Slice b)
{
    bool a_is_number = strspn(a.data, G_CSET_DIGITS) == a.size;
    bool b_is_number = strspn(b.data, G_CSET_DIGITS) == b.size;

    if (a_is_number != b_is_number)
        return a_is_number ? -1 : 1;
    if (a_is_number && a.size != b.size)
        return order(a.size, b.size);
    int bytes = memcmp(a.data, b.data, MIN(a.size, b.size));
    return bytes != 0 ? CLAMP(bytes, -1, 1) : order(a.size, b.size);
}

static int
compare_numbers(const Version *a, const Version *b, guint count)
{
    for (guint i = 0; i < count; i++) {
        if (a->numbers[i] != b->numbers[i])
            return order(a->numbers[i], b->numbers[i]);
    }
    return 0;
}

static int
compare_versions(const Version *a, const Version *b)
{
    Slice left = a->prerelease;
    Slice right = b->prerelease;
    int result = compare_numbers(a, b, 3);

    if (result == 0 && (left.size == 0 || right.size == 0))
        return order(left.size == 0, right.size == 0);
    while (result == 0 && left.size > 0 && right.size > 0)
        result = compare_identifiers(next_identifier(&left), next_identifier(&right));
    return result != 0 ? result : order(left.size, right.size);
}

/* How many leading numbers "^" holds fixed: up to the first that is not zero. */
static guint
caret_width(const Version *bound)
{
    guint width = 1;

    while (width < bound->given && bound->numbers[width - 1] == 0)
        width++;
    return MIN(width, bound->given);
}

static void
try_comparator(Trial *trial, const char *sign, const Version *bound)
{
    const Version *version = trial->version;
    /* A partial version such as "1.2" equals every version that begins so. */
    int place = bound->given == 3 ? compare_versions(version, bound)
                                  : compare_numbers(version, bound, bound->given);

    if (*sign == '^')
        trial->holds &= place >= 0 && compare_numbers(version, bound, caret_width(bound)) == 0;
    else if (*sign == '~')
        trial->holds &= place >= 0 && compare_numbers(version, bound, MIN(bound->given, 2)) == 0;
    else
        trial->holds &= strchr(sign, place < 0 ? '<' : place > 0 ? '>' : '=') != NULL;
    if (bound->prerelease.size > 0 && compare_numbers(version, bound, 3) == 0)
        trial->prerelease_named = true;
}

static const char *
read_sign(const char **at)
{
    static const char *const signs[] = {">=", "<=", "~>", ">", "<", "=", "~", "^"};

    for (gsize i = 0; i < G_N_ELEMENTS(signs); i++) {
        if (skip(at, signs[i]))
            return signs[i];
    }
    return NULL;
}

static bool
read_bound(const char **at, Version *bound)
{
    *at += strspn(*at, SPACE);
    if (!read_version(at, bound) || strchr(SPACE "|", **at) == NULL)
        return false;
    *at += strspn(*at, SPACE);
    return true;
}

static bool
read_comparators(const char **at, Trial *trial)
{
    for (*at += strspn(*at, SPACE); **at != '\0' && **at != '|';) {
        const char *sign = read_sign(at);
        Version bound;

        if (!read_bound(at, &bound))
            return false;
        if (sign == NULL && skip(at, "- ")) {
            try_comparator(trial, ">=", &bound);
            sign = "<=";
            if (!read_bound(at, &bound))
                return false;
        }
        try_comparator(trial, sign == NULL ? "=" : sign, &bound);
    }
    return true;
}

/* False if `range` is none. */
static bool
try_range(const char *range, const Version *version, bool with_prereleases, bool *admitted)
{
    const char *at = g_str_equal(range, "latest") ? "" : range;

    *admitted = false;
    do {
        Trial trial = {.version = version, .holds = true};

        if (!read_comparators(&at, &trial))
            return false;
        *admitted |= trial.holds &&
                     (version->prerelease.size == 0 || with_prereleases || trial.prerelease_named);
    } while (skip(&at, "||"));
    return *at == '\0';
}

bool
semver_is_version(const char *text)
{
    Version version;

    return parse_version(text, &version);
}

bool
semver_is_prerelease(const char *text)
{
    Version version;

    return parse_version(text, &version) && version.prerelease.size > 0;
}

bool
semver_is_range(const char *text)
{
    bool admitted;

    return try_range(text, &(Version){.given = 3}, false, &admitted);
}

int
semver_compare(const char *a, const char *b)
{
    Version left;
    Version right;
    bool left_valid = parse_version(a, &left);
    bool right_valid = parse_version(b, &right);

    return left_valid && right_valid ? compare_versions(&left, &right)
                                     : order(left_valid, right_valid);
}

bool
semver_satisfies(const char *version, const char *range, bool with_prereleases)
{
    Version parsed;
    bool admitted;

    return parse_version(version, &parsed) &&
           try_range(range, &parsed, with_prereleases, &admitted) && admitted;
}

const char *
semver_of_tag(const char *tag)
{
    for (const char *at = tag; *at != '\0'; at++) {
        bool starts_word = at == tag || strchr("-_/@", at[-1]) != NULL;

        if (starts_word && semver_is_version(at))
            return at + (*at == 'v');
    }
    return NULL;
}

const char *
semver_best(const GPtrArray *tags, const char *range, bool with_prereleases)
{
    const char *best = NULL;

    for (guint i = 0; i < tags->len; i++) {
        const char *version = semver_of_tag(tags->pdata[i]);

        if (version != NULL && semver_satisfies(version, range, with_prereleases) &&
            (best == NULL || semver_compare(version, semver_of_tag(best)) > 0))
            best = tags->pdata[i];
    }
    return best;
}
