/* Permission rules, in both directions. A tool never ends up allowing more than the rules say. */
#include "dialect/reader.h"
#include "dialect/rule-syntax.h"
#include "dialect/template.h"
#include "dialect/writer.h"

#define ITEM_NAME "rules"
#define REGEX_SPECIALS "\\^$.|?*+()[]{}"

/* Past this many stricter rules, comparing each pair would take long, so all count as overlapping.
 */
#define MOST_COMPARED_RULES 2000

/* The forms by tool and reach: the verdict's own, or else those that all verdicts share. */
static const Node *
forms_of(const Node *options, Verdict verdict)
{
    const Node *own = node_get(node_get(options, verdict_key(verdict)), "forms");

    if (node_get(options, verdict_key(verdict)) == NULL)
        return NULL;
    return own != NULL ? own : node_get(options, "forms");
}

static bool
speaks_universal(const Node *options)
{
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (node_get(options, verdict_key(verdict)) != NULL)
            return false;
    }
    return true;
}

/* Converts between a rule's text and what stands for it in the tool's form. */
static char *
convert_text(const Node *options, Reach reach, const char *text, bool to_tool)
{
    const char *separator = node_get_text(options, "mcpSeparator");
    bool regex = node_get_bool(options, "regex", false);
    GString *out = g_string_new(NULL);

    for (const char *c = text; *c != '\0'; c++) {
        if (regex && to_tool && strchr(REGEX_SPECIALS, *c) != NULL)
            g_string_append_c(out, '\\');
        if (regex && !to_tool && strchr(REGEX_SPECIALS, *c) != NULL &&
            (*c != '\\' || *++c == '\0' || g_ascii_isalnum(*c)))
            return g_string_free(out, TRUE); /* A real expression, which no rule can say. */
        g_string_append_c(out, *c);
    }
    if (reach == REACH_TOOL && separator != NULL)
        g_string_replace(out, to_tool ? "__" : separator, to_tool ? separator : "__", 1);
    return g_string_free(out, FALSE);
}

/* The form that says `rule`. Only a rule that restricts may take one that covers more. */
static const Node *
find_form(const Node *forms, const PermissionRule *rule, Verdict verdict)
{
    const Node *of_tool = node_get(forms, rule->tool);
    bool restricts = verdict != VERDICT_ALLOW;

    if (of_tool == NULL && restricts && g_str_equal(rule->tool, "Write"))
        of_tool = node_get(forms, "Edit");

    const Node *form = node_get(of_tool, reach_key(rule->reach));
    if (form == NULL && (rule->reach == REACH_WORD || (rule->reach == REACH_EXACT && restricts)))
        form = node_get(of_tool, reach_key(REACH_PREFIX));
    return form;
}

/* A form is one or more elements of a list or, where the verdict has a `value`, the keys that lead
 * to it. */
static bool
add_filled(const SettingWriter *writer, Verdict verdict, const Node *form, const char *text)
{
    const Node *place = node_get(writer->options, verdict_key(verdict));
    const Node *value = node_get(place, "value");
    g_autoptr(Node) filled = template_fill(form, text);

    if (!writer_is_inert(writer, filled))
        return false;
    if (value == NULL) {
        bool several = filled->kind == NODE_LIST;

        for (guint i = 0; i < (several ? node_length(filled) : 1); i++)
            writer_add(writer, PIECE_ELEMENT, node_get(place, "key"), NULL,
                       node_copy(several ? node_at(filled, i) : filled));
        return true;
    }

    g_autoptr(GPtrArray) keys = node_strings(node_get(place, "key"));
    g_ptr_array_extend_and_steal(keys, node_strings(filled));

    g_autoptr(Node) key = node_new_strings(keys);
    writer_add(writer, PIECE_ENTRY, key, NULL, node_copy(value));
    return true;
}

static bool
write_rule(const SettingWriter *writer, Verdict verdict, const PermissionRule *rule)
{
    const Node *form = find_form(forms_of(writer->options, verdict), rule, verdict);
    g_autofree char *text = convert_text(writer->options, rule->reach, rule->text, true);

    if (form == NULL || !add_filled(writer, verdict, form, text))
        return false;
    if (rule->reach != REACH_PATH || verdict == VERDICT_ALLOW || strchr(text, '/') != NULL)
        return true;

    g_autofree char *at_any_depth = g_strconcat("**/", text, NULL);
    return add_filled(writer, verdict, form, at_any_depth);
}

static bool
overlaps_any(const PermissionRule *rule, const GPtrArray *others)
{
    for (guint i = 0; i < others->len; i++) {
        if (i == MOST_COMPARED_RULES || permission_rules_overlap(rule, others->pdata[i]))
            return true;
    }
    return false;
}

/* Whether a stricter rule already covers all that `rule` does, judging by their starts. */
static bool
is_shadowed(const PermissionRule *rule, const GPtrArray *stricter)
{
    for (guint i = 0; i < MIN(stricter->len, MOST_COMPARED_RULES); i++) {
        const PermissionRule *other = stricter->pdata[i];

        if (other->reach <= REACH_PREFIX && g_str_equal(other->tool, rule->tool) &&
            (other->reach == REACH_ALL || g_str_has_prefix(rule->text, other->text)))
            return true;
    }
    return false;
}

typedef struct {
    GPtrArray *written;  /* PermissionRule*, stricter than the verdict at hand. */
    GPtrArray *left_out; /* Likewise. */
} Limits;

static void
write_verdict(const SettingWriter *writer, Verdict verdict, Limits *limits)
{
    const GPtrArray *texts = writer->item->setting->rules[verdict];
    g_autoptr(GPtrArray) written = g_ptr_array_new();
    bool last_wins = node_get_bool(writer->options, "lastWins", false);

    for (guint i = 0; i < length_of(texts); i++) {
        const char *text = texts->pdata[i];
        g_autoptr(PermissionRule) rule = permission_rule_parse(text);

        if (last_wins && is_shadowed(rule, limits->written))
            continue;
        if (verdict == VERDICT_ALLOW && last_wins) {
            writer_lose(writer, "allow rules are left out, as they would override deny rules");
            break;
        }
        if (verdict == VERDICT_ALLOW && overlaps_any(rule, limits->left_out)) {
            writer_lose(writer, "allow %s is left out with the rule that limits it", text);
        } else if (write_rule(writer, verdict, rule)) {
            g_ptr_array_add(written, g_steal_pointer(&rule));
        } else {
            writer_lose(writer, "%s %s is left out: the tool has no such rule",
                        verdict_key(verdict), text);
            if (verdict != VERDICT_ALLOW)
                g_ptr_array_add(limits->left_out, g_steal_pointer(&rule));
        }
    }
    g_ptr_array_extend(limits->written, written, NULL, NULL);
}

/* For a tool that rejects its config if a list is missing. */
static void
add_empty_lists(const SettingWriter *writer)
{
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        const Node *key = node_get(node_get(writer->options, verdict_key(verdict)), "key");

        if (key != NULL)
            writer_add(writer, PIECE_SCAFFOLD, key, NULL, node_new_list());
    }
}

static void
write_translated(const SettingWriter *writer, Verdict laxest)
{
    g_autoptr(GPtrArray) written =
        g_ptr_array_new_with_free_func((GDestroyNotify)permission_rule_free);
    g_autoptr(GPtrArray) left_out =
        g_ptr_array_new_with_free_func((GDestroyNotify)permission_rule_free);
    g_autoptr(GPtrArray) ordered = pieces_new();
    Limits limits = {written, left_out};

    /* The strictest are decided first, but stand last unless the first match wins. */
    for (int verdict = VERDICT_DENY; verdict >= (int)laxest; verdict--) {
        SettingWriter part = *writer;

        part.pieces = pieces_new();
        write_verdict(&part, (Verdict)verdict, &limits);
        if (node_get_bool(writer->options, "firstWins", false)) {
            g_ptr_array_extend_and_steal(ordered, part.pieces);
        } else {
            g_ptr_array_extend_and_steal(part.pieces, g_steal_pointer(&ordered));
            ordered = part.pieces;
        }
    }
    if (ordered->len > 0 && node_get_bool(writer->options, "needsLists", false))
        add_empty_lists(writer);
    g_ptr_array_extend_and_steal(writer->pieces, g_steal_pointer(&ordered));
}

bool
permissions_write(const SettingWriter *writer)
{
    Verdict laxest = writer->no_exec ? VERDICT_ASK : VERDICT_ALLOW;
    guint before = writer->pieces->len;

    if (!speaks_universal(writer->options)) {
        write_translated(writer, laxest);
        return writer->pieces->len > before;
    }

    g_autoptr(Node) key = writer->launcher == NULL ? NULL : node_new_string("permissions");
    for (Verdict verdict = laxest; verdict < VERDICT_COUNT; verdict++) {
        const GPtrArray *rules = writer->item->setting->rules[verdict];

        for (guint i = 0; i < length_of(rules); i++)
            writer_add(writer, PIECE_ELEMENT, key, verdict_key(verdict),
                       node_new_string(rules->pdata[i]));
    }
    return writer->pieces->len > before;
}

/* The text in `written` if it fits `form`, or any of the several that it lists. */
static char *
match_form(const Node *form, const Node *written)
{
    char *found = NULL;

    if (!node_is(form, NODE_LIST) || written->kind == NODE_LIST)
        return template_match(form, written);
    for (guint i = 0; found == NULL && i < node_length(form); i++)
        found = template_match(node_at(form, i), written);
    return found;
}

/* The universal rule that `written` is a form of, or NULL. */
static char *
rule_of_form(const Node *options, Verdict verdict, const Node *written)
{
    const Node *forms = forms_of(options, verdict);

    for (Reach reach = 0; reach < REACH_OTHER; reach++) {
        for (guint i = 0; node_is(forms, NODE_MAP) && i < node_length(forms); i++) {
            const Node *of_tool = node_at(forms, i);
            g_autofree char *found = match_form(node_get(of_tool, reach_key(reach)), written);
            g_autofree char *text =
                found == NULL ? NULL : convert_text(options, reach, found, false);
            g_autofree char *rule =
                text == NULL ? NULL : permission_rule_format(of_tool->key, reach, text);
            g_autoptr(PermissionRule) parsed = rule == NULL ? NULL : permission_rule_parse(rule);

            if (parsed != NULL && (parsed->reach == reach || parsed->reach == REACH_OTHER ||
                                   (parsed->reach == REACH_WORD && reach == REACH_PREFIX)))
                return g_steal_pointer(&rule);
        }
    }
    return NULL;
}

typedef struct {
    const SettingReader *reader;
    Verdict verdict;
    GPtrArray *rules;
    GPtrArray *allowed; /* Emptied if a rule that might limit them cannot be read. */
} RuleReader;

/* In some tools the verdicts share one list. */
static bool
is_of_other_verdict(const RuleReader *rules, const Node *written)
{
    const Node *options = rules->reader->options;
    const Node *key = node_get(node_get(options, verdict_key(rules->verdict)), "key");

    for (Verdict other = 0; key != NULL && other < VERDICT_COUNT; other++) {
        const Node *other_key = node_get(node_get(options, verdict_key(other)), "key");
        bool shares = other != rules->verdict && other_key != NULL && node_equal(key, other_key);
        g_autofree char *rule = shares ? rule_of_form(options, other, written) : NULL;

        if (rule != NULL)
            return true;
    }
    return false;
}

static void
read_rule(const RuleReader *rules, const Node *written, const Node *at)
{
    const Node *options = rules->reader->options;
    g_autofree char *text = speaks_universal(options)
                                ? g_strdup(node_text(written))
                                : rule_of_form(options, rules->verdict, written);
    g_autoptr(PermissionRule) rule = text == NULL ? NULL : permission_rule_parse(g_strstrip(text));

    if (rule != NULL) {
        /* The several forms of one rule stand side by side. */
        if (rules->rules->len == 0 ||
            !g_str_equal(text, rules->rules->pdata[rules->rules->len - 1]))
            g_ptr_array_add(rules->rules, g_steal_pointer(&text));
        return;
    }
    if (is_of_other_verdict(rules, written))
        return;
    reader_warn(rules->reader, at, "skipped: this is no rule like Bash(git push:*)");
    if (length_of(rules->allowed) > 0) {
        reader_warn(rules->reader, at, "the allow rules are skipped too, as it may limit them");
        g_ptr_array_set_size(rules->allowed, 0);
    }
}

/* Reads each entry below `node` that holds `value`. `keys` lead to `node`. */
static void
read_entries(const RuleReader *rules, const Node *node, const Node *value, GPtrArray *keys)
{
    if (node != NULL && node_equal(node, value)) {
        g_autoptr(Node) written = node_new_strings(keys);

        read_rule(rules, written, node);
    }
    for (guint i = 0; node_is(node, NODE_MAP) && i < node_length(node); i++) {
        g_ptr_array_add(keys, g_strdup(node_at(node, i)->key));
        read_entries(rules, node_at(node, i), value, keys);
        g_ptr_array_remove_index(keys, keys->len - 1);
    }
}

static GPtrArray *
read_verdict(const SettingReader *reader, const Node *document, Verdict verdict, GPtrArray *allowed)
{
    const Node *place = node_get(reader->options, verdict_key(verdict));
    const Node *wrapped = reader_field(document, KEYS("permissions"));
    const Node *found = place == NULL ? NULL : reader_find(document, node_get(place, "key"));
    RuleReader rules = {reader, verdict, strings_new(), allowed};
    g_autoptr(GPtrArray) keys = strings_new();

    if (speaks_universal(reader->options))
        found = reader_field(wrapped != NULL ? wrapped : document, KEYS(verdict_key(verdict)));
    if (node_get(place, "value") != NULL)
        read_entries(&rules, found, node_get(place, "value"), keys);
    else if (found != NULL && found->kind != NODE_LIST)
        read_rule(&rules, found, found);
    else
        for (guint i = 0; i < node_length(found); i++)
            read_rule(&rules, node_at(found, i), node_at(found, i));
    return rules.rules;
}

void
permissions_read(const SettingReader *reader, const Node *document)
{
    GPtrArray **rules = reader_add(reader, ITEM_NAME)->setting->rules;

    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        rules[verdict] = read_verdict(reader, document, verdict, rules[VERDICT_ALLOW]);
    if (rules[VERDICT_ALLOW]->len + rules[VERDICT_ASK]->len + rules[VERDICT_DENY]->len == 0)
        g_ptr_array_remove_index(reader->items, reader->items->len - 1);
    if (reader->options != NULL)
        return;

    const Node *wrapped = reader_field(document, KEYS("permissions"));
    g_autoptr(Node) rest =
        reader_rest(wrapped != NULL ? wrapped : document, KEYS("allow", "ask", "deny", "$schema"));
    for (guint i = 0; i < node_length(rest); i++)
        reader_warn(reader, node_get(wrapped != NULL ? wrapped : document, node_at(rest, i)->key),
                    "\"%s\" is skipped: permissions are allow, ask and deny",
                    node_at(rest, i)->key);
}
