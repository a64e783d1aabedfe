/* MCP servers, hooks and permission rules, once their files have been read. */
#include "author/linter.h"

#include "author/setting-file.h"
#include "base/path.h"
#include "dialect/hook-event.h"
#include "dialect/reference.h"

#include <string.h>

#define WORD_ENDS " \t\n\"';|&)<>"

typedef struct {
    const Linter *linter;
    const Item *item;
    Slice text; /* Of its file. */
} Entry;

/* The line on which the file first has `text`. */
static guint
line_of(const Entry *entry, const char *text)
{
    const char *found = slice_find(entry->text, text);

    return found == NULL ? 1 : slice_line_at(entry->text, (size_t)(found - entry->text.data));
}

#define REPORT(entry, severity, near, ...) \
    lint_report((entry)->linter, severity, (entry)->item->path, line_of(entry, near), __VA_ARGS__)

static bool
is_own(const Entry *entry)
{
    return g_str_equal(entry->linter->package->name, OWN_CONTENT);
}

static void
check_script(const Entry *entry, const char *word, bool in_project)
{
    g_autofree char *path = g_strndup(word, strcspn(word, WORD_ENDS));
    g_autofree char *project_file = workspace_path(entry->linter->workspace, path);
    g_autofree char *folder = path_parent(entry->item->path);
    g_autofree char *beside = path_join(folder, path);

    if (strpbrk(path, "$*{`\\") != NULL || lint_has_file(entry->linter, path) ||
        (in_project && (lint_has_file(entry->linter, beside) ||
                        fs_stamp_target(AT_FDCWD, project_file).type != FS_ABSENT)))
        return;
    /* Another's project may well have the file. */
    REPORT(entry, in_project && !is_own(entry) ? LINT_WARNING : LINT_ERROR, path,
           "%s needs %s, which is not there", entry->item->name, path);
}

/* `command` may be NULL. */
static void
check_scripts(const Entry *entry, const char *command)
{
    Slice rest = slice_of(command == NULL ? "" : command);

    if (slice_has_prefix(rest, "./"))
        check_script(entry, command + strlen("./"), true);
    for (Reference reference; reference_next(&rest, false, &reference);) {
        bool in_project = reference.kind == REFERENCE_PROJECT && is_own(entry);
        const char *path = rest.data + (*rest.data == '"');

        if ((reference.kind == REFERENCE_PLUGIN_ROOT || in_project) && *path == '/')
            check_script(entry, path + 1, in_project);
    }
}

static void
check_server(const Entry *entry, const Server *server)
{
    const char *scheme = server->url == NULL ? NULL : g_uri_peek_scheme(server->url);
    static const char *const SCHEMES[] = {"http", "https", "ws", "wss", NULL};

    if (server->url != NULL && *server->url != '$' &&
        (scheme == NULL || !g_strv_contains(SCHEMES, scheme)))
        REPORT(entry, LINT_ERROR, server->url,
               "the url of %s has to start with https:// or http://", entry->item->name);
    if (server->command != NULL && length_of(server->args) == 0 &&
        strchr(server->command, ' ') != NULL)
        REPORT(entry, LINT_WARNING, server->command,
               "`command` is one program, which no shell splits; put the rest in `args`");
    check_scripts(entry, server->command);
    for (guint i = 0; i < length_of(server->args); i++) {
        if (!g_str_has_prefix(server->args->pdata[i], "./"))
            check_scripts(entry, server->args->pdata[i]);
    }
}

static void
check_hook(const Entry *entry, const Hook *hook)
{
    bool has_pattern = hook->matcher != NULL && !g_str_equal(hook->matcher, "*");
    g_autoptr(GRegex) pattern = has_pattern ? g_regex_new(hook->matcher, 0, 0, NULL) : NULL;

    if (g_str_equal(hook->form, UNIVERSAL_FORM) && hook_event_find(hook->event) == NULL)
        REPORT(entry, LINT_WARNING, hook->event,
               "%s is no event that tools share, so most never run this hook", hook->event);
    if (has_pattern && pattern == NULL)
        REPORT(entry, LINT_ERROR, hook->matcher, "the matcher is not a regular expression");
    for (guint i = 0; i < hook->handlers->len; i++)
        check_scripts(entry, ((const Handler *)hook->handlers->pdata[i])->command);
}

static void
check_secrets(const Entry *entry)
{
    g_autoptr(Node) value = setting_to_node(entry->item);
    Secret secret;

    if (!setting_find_secret(value, slice_of(""), &secret))
        return;
    g_autofree char *text = slice_dup(secret.text);
    REPORT(entry, LINT_ERROR, text, "%s holds %s; refer to a variable, as in ${NAME}",
           entry->item->name, secret.kind);
}

static void
check_rules(const Entry *entry, const Setting *setting)
{
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        for (guint i = 0; i < length_of(setting->rules[verdict]); i++) {
            const char *rule = setting->rules[verdict]->pdata[i];

            if (strchr(rule, '(') != NULL && !g_str_has_suffix(rule, ")"))
                REPORT(entry, LINT_ERROR, rule, "the rule %s lacks its closing bracket", rule);
        }
    }
}

void
lint_setting(const Linter *linter, const Item *item)
{
    g_autoptr(GBytes) text = item->content == NULL ? NULL : content_read(item->content, NULL);
    Entry entry = {linter, item, slice_of_bytes(text)};

    if (item->kind == KIND_MCP)
        check_server(&entry, &item->setting->server);
    if (item->kind == KIND_HOOK)
        check_hook(&entry, &item->setting->hook);
    if (item->kind == KIND_MCP || item->kind == KIND_HOOK)
        check_secrets(&entry);
    check_rules(&entry, item->setting);
}
