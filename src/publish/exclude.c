#include "publish/exclude.h"

#include "base/glob.h"
#include "base/path.h"

#include <string.h>

#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
#define KEY_LINE_LENGTH 60
#define KEY_HEADER_BYTES 256

static bool
matches_any(const char *const *patterns, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);

    while (*patterns != NULL && !g_pattern_match_simple(*patterns, lower))
        patterns++;
    return *patterns != NULL;
}

bool
is_secret_name(const char *name)
{
    static const char *const samples[] = {"*.example", "*.sample", "*.template", "*.pub", NULL};
    static const char *const secrets[] = {
        ".env",
        ".env.*",
        ".env-*",
        "*.env",
        ".envrc",
        ".dev.vars",
        "*.key",
        "*.pem",
        "*.p12",
        "*.pfx",
        "*.jks",
        "*.ppk",
        "id_rsa*",
        "id_dsa*",
        "id_ecdsa*",
        ".ssh",
        ".aws",
        ".gnupg",
        "id_ed25519*",
        ".npmrc",
        ".netrc",
        ".pypirc",
        ".git-credentials",
        "credentials.json",
        ".credentials.json",
        "settings.local.json",
        NULL,
    };

    return matches_any(secrets, name) && !matches_any(samples, name);
}

bool
holds_private_key(Slice text)
{
    const char *end = text.data + text.size;

    for (const char *mark; (mark = slice_find(text, "PRIVATE KEY-----")) != NULL;) {
        size_t run = 0;

        for (const char *c = mark; c < end && c - mark < KEY_HEADER_BYTES; c++) {
            run = *c != '\0' && strchr(BASE64, *c) != NULL ? run + 1 : 0;
            if (run == KEY_LINE_LENGTH)
                return true;
        }
        text = (Slice){mark + 1, (size_t)(end - mark - 1)};
    }
    return false;
}

bool
is_litter_name(const char *name)
{
    static const char *const litter[] = {
        ".hg",          ".svn",        ".openpackage", "openpackage.index.yml",
        "node_modules", "__pycache__", ".ds_store",    ".venv",
        "thumbs.db",    ".*.swp",      "*~",           NULL,
    };

    return matches_any(litter, name);
}

static bool
pattern_names(char *pattern, const char *path, bool is_folder)
{
    if (g_str_has_suffix(pattern, "/")) {
        if (!is_folder)
            return false;
        pattern[strlen(pattern) - 1] = '\0';
    }
    if (strchr(pattern, '/') == NULL)
        return glob_match(pattern, path_name(path));
    return glob_match(pattern + (*pattern == '/'), path);
}

bool
gitignore_names(Slice patterns, const char *path, bool is_folder)
{
    bool ignored = false;

    patterns = slice_without_bom(patterns);
    for (Slice line; slice_next_line(&patterns, &line);) {
        g_autofree char *pattern = slice_dup(slice_trim(line));
        bool negated = *pattern == '!';

        if (*pattern != '#' && *pattern != '\0' &&
            pattern_names(pattern + negated, path, is_folder))
            ignored = !negated;
    }
    return ignored;
}
