/* From the index's list of files to what really stands in them. */
#include "installer/opkg/estate.h"

#include "base/glob.h"
#include "base/path.h"
#include "doc/section.h"
#include "package/layout.h"
#include "state/found.h"

#include <string.h>

#define SERVER_LISTS "{mcpServers,*.mcpServers,mcp_servers,mcp,extensions,servers}"

void
relic_free(Relic *relic)
{
    g_free((char *)relic->claim.address);
    g_free((char *)relic->claim.from.item);
    g_free(relic->source);
    g_free(relic->prefix);
    g_free(relic);
}

static bool
lies_in_any(const char *path, const GPtrArray *folders)
{
    for (guint i = 0; i < length_of(folders); i++) {
        if (path_below(path, folders->pdata[i]) != NULL)
            return true;
    }
    return false;
}

/* The tool that a file was written for: by its own folder, else by one that it also reads. */
static const char *
platform_of(const Estate *estate, const char *path)
{
    const char *reader = NULL;

    for (guint i = 0; i < estate->targets->list->len; i++) {
        const Target *target = estate->targets->list->pdata[i];

        if (target->platform == NULL || g_str_equal(path, UNIVERSAL_ROOT_FILE))
            continue;
        if ((target->root_dir != NULL && path_below(path, target->root_dir) != NULL) ||
            g_strcmp0(target->platform->root_file, path) == 0)
            return target->platform->id;
        const Route *servers = target_route(target, KIND_MCP);
        if (reader == NULL && (lies_in_any(path, target->also_reads[KIND_SKILL]) ||
                               (servers != NULL && g_str_equal(servers->to, path))))
            reader = target->platform->id;
    }
    return reader;
}

static Relic *
add_relic(Estate *estate, const IndexTarget *target, OutputKind kind)
{
    Relic *relic = g_new0(Relic, 1);

    relic->source_hash = target->source_hash;
    relic->claim = (Claim){
        .kind = kind,
        .path = target->path,
        .digest = UNKNOWN_DIGEST,
        .from.platforms = platform_of(estate, target->path),
    };
    g_ptr_array_add(estate->relics, relic);
    return relic;
}

static char *
stem_of(const char *path)
{
    return path_without_extension(path_name(path));
}

/* The part of a path that takes a prefix: a file's name, but the folder of a SKILL.md. */
static char *
prefixed_part(const char *path)
{
    g_autofree char *folder = path_parent(path);

    return g_str_equal(path_name(path), SKILL_FILE) ? g_strdup(path_name(folder)) : stem_of(path);
}

/* Where in a package a tool's file would be, going by its folder. NULL if that says nothing. */
static char *
source_by_path(const char *path)
{
    static const struct {
        const char *folder;
        Kind kind;
    } FOLDERS[] = {
        {"/skills/", KIND_SKILL},      {"/rules/", KIND_RULE},       {"/steering/", KIND_RULE},
        {"/checks/", KIND_RULE},       {"/commands/", KIND_COMMAND}, {"/prompts/", KIND_COMMAND},
        {"/workflows/", KIND_COMMAND}, {"/agents/", KIND_AGENT},     {"/droids/", KIND_AGENT},
    };
    g_autofree char *rooted = g_strconcat("/", path, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(FOLDERS); i++) {
        const char *folder = strstr(rooted, FOLDERS[i].folder);

        if (folder != NULL)
            return path_join(kind_key(FOLDERS[i].kind), folder + strlen(FOLDERS[i].folder));
    }
    return NULL;
}

/* `source` with `prefix` where OpenPackage puts it, and without its extension. */
static char *
name_with_prefix(const char *source, const char *prefix)
{
    GString *name =
        g_string_new_len(source, (gssize)(strlen(source) - strlen(path_extension(source))));
    g_autofree char *part = prefixed_part(source);
    g_autofree char *folder = path_parent(source);
    size_t at = g_str_equal(path_name(source), SKILL_FILE) ? strlen(folder) - strlen(part)
                                                           : (size_t)(path_name(source) - source);

    if (prefix != NULL)
        g_string_insert(g_string_insert_c(name, (gssize)at, '-'), (gssize)at, prefix);
    return g_string_free(name, FALSE);
}

/* Whether a target is filed under its own source, as many are not. Sets `*prefix` if so. */
static bool
is_filed_rightly(const IndexTarget *target, char **prefix)
{
    g_autofree char *by_path = source_by_path(target->path);
    g_autofree char *given = prefixed_part(target->source);
    g_autofree char *taken = prefixed_part(target->path);
    g_autofree char *end = g_strconcat("-", given, NULL);
    g_autofree char *front =
        g_str_has_suffix(taken, end) ? g_strndup(taken, strlen(taken) - strlen(end)) : NULL;
    g_autofree char *expected = name_with_prefix(target->source, front);
    g_autofree char *found = by_path == NULL ? NULL : name_with_prefix(by_path, NULL);
    bool is_right = found == NULL || g_str_has_prefix(target->source, "root/")
                        ? front != NULL || g_str_equal(given, taken)
                        : g_str_equal(found, expected);

    *prefix = is_right ? g_steal_pointer(&front) : NULL;
    return is_right;
}

static char *
guess_source(const IndexTarget *target, const char *package_prefix)
{
    g_autofree char *by_path = source_by_path(target->path);
    GString *source = g_string_new(by_path != NULL ? by_path : target->path);
    g_autofree char *prefixed = g_strconcat("/", package_prefix, "-", NULL);

    if (by_path == NULL)
        g_string_prepend(source, "root/");
    const char *last = package_prefix == NULL ? NULL : g_strrstr(source->str, prefixed);
    if (last != NULL)
        g_string_erase(source, last + 1 - source->str, (gssize)strlen(prefixed) - 1);
    return g_string_free(source, FALSE);
}

static char *
item_of_source(const char *source)
{
    g_auto(GStrv) parts = g_strsplit(source, "/", 3);
    Kind kind = KIND_FILE;

    if (g_strv_length(parts) < 2 || !kind_from_key(parts[0], &kind)) {
        const char *in_root = path_below(source, "root");

        return path_join(kind_key(KIND_FILE), in_root != NULL ? in_root : source);
    }
    if (kind == KIND_SKILL)
        return path_join(parts[0], parts[1]);
    return path_without_extension(source);
}

/* "code-review" under the key of "review" has no prefix if the package has such a file too. */
static bool
only_looks_prefixed(const Estate *estate, const char *source, const char *prefix)
{
    if (prefix == NULL)
        return false;
    g_autofree char *name = name_with_prefix(source, prefix);
    g_autofree char *path = g_strconcat(name, path_extension(source), NULL);
    g_autoptr(GBytes) file = estate_read_source(estate, path);
    return file != NULL;
}

static void
survey_file(Estate *estate, const IndexTarget *target, GBytes *text, const char *package_prefix)
{
    Relic *relic = add_relic(estate, target, OUTPUT_FILE);

    if (is_filed_rightly(target, &relic->prefix) &&
        !only_looks_prefixed(estate, target->source, relic->prefix)) {
        relic->source = g_strdup(target->source);
    } else {
        relic->source = guess_source(target, relic->prefix == NULL ? package_prefix : NULL);
        g_clear_pointer(&relic->prefix, g_free);
        relic->source_hash = NULL;
    }
    relic->claim.from.item = item_of_source(relic->source);
    relic->exists = text != NULL;
    relic->intact = text != NULL && index_hash_matches(target->hash, slice_of_bytes(text));
    if (relic->intact)
        relic->claim.digest = found_in_file(text).digest;
}

static bool
survey_section(Estate *estate, const IndexTarget *target, GBytes *text, GError **error)
{
    Markers markers = markers_of_path(target->path);
    g_autoptr(GPtrArray) sections =
        sections_parse(markers, slice_of_bytes(text), target->path, error);

    for (guint i = 0; i < length_of(sections); i++) {
        const Section *section = sections->pdata[i];

        if (g_ascii_strcasecmp(section->name, estate->listed->name) != 0 &&
            g_ascii_strcasecmp(section->name, estate->name) != 0)
            continue;
        g_autofree char *body = section_normalize(markers, section->body);
        g_autofree char *as_file = g_strconcat(body, "\n", NULL);
        g_autofree char *stem = stem_of(target->source);
        Relic *relic = add_relic(estate, target, OUTPUT_SECTION);

        relic->claim.address = g_strdup(section->name);
        relic->claim.from.item = path_join(kind_key(KIND_INSTRUCTIONS), stem);
        relic->source = g_strdup(target->source);
        relic->exists = true;
        relic->intact = index_hash_matches(target->hash, slice_of_bytes(text)) ||
                        index_hash_matches(target->source_hash, slice_of(body)) ||
                        index_hash_matches(target->source_hash, slice_of(as_file));
        if (relic->intact)
            relic->claim.digest = digest_of_string(body);
    }
    return sections != NULL;
}

/* A walk down a config, along one of the index's dotted keys. */
typedef struct {
    GPtrArray *key;
    GHashTable *leaves; /* A server's address to the set of its Node* that the index lists. */
} Descent;

static void
note_leaf(Descent *descent, const Node *leaf)
{
    guint depth = 1; /* Without a list around them, servers stand at the top. */

    for (guint i = descent->key->len - 1; i-- > 0;) {
        if (glob_match(SERVER_LISTS, descent->key->pdata[i]))
            depth = i + 2;
    }
    if (depth == 1 && glob_match(SERVER_LISTS, descent->key->pdata[0]))
        return;
    g_autofree const char **key = g_new0(const char *, depth + 1);
    memcpy(key, descent->key->pdata, depth * sizeof *key);
    g_autofree char *address = address_of_key(key);
    if (!g_hash_table_contains(descent->leaves, address))
        g_hash_table_insert(descent->leaves, g_strdup(address), g_hash_table_new(NULL, NULL));
    g_hash_table_add(g_hash_table_lookup(descent->leaves, address), (Node *)leaf);
}

/* Dots are not escaped, so every reading of `rest` is tried. */
static void
descend_by_key(Descent *descent, const Node *map, const char *rest)
{
    for (guint i = 0; node_is(map, NODE_MAP) && i < node_length(map); i++) {
        const Node *child = node_at(map, i);
        const char *after = g_str_has_prefix(rest, child->key) ? rest + strlen(child->key) : NULL;
        bool is_embedding =
            descent->key->len == 0 && after == NULL && glob_match(SERVER_LISTS, child->key);

        g_ptr_array_add(descent->key, child->key);
        if (is_embedding)
            descend_by_key(descent, child, rest);
        else if (after != NULL && (*after == '\0' || (*after == '.' && node_length(child) == 0)))
            note_leaf(descent, child);
        else if (after != NULL && *after == '.')
            descend_by_key(descent, child, after + 1);
        g_ptr_array_set_size(descent->key, (gint)descent->key->len - 1);
    }
}

static bool
has_other_leaves(const Node *node, GHashTable *listed)
{
    if (!node_is(node, NODE_MAP))
        return !g_hash_table_contains(listed, node);
    for (guint i = 0; i < node_length(node); i++) {
        if (has_other_leaves(node_at(node, i), listed))
            return true;
    }
    return false;
}

static bool
holds_nothing(const Node *node)
{
    g_autoptr(GHashTable) none = g_hash_table_new(NULL, NULL);

    return !has_other_leaves(node, none);
}

/* The file's hash proves nothing here, as a user's edit outlives OpenPackage's next merge. */
static bool
survey_servers(Estate *estate, const IndexTarget *target, GBytes *text, GError **error)
{
    g_autoptr(Node) config =
        document_parse(config_format(target->path), slice_of_bytes(text), target->path, error);
    g_autoptr(GPtrArray) keys = node_strings(target->keys);
    g_autoptr(GPtrArray) walked = g_ptr_array_new();
    g_autoptr(GHashTable) leaves =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    bool is_as_written = index_hash_matches(target->hash, slice_of_bytes(text));
    GHashTableIter each;

    for (guint i = 0; i < keys->len; i++)
        descend_by_key(&(Descent){walked, leaves}, config, keys->pdata[i]);
    g_hash_table_iter_init(&each, leaves);
    for (gpointer address, listed; g_hash_table_iter_next(&each, &address, &listed);) {
        g_auto(GStrv) key = address_to_key(address);
        const Node *server = node_find(config, (const char *const *)key);
        Relic *relic = add_relic(estate, target, OUTPUT_ENTRY);

        relic->claim.address = g_strdup(address);
        relic->claim.from.item = path_join(kind_key(KIND_MCP), server->key);
        relic->source = g_strdup(target->source);
        relic->exists = true;
        relic->seems_intact = is_as_written && !has_other_leaves(server, listed);
        relic->intact = holds_nothing(server);
        if (relic->intact)
            relic->claim.digest = node_digest(server);
    }
    return config != NULL;
}

bool
index_target_is_root_file(const Project *project, const IndexTarget *target)
{
    const GPtrArray *platforms = platforms_all(project->platforms);

    if (target->is_section || g_str_equal(target->path, UNIVERSAL_ROOT_FILE) ||
        (g_str_equal(target->source, UNIVERSAL_ROOT_FILE) && strchr(target->path, '/') == NULL))
        return true;
    for (guint i = 0; i < platforms->len; i++) {
        if (g_strcmp0(((const Platform *)platforms->pdata[i])->root_file, target->path) == 0)
            return true;
    }
    return false;
}

static char *
find_package_prefix(const IndexPackage *listed)
{
    char *prefix = g_strdup(listed->prefix);

    for (guint i = 0; prefix == NULL && i < listed->targets->len; i++)
        is_filed_rightly(listed->targets->pdata[i], &prefix);
    return prefix;
}

bool
estate_survey(Estate *estate, const Project *project, GError **error)
{
    g_autofree char *prefix = find_package_prefix(estate->listed);
    bool done = true;

    for (guint i = 0; done && i < estate->listed->targets->len; i++) {
        const IndexTarget *target = estate->listed->targets->pdata[i];
        bool is_root_file = index_target_is_root_file(project, target);
        g_autoptr(GBytes) text = NULL;

        if (target->is_folder)
            continue;
        if (!draft_read(project, target->path, &text, error))
            return false;
        if (is_root_file)
            done = survey_section(estate, target, text, error);
        else if (!target->is_merged)
            survey_file(estate, target, text, prefix);
        else if (glob_match("{,.}mcp.json{,c}", path_name(target->source)))
            done = survey_servers(estate, target, text, error);
    }
    return done;
}
