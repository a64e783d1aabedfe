#include "package/layout.h"

#include "base/path.h"
#include "base/text.h"
#include "package/dependency.h"
#include "source/url.h"

#include <string.h>

const KindFolder KIND_FOLDERS[] = {
    {"rules", KIND_RULE, false},       {"instructions", KIND_RULE, true},
    {"commands", KIND_COMMAND, false}, {"prompts", KIND_COMMAND, true},
    {"agents", KIND_AGENT, false},     {"chatmodes", KIND_AGENT, true},
    {"skills", KIND_SKILL, false},     {"hooks", KIND_HOOK, false},
    {NULL, KIND_COUNT, false},
};

const KnownFile KNOWN_FILES[] = {
    {"AGENTS.md", KIND_INSTRUCTIONS, NULL},
    {"CLAUDE.md", KIND_INSTRUCTIONS, "claude"},
    {"GEMINI.md", KIND_INSTRUCTIONS, "gemini"},
    {"QWEN.md", KIND_INSTRUCTIONS, "qwen"},
    {".mcp.jsonc", KIND_MCP, NULL},
    {".mcp.json", KIND_MCP, NULL},
    {"mcp.jsonc", KIND_MCP, NULL},
    {"mcp.json", KIND_MCP, NULL},
    {"hooks.jsonc", KIND_HOOK, NULL},
    {"hooks.json", KIND_HOOK, NULL},
    {"permissions.jsonc", KIND_PERMISSION, NULL},
    {"permissions.json", KIND_PERMISSION, NULL},
    {"ignore", KIND_IGNORE, NULL},
    {NULL, KIND_COUNT, NULL},
};

const ToolFolder TOOL_FOLDERS[] = {
    {".claude", "claude", "settings.json", NULL},
    {".agents", NULL, NULL, NULL},
    {".cursor", "cursor", "hooks.json", "mcp.json"},
    {".github", "copilot", NULL, NULL},
    {".codex", "codex", "hooks.json", "config.toml"},
    {".gemini", "gemini", "settings.json", "settings.json"},
    {".opencode", "opencode", NULL, NULL},
    {".windsurf", "windsurf", "hooks.json", NULL},
    {".qwen", "qwen", NULL, "settings.json"},
    {".kilocode", "kilo", NULL, "mcp.json"},
    {".roo", "roo", NULL, "mcp.json"},
    {NULL, NULL, NULL, NULL},
};

static const struct {
    const char *text;
    Kind kind;
    const char *tool;
} SUFFIXES[] = {
    {".instructions.md", KIND_RULE, "copilot"},
    {".prompt.md", KIND_COMMAND, "copilot"},
    {".agent.md", KIND_AGENT, "copilot"},
    {".chatmode.md", KIND_AGENT, "copilot"},
    {".mdc", KIND_RULE, "cursor"},
    {".md", KIND_COUNT, NULL},
};

static const char *const DOCUMENTS[] = {
    "readme", "license", "changelog", "contributing", "code_of_conduct", "agents", "claude", NULL,
};

static const char *const DECOYS[] = {
    "node_modules", "apm_modules", "vendor",  "test",     "tests",    "__tests__",
    "testdata",     "fixtures",    "example", "examples", "template", "templates",
    "__pycache__",  "docs",        "dist",    "build",    "website",  NULL,
};

static const char *const PRIVATE[] = {
    ".github", ".gitignore", ".gitattributes", ".gitmodules", OWN_FOLDER,
    ".env",    ".npmrc",     ".ds_store",      "apm_modules", "test",
    "tests",   ".vscode",    "agents.md",      "claude.md",   NULL,
};

static const char *const WRAPPINGS[] = {".git", ".tar.gz", ".tgz", ".tar", ".zip"};

gboolean
layout_same_name(gconstpointer a, gconstpointer b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

static bool
is_among(const char *name, const char *const *names)
{
    while (*names != NULL && !layout_same_name(name, *names))
        names++;
    return *names != NULL;
}

static bool
ends_with(const char *name, const char *suffix)
{
    size_t size = strlen(name);

    return size > strlen(suffix) && layout_same_name(name + size - strlen(suffix), suffix);
}

/* LICENSE.md and AGENTS.md are documents, but license.md can be a command. */
static bool
is_document(const char *name, size_t stem_size)
{
    g_autofree char *first = g_strndup(name, MIN(stem_size, strcspn(name, ".")));
    g_autofree char *upper = g_ascii_strup(first, -1);

    return layout_same_name(name, "readme.md") ||
           (g_str_equal(first, upper) && is_among(first, DOCUMENTS));
}

bool
layout_read_suffix(const char *name, Suffix *suffix)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SUFFIXES) && *name != '.'; i++) {
        if (ends_with(name, SUFFIXES[i].text)) {
            *suffix = (Suffix){SUFFIXES[i].kind, SUFFIXES[i].tool,
                               strlen(name) - strlen(SUFFIXES[i].text)};
            return !is_document(name, suffix->stem_size);
        }
    }
    return false;
}

const char *
layout_suffix_of(const char *path)
{
    const char *name = path_name(path);
    Suffix suffix;

    return layout_read_suffix(name, &suffix) ? name + suffix.stem_size : path_extension(name);
}

const KindFolder *
layout_kind_folder(const char *name)
{
    const KindFolder *folder = KIND_FOLDERS;

    while (folder->name != NULL && !layout_same_name(name, folder->name))
        folder++;
    return folder->name == NULL ? NULL : folder;
}

const KnownFile *
layout_known_file(const char *name)
{
    const KnownFile *file = KNOWN_FILES;

    while (file->name != NULL && !layout_same_name(name, file->name))
        file++;
    return file->name == NULL ? NULL : file;
}

Kind
layout_kind_of_file(const char *label)
{
    const KnownFile *known = layout_known_file(path_name(label));
    g_auto(GStrv) parts = g_strsplit(label, "/", -1);
    Suffix suffix = {KIND_COUNT, NULL, 0};
    bool is_prose = layout_read_suffix(path_name(label), &suffix);

    if (known != NULL)
        return known->kind;
    for (guint i = g_strv_length(parts); i-- > 0 && suffix.kind == KIND_COUNT;) {
        const KindFolder *folder = layout_kind_folder(parts[i]);

        if (folder != NULL && folder->kind < KIND_SKILL && (is_prose || ends_with(label, ".toml")))
            return folder->kind;
    }
    return suffix.kind;
}

bool
layout_knows_file(const char *label)
{
    return layout_kind_of_file(label) != KIND_COUNT;
}

bool
layout_is_decoy(const char *name)
{
    return *name == '.' || is_among(name, DECOYS);
}

bool
layout_is_private(const char *name)
{
    const ToolFolder *folder = TOOL_FOLDERS;

    while (folder->name != NULL && !g_str_equal(name, folder->name))
        folder++;
    return folder->name != NULL || is_among(name, PRIVATE) ||
           (g_str_has_prefix(name, ".env.") && !ends_with(name, ".example"));
}

GPtrArray *
layout_content_names(void)
{
    GPtrArray *names = g_ptr_array_new();

    g_ptr_array_add(names, (char *)ROOT_FOLDER);
    for (const KindFolder *folder = KIND_FOLDERS; folder->name != NULL; folder++)
        g_ptr_array_add(names, (char *)folder->name);
    for (const KnownFile *file = KNOWN_FILES; file->name != NULL; file++)
        g_ptr_array_add(names, (char *)file->name);
    return names;
}

static const TreeEntry *
find_entry(Tree *tree, const char *folder, const char *name, bool is_folder)
{
    const GPtrArray *entries = tree_list(tree, folder);
    const TreeEntry *found = NULL;

    for (guint i = 0; i < entries->len; i++) {
        const TreeEntry *entry = entries->pdata[i];

        if (entry->is_folder == is_folder && layout_same_name(entry->name, name) &&
            (found == NULL || g_str_equal(entry->name, name)))
            found = entry;
    }
    return found;
}

const TreeEntry *
layout_find_file(Tree *tree, const char *folder, const char *name)
{
    return find_entry(tree, folder, name, false);
}

const TreeEntry *
layout_find_folder(Tree *tree, const char *folder, const char *name)
{
    return find_entry(tree, folder, name, true);
}

char *
layout_label(const Source *source)
{
    g_autofree char *location = url_without_secrets(source->location);

    if (source->kind != SOURCE_PATH)
        location[strcspn(location, "?")] = '\0';
    while (strlen(location) > 1 && g_str_has_suffix(location, "/"))
        location[strlen(location) - 1] = '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(WRAPPINGS) && source->kind != SOURCE_PATH; i++) {
        if (ends_with(location, WRAPPINGS[i]))
            location[strlen(location) - strlen(WRAPPINGS[i])] = '\0';
    }
    return path_join(location, source->subpath == NULL ? "" : source->subpath);
}

char *
layout_name_of_label(const char *label)
{
    g_auto(GStrv) parts = g_strsplit_set(label, "/:", -1);
    guint count = g_strv_length(parts);
    Suffix suffix = {KIND_COUNT, NULL, 0};

    if (count == 0)
        return package_name_from(label);
    char *last = parts[count - 1];
    bool generic =
        layout_kind_folder(last) != NULL || layout_known_file(last) != NULL || *last == '.';
    if (layout_read_suffix(last, &suffix))
        last[suffix.stem_size] = '\0';
    if (!generic || count == 1)
        return package_name_from(last);
    g_autofree char *joined = g_strconcat(parts[count - 2], "-", last, NULL);
    g_autofree char *slug = text_slug(joined);
    return package_name_from(slug);
}
