#include "plan/ignore.h"

#include "base/conflict.h"
#include "base/limits.h"
#include "base/path.h"
#include "doc/section.h"
#include "plan/planner.h"

#include <string.h>

#define BLOCK_NAME "generated files"

/* The pattern that matches this path, and nothing else. */
static char *
pattern_for(Slice path)
{
    GString *pattern = g_string_new("/");

    for (size_t i = 0; i < path.size; i++) {
        if (strchr("*?[", path.data[i]) != NULL || (path.data[i] == ' ' && i + 1 == path.size))
            g_string_append_c(pattern, '\\');
        g_string_append_c(pattern, path.data[i]);
    }
    return g_string_free(pattern, FALSE);
}

static GHashTable *
set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static bool
covers_folder_of(GHashTable *lines, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;) {
        g_autofree char *pattern = pattern_for(slice_between(path, slash + 1));

        if (g_hash_table_contains(lines, pattern))
            return true;
    }
    return false;
}

bool
ignore_block_covers(GHashTable *lines, const char *path)
{
    g_autofree char *pattern = pattern_for(slice_of(path));

    return g_hash_table_contains(lines, pattern) || covers_folder_of(lines, path);
}

/* The block's lines in their order, without git's conflict markers. */
static GPtrArray *
read_lines(Ledger *ledger)
{
    g_autoptr(GBytes) text = fs_read_at(ledger->root, IGNORE_PATH, LIMIT_CONFIG_BYTES, NULL);
    g_autoptr(SharedFile) file = shared_file_new(IGNORE_PATH, text);
    GPtrArray *lines = strings_new();
    ConflictSide side = SIDE_BOTH;
    Found found;

    shared_file_find(file, &(Claim){.kind = OUTPUT_SECTION, .address = BLOCK_NAME}, true, &found,
                     NULL);
    for (Slice line; slice_next_line(&found.text, &line);) {
        if (!conflict_step(line, &side) && side != SIDE_BASE && line.size > 0)
            g_ptr_array_add(lines, slice_dup(line));
    }
    return lines;
}

GHashTable *
ignore_block_read(Ledger *ledger)
{
    g_autoptr(GPtrArray) lines = read_lines(ledger);
    GHashTable *set = set_new();

    for (guint i = 0; i < lines->len; i++)
        g_hash_table_add(set, g_strdup(lines->pdata[i]));
    return set;
}

/* The length, with its slash, of the folder that stands for `claim` and its kin, or 0. */
static size_t
unit_length(const Claim *claim)
{
    const char *plugin = path_below(claim->path, PLUGINS_PATH);
    const char *slash = plugin == NULL ? NULL : strchr(plugin, '/');

    if (slash == NULL && claim->from.item != NULL && g_str_has_suffix(claim->path, "/" SKILL_FILE))
        slash = strrchr(claim->path, '/');
    return slash == NULL ? 0 : (size_t)(slash + 1 - claim->path);
}

/* One line for each skill or plugin that is wholly outfit's, and one for every other file. */
static GHashTable *
patterns_for(const GPtrArray *claims, bool everything)
{
    g_autoptr(GHashTable) folders = set_new();
    GHashTable *patterns = set_new();

    for (guint i = 0; i < claims->len && everything; i++) {
        const Claim *claim = claims->pdata[i];

        if (claim->kind == OUTPUT_FILE && unit_length(claim) > 0)
            g_hash_table_add(folders, pattern_for((Slice){claim->path, unit_length(claim)}));
    }
    for (guint i = 0; i < claims->len; i++) {
        const Claim *claim = claims->pdata[i];

        for (const char *slash = claim->path; claim->adopted && (slash = strchr(slash + 1, '/'));) {
            g_autofree char *folder = pattern_for(slice_between(claim->path, slash + 1));

            g_hash_table_remove(folders, folder);
        }
    }
    for (guint i = 0; i < claims->len; i++) {
        const Claim *claim = claims->pdata[i];

        if (claim->kind != OUTPUT_FILE || claim->adopted || !(everything || claim->untracked))
            continue;
        if (!covers_folder_of(folders, claim->path))
            g_hash_table_add(patterns, pattern_for(slice_of(claim->path)));
        else if (unit_length(claim) > 0)
            g_hash_table_add(patterns, pattern_for((Slice){claim->path, unit_length(claim)}));
    }
    return patterns;
}

static GPtrArray *
future_claims(const Plan *plan)
{
    const GPtrArray *owners = ledger_owners(plan->ledger);
    GPtrArray *claims = g_ptr_array_new();

    for (guint i = 0; i < owners->len; i++) {
        const char *name = ((const Owner *)owners->pdata[i])->name;

        if (!plan_is_involved(plan, name))
            g_ptr_array_extend(claims, (GPtrArray *)ledger_claims(plan->ledger, name), NULL, NULL);
    }
    for (guint i = 0; i < plan->survey->wants->len; i++) {
        Want *want = plan->survey->wants->pdata[i];

        if (want->claimed)
            g_ptr_array_add(claims, &want->claim);
    }
    return claims;
}

/* outfit's lines, sorted, and then any that the user has put among them. */
static char *
write_body(const Plan *plan)
{
    Ledger *ledger = plan->ledger;
    g_autoptr(GPtrArray) claims = future_claims(plan);
    g_autoptr(GHashTable) now = patterns_for(claims, plan->wish->gitignore);
    g_autoptr(GHashTable) before =
        patterns_for(ledger_claims(ledger, NULL), ledger_ignores_outputs(ledger));
    g_autoptr(GPtrArray) found = read_lines(ledger);
    g_autoptr(GPtrArray) lines = sorted_keys(now);

    for (guint i = 0; i < found->len; i++) {
        if (!g_hash_table_contains(now, found->pdata[i]) &&
            !g_hash_table_contains(before, found->pdata[i]))
            g_ptr_array_add(lines, found->pdata[i]);
    }
    return strings_join(lines, "\n");
}

bool
plan_ignore_block(Plan *plan, GError **error)
{
    if (!plan_is_involved(plan, OUTFIT_ITSELF))
        return true;

    g_autofree char *body = write_body(plan);
    if (*body != '\0') {
        Output *block = output_new_section(IGNORE_PATH, BLOCK_NAME, body);

        outputs_add(plan->own_outputs, block, &(Provenance){.owner = OUTFIT_ITSELF});
        if (!survey_add_output(plan->survey, block, error))
            return false;
    }

    /* The new body holds all that the user wrote in the old one, so there is nothing to merge. */
    const GPtrArray *parts = survey_find(plan->survey, IGNORE_PATH)->parts;
    for (guint i = 0; i < length_of(parts); i++) {
        Slot *slot = parts->pdata[i];
        const Want *want = slot_winner(slot);

        if (claims_find_owner(slot->last, OUTFIT_ITSELF) != NULL ||
            (want != NULL && g_str_equal(want->output->owner, OUTFIT_ITSELF)))
            slot->damaged = slot->overwrite = true;
    }
    return true;
}
