#include "author/propose.h"

#include "author/header.h"
#include "author/items.h"
#include "author/setting-file.h"
#include "base/path.h"
#include "package/layout.h"

#include <string.h>

static bool
has_rules(const Setting *whole, const Setting *part)
{
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        for (guint i = 0; i < part->rules[verdict]->len; i++) {
            if (!strings_contain(whole->rules[verdict], part->rules[verdict]->pdata[i]))
                return false;
        }
    }
    return true;
}

/* Rules are a set, so the edits of several copies need no merge. */
static bool
push_rules(const Proposer *proposer, const Proposal *proposal, const CopyEdit *edit, GError **error)
{
    g_autoptr(GPtrArray) old = carry_read_settings(edit, edit->before);
    g_autoptr(GPtrArray) new = carry_read_settings(edit, edit->after);
    g_autofree char *copy = claim_describe(edit->claim);
    g_autofree char *source = changeset_show(proposer->changes, proposal->package, proposal->path);

    if (!proposal->focused)
        return true;
    if (old->len != 1 || new->len != (edit->after != NULL) ||
        !has_rules(edit->source->setting, ((const Item *)old->pdata[0])->setting))
        return fail(error, E_INVALID, "this tool's rule stands for no single rule of the source");
    if (edit->after != NULL)
        wish_take(proposer->changes->takings, proposal->copy);
    changeset_tell(proposer->changes, edit->after == NULL ? "pushed a deletion in" : "pushed", copy,
                   "to", source);
    return setting_swap_rules(proposer->changes, proposal->package, proposal->path,
                              ((const Item *)old->pdata[0])->setting,
                              new->len == 0 ? NULL : ((const Item *)new->pdata[0])->setting, error);
}

/* For a file that is copied, or converted by a flow that has no way back: the edit's lines. */
static GBytes *
carry_lines(const CopyEdit *edit, const Proposal *proposal, GError **error)
{
    bool conflict = false;
    GBytes *text =
        header_merge(proposal->path, edit->before, proposal->base, edit->after, &conflict);

    if (!conflict)
        return text;
    g_bytes_unref(text);
    fail(error, E_INVALID, "the edited lines are not in the source as they stand here");
    return NULL;
}

/* Where a rule, command or agent lies as universal Markdown, for one tool or with NULL for all. */
static char *
markdown_path(const Item *item, const char *tool)
{
    size_t stem = strlen(item->path) - strlen(layout_suffix_of(item->path));

    return g_strdup_printf("%.*s%s%s.md", (int)stem, item->path, tool == NULL ? "" : ".",
                           tool == NULL ? "" : tool);
}

static bool
propose_prose(const Proposer *proposer, Proposal proposal, const CopyEdit *edit, GError **error)
{
    const Item *source = edit->source;
    bool universal = false;
    g_autoptr(GBytes) text = carry_prose(edit, &universal, error);
    bool variant = proposer->variants && source->only_for == NULL;

    if (text == NULL)
        return false;
    if (variant && (source->kind >= KIND_SKILL || edit->platform == NULL))
        return fail(error, E_INVALID, "only a rule, command or agent can differ by tool");
    g_autofree char *path = markdown_path(source, variant ? edit->platform->id : NULL);
    if (g_bytes_equal(text, proposal.base) && !g_bytes_equal(edit->before, edit->after))
        return fail(error, E_INVALID, "it changes nothing that the source can hold");
    if (variant) {
        proposal.path = path;
        proposal.base = NULL;
    } else if (universal && source->kind < KIND_SKILL && !g_str_equal(path, source->path)) {
        proposal.rename = path;
    }
    proposal.text = text;
    proposals_add(proposer->proposals, &proposal);
    return true;
}

static bool
propose_setting(const Proposer *proposer, Proposal proposal, const CopyEdit *edit, GError **error)
{
    g_autoptr(Node) universal = setting_to_node(edit->source);
    g_autoptr(GBytes) base = json_bytes(universal);
    g_autoptr(GBytes) text = carry_setting(edit, error);

    if (text == NULL)
        return false;
    if (g_bytes_equal(text, base) && !g_bytes_equal(edit->before, edit->after))
        return fail(error, E_INVALID, "it changes nothing that the source can hold");
    proposal.setting = edit->source;
    proposal.base = base;
    proposal.text = text;
    proposals_add(proposer->proposals, &proposal);
    return true;
}

bool
propose_edit(const Proposer *proposer, Proposal proposal, const CopyEdit *edit, GError **error)
{
    const Item *source = edit->source;
    const Claim *claim = edit->claim;
    bool is_text = claim->kind == OUTPUT_FILE || claim->kind == OUTPUT_SECTION;
    Kind kind = source == NULL ? KIND_FILE : source->kind;
    g_autoptr(GBytes) base = NULL;

    if (!changeset_read(proposer->changes, proposal.package, proposal.path, &base, error))
        return false;
    proposal.base = base;
    if (!is_text && kind == KIND_PERMISSION)
        return push_rules(proposer, &proposal, edit, error);
    if (!is_text && (kind == KIND_MCP || kind == KIND_HOOK))
        return propose_setting(proposer, proposal, edit, error);
    bool is_sidecar = g_strcmp0(claim->from.conversion, "skill") == 0 && source != NULL &&
                      !g_str_equal(path_name(claim->path), SKILL_FILE);
    if (!is_text || is_sidecar || base == NULL || (kind > KIND_INSTRUCTIONS && kind < KIND_IGNORE))
        return fail(error, E_INVALID, "outfit makes it up, and has no way back from it");
    if (kind <= KIND_INSTRUCTIONS && (edit->platform != NULL || claim->kind == OUTPUT_SECTION))
        return propose_prose(proposer, proposal, edit, error);

    g_autoptr(GBytes) text = edit->after == NULL ? NULL : carry_lines(edit, &proposal, error);
    if (text == NULL && edit->after != NULL)
        return false;
    proposal.text = text;
    proposals_add(proposer->proposals, &proposal);
    return true;
}
