#include "state/claim.h"

#include "base/path.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIELD_KIND,
    FIELD_OWNER,
    FIELD_ADDRESS = FIELD_PATH + 1,
    FIELD_DIGEST,
    FIELD_FLAGS,
    FIELD_ITEM = FIELD_PLATFORMS + 1,
    FIELD_SOURCE,
    FIELD_CONVERSION,
    FIELD_COUNT,
};

#define KEPT_FLAG "kept="
#define RANK_FLAG "after="

/* What a field cannot hold, and the letter that stands for each after a backslash. */
static const char special[] = "\\\t\n\r";
static const char escapes[] = "\\tnr";

static const char *const kind_names[] = {
    [OUTPUT_FILE] = "file",       [OUTPUT_SECTION] = "section", [OUTPUT_ENTRY] = "entry",
    [OUTPUT_ELEMENT] = "element", [OUTPUT_FOLDER] = "folder",
};

char *
address_of_key(const char *const *key)
{
    GString *address = g_string_new(NULL);

    for (; *key != NULL; key++) {
        g_string_append_c(address, '/');
        for (const char *c = *key; *c != '\0'; c++) {
            if (*c == '~' || *c == '/')
                g_string_append(address, *c == '~' ? "~0" : "~1");
            else
                g_string_append_c(address, *c);
        }
    }
    return g_string_free(address, FALSE);
}

char **
address_to_key(const char *address)
{
    char **key = g_strsplit(address + (*address == '/'), "/", -1);

    for (char **part = key; *part != NULL; part++) {
        char *to = *part;

        for (const char *from = *part; *from != '\0'; from++) {
            if (from[0] == '~' && (from[1] == '0' || from[1] == '1'))
                *to++ = *++from == '0' ? '~' : '/';
            else
                *to++ = *from;
        }
        *to = '\0';
    }
    return key;
}

char *
claim_describe(const Claim *claim)
{
    if (claim->address == NULL)
        return g_strdup(claim->path);
    if (claim->kind == OUTPUT_SECTION)
        return g_strdup_printf("%s (section %s)", claim->path, claim->address);

    g_auto(GStrv) key = address_to_key(claim->address);
    g_autofree char *dotted = g_strjoinv(".", key);
    return g_strdup_printf("%s (%s)", claim->path, dotted);
}

const char *
claim_kind_name(OutputKind kind)
{
    return kind_names[kind];
}

char *
platforms_join(const char *some, const char *others)
{
    g_autofree char *both = g_strconcat(others, ",", some, NULL);
    g_autoptr(GPtrArray) ids = strings_split(both);
    g_autoptr(GPtrArray) platforms = strings_new();

    strings_add_missing(platforms, ids);
    strings_sort(platforms);
    return strings_join(platforms, ",");
}

bool
claim_keeps_deletion(const Claim *claim)
{
    return claim->kept && digest_equal(&claim->kept_digest, &(Digest){0});
}

int
claim_compare(const Claim *a, const Claim *b)
{
    int order = strcmp(a->path, b->path);

    if (order == 0)
        order = (int)a->kind - (int)b->kind;
    if (order == 0)
        order = g_strcmp0(a->address, b->address);
    return order != 0 ? order : memcmp(&a->digest, &b->digest, sizeof a->digest);
}

static int
compare_items(gconstpointer a, gconstpointer b)
{
    return claim_compare(*(Claim *const *)a, *(Claim *const *)b);
}

void
claims_sort(GPtrArray *claims)
{
    g_ptr_array_sort(claims, compare_items);
}

bool
claims_contain(const GPtrArray *sorted, const Claim *claim)
{
    return sorted->len > 0 &&
           bsearch(&claim, sorted->pdata, sorted->len, sizeof claim, compare_items) != NULL;
}

static bool
is_outfits_own(const char *path)
{
    if (path[0] != '.' || path_below(path, PLUGINS_PATH) != NULL)
        return false;

    /* Folding every path would be slow, and no other letter folds to the first of this name. */
    if (g_ascii_tolower(path[1]) != OWN_FOLDER[1])
        return false;
    g_autofree char *folded = path_fold(path);
    return path_below(folded, OWN_FOLDER) != NULL;
}

bool
path_is_claimable(Scope scope, const char *path)
{
    if (scope == SCOPE_USER && *path == '/')
        return path_is_safe(path + 1);
    return path_is_safe(path) && !is_outfits_own(path) && path_below(path, "~") == NULL;
}

static void
field_write(const char *field, GString *out)
{
    while (*field != '\0') {
        size_t plain = strcspn(field, special);

        g_string_append_len(out, field, (gssize)plain);
        field += plain;
        if (*field != '\0') {
            g_string_append_c(out, '\\');
            g_string_append_c(out, escapes[strchr(special, *field++) - special]);
        }
    }
}

void
fields_write(const char *const *fields, guint count, GString *out)
{
    while (fields[count - 1] == NULL || *fields[count - 1] == '\0')
        count--;
    for (guint i = 0; i < count; i++) {
        if (fields[i] != NULL)
            field_write(fields[i], out);
        /* Readers drop the spaces that end a line, so a tab guards those of the last field. */
        if (i + 1 < count || out->str[out->len - 1] == ' ')
            g_string_append_c(out, '\t');
    }
    g_string_append_c(out, '\n');
}

static void
field_unescape(char *field)
{
    for (const char *from = field; (*field = *from++) != '\0'; field++) {
        const char *letter = *field == '\\' && *from != '\0' ? strchr(escapes, *from) : NULL;

        if (letter != NULL) {
            *field = special[letter - escapes];
            from++;
        }
    }
}

void
fields_read(char *line, const char **fields, guint count)
{
    bool escaped = strchr(line, '\\') != NULL;

    for (guint i = 0; i < count; i++) {
        char *field = strsep(&line, "\t");

        fields[i] = text_is_empty(field) ? NULL : field;
        if (escaped && fields[i] != NULL)
            field_unescape(field);
    }
}

Slice
field_at(Slice line, guint index)
{
    const char *at = line.data;
    const char *end = at + line.size;

    for (;; index--) {
        const char *tab = memchr(at, '\t', (size_t)(end - at));

        if (index == 0)
            return slice_between(at, tab == NULL ? end : tab);
        if (tab == NULL)
            return (Slice){end, 0};
        at = tab + 1;
    }
}

static char *
write_flags(const Claim *claim)
{
    if (!claim->adopted && !claim->executable && !claim->scaffold && !claim->untracked &&
        !claim->kept && claim->rank == 0)
        return NULL;

    GString *flags = g_string_new(NULL);
    g_string_printf(flags, "%s%s%s%s", claim->adopted ? "adopted," : "",
                    claim->executable ? "executable," : "", claim->scaffold ? "scaffold," : "",
                    claim->untracked ? "untracked," : "");
    if (claim->rank > 0)
        g_string_append_printf(flags, RANK_FLAG "%u,", claim->rank);
    if (claim->kept)
        g_string_append_printf(flags, KEPT_FLAG "%s,", digest_hex(&claim->kept_digest).text);
    return g_string_free(g_string_truncate(flags, flags->len - 1), FALSE);
}

static void
read_flags(const char *text, Claim *claim)
{
    g_auto(GStrv) flags = g_strsplit(text, ",", -1);

    for (char **flag = flags; *flag != NULL; flag++) {
        claim->adopted |= g_str_equal(*flag, "adopted");
        claim->executable |= g_str_equal(*flag, "executable");
        claim->scaffold |= g_str_equal(*flag, "scaffold");
        claim->untracked |= g_str_equal(*flag, "untracked");
        if (g_str_has_prefix(*flag, RANK_FLAG))
            claim->rank = (guint)g_ascii_strtoull(*flag + strlen(RANK_FLAG), NULL, 10);
        if (g_str_has_prefix(*flag, KEPT_FLAG))
            claim->kept = digest_parse(*flag + strlen(KEPT_FLAG), &claim->kept_digest);
    }
}

void
claim_write(const Claim *claim, GString *out)
{
    DigestHex digest = digest_hex(&claim->digest);
    g_autofree char *flags = write_flags(claim);
    const char *fields[FIELD_COUNT] = {
        [FIELD_KIND] = kind_names[claim->kind],
        [FIELD_OWNER] = claim->from.owner,
        [FIELD_PATH] = claim->path,
        [FIELD_ADDRESS] = claim->address,
        [FIELD_DIGEST] = claim->kind == OUTPUT_FOLDER ? NULL : digest.text,
        [FIELD_FLAGS] = flags,
        [FIELD_PLATFORMS] = claim->from.platforms,
        [FIELD_ITEM] = claim->from.item,
        [FIELD_SOURCE] = claim->from.source,
        [FIELD_CONVERSION] = claim->from.conversion,
    };

    fields_write(fields, FIELD_COUNT, out);
}

static bool
read_kind(const char *name, OutputKind *kind)
{
    for (*kind = 0; *kind < G_N_ELEMENTS(kind_names); (*kind)++) {
        if (g_strcmp0(name, kind_names[*kind]) == 0)
            return true;
    }
    return false;
}

bool
claim_read(char *line, Claim *claim)
{
    const char *fields[FIELD_COUNT];

    fields_read(line, fields, FIELD_COUNT);
    *claim = (Claim){
        .path = fields[FIELD_PATH],
        .address = fields[FIELD_ADDRESS],
        .from = {.owner = fields[FIELD_OWNER],
                 .item = fields[FIELD_ITEM],
                 .source = fields[FIELD_SOURCE],
                 .conversion = fields[FIELD_CONVERSION],
                 .platforms = fields[FIELD_PLATFORMS]},
    };
    if (!read_kind(fields[FIELD_KIND], &claim->kind) || claim->from.owner == NULL ||
        claim->path == NULL)
        return false;
    if (fields[FIELD_FLAGS] != NULL)
        read_flags(fields[FIELD_FLAGS], claim);

    bool is_whole = claim->kind == OUTPUT_FILE || claim->kind == OUTPUT_FOLDER;
    if (is_whole != (claim->address == NULL))
        return false;
    return claim->kind == OUTPUT_FOLDER ||
           (fields[FIELD_DIGEST] != NULL && digest_parse(fields[FIELD_DIGEST], &claim->digest));
}

bool
claim_names_item(const Claim *claim, const char *typed)
{
    const char *id = claim->from.item;
    const char *slash = id == NULL ? NULL : strchr(id, '/');

    return slash != NULL && (g_str_equal(typed, id) || g_str_equal(typed, slash + 1) ||
                             g_strcmp0(path_below(typed, claim->from.owner), id) == 0);
}
