#include "audit/audit.h"
#include "cli/account-options.h"
#include "cli/inspect.h"
#include "cli/print.h"
#include "doc/document.h"
#include "installer/packages/health.h"

#define FORMATS "text|sarif|cyclonedx"

enum {
    AS_TEXT,
    AS_SARIF,
    AS_CYCLONEDX
};

static bool
audit_disk(const Invocation *call, Audit *audit, GError **error)
{
    g_auto(Inspection) inspection = {0};

    if (!inspection_open(&inspection, call, error))
        return false;
    g_autoptr(Health) health = health_verify(inspection.project);
    for (guint i = 0; i < health->faults->len; i++) {
        const Fault *fault = health->faults->pdata[i];

        audit_add(audit, CHECK_DRIFT, fault->kept ? SEVERITY_WARNING : SEVERITY_ERROR,
                  (Whereabouts){fault->owner, fault->path, 0, 0}, "%s", fault->problem);
        if (fault->path != NULL)
            audit_installed_file(audit, fault->owner, fault->path);
    }
    const GPtrArray *claims = ledger_claims(inspection.ledger, NULL);
    for (guint i = 0; i < claims->len; i++) {
        const Claim *claim = claims->pdata[i];

        if (g_str_has_prefix(claim->from.owner, INSTALLER_OWNER_PREFIX))
            audit_installed_file(audit, claim->from.owner, claim->path);
    }
    return true;
}

static void
print_remark(const Invocation *call, const Remark *remark)
{
    const Whereabouts *where = &remark->where;
    g_autoptr(GString) message = g_string_new(remark->message);
    g_autoptr(GString) place = g_string_new(NULL);

    if (where->package != NULL && !g_str_equal(where->package, OWN_CONTENT))
        g_string_append_printf(place, "%s: ", where->package);
    if (where->path != NULL)
        g_string_append_printf(place, "%s:", where->path);
    if (where->line > 0)
        g_string_append_printf(place, "%u:", where->line);
    if (where->column > 0)
        g_string_append_printf(place, "%u:", where->column);
    /* Indented throughout, so that no line of a package can pass for one of ours. */
    string_replace_all(message, "\n", "\n      ");
    print_part(call, STYLE_PLAIN, "  ");
    if (remark->severity != SEVERITY_NOTE)
        print_part(call, remark->severity == SEVERITY_ERROR ? STYLE_BAD : STYLE_WARN,
                   "%s: ", severity_name(remark->severity));
    print_part(call, STYLE_DIM, "%s ", g_strchomp(place->str));
    print_line(call, "%s", message->str);
}

/* The worst comes last, where a long report ends. */
static void
print_audit(const Invocation *call, const Audit *audit)
{
    guint packages = audit->resolution->packages->len;
    guint errors = audit_count(audit, SEVERITY_ERROR);
    guint warnings = audit_count(audit, SEVERITY_WARNING);

    for (Check check = CHECK_COUNT; check-- > 0;) {
        bool any = false;

        for (guint i = 0; i < audit->remarks->len; i++) {
            const Remark *remark = &g_array_index(audit->remarks, Remark, i);

            if (remark->check != check)
                continue;
            if (!any)
                print_part(call, STYLE_BOLD, "%s\n", AUDIT_CHECKS[check].title);
            print_remark(call, remark);
            any = true;
        }
        if (any)
            print_gap(call);
    }
    print_line(call, "Audited %u file%s of %u package%s: %u error%s, %u warning%s.",
               audit->file_count, plural(audit->file_count), packages, plural(packages), errors,
               plural(errors), warnings, plural(warnings));
}

static void
fill_data(Node *data, const Audit *audit)
{
    Node *findings = node_set(data, "findings", node_new_list());
    Node *inventory = node_set(data, "inventory", node_new_list());

    node_set(data, "packages", node_new_int(audit->resolution->packages->len));
    node_set(data, "files", node_new_int(audit->file_count));
    for (guint i = 0; i < audit->remarks->len; i++) {
        const Remark *remark = &g_array_index(audit->remarks, Remark, i);
        Node *entry =
            node_append(remark->severity == SEVERITY_NOTE ? inventory : findings, node_new_map());

        node_set_string(entry, "check", AUDIT_CHECKS[remark->check].id);
        node_set_string(entry, "severity", severity_name(remark->severity));
        node_set_string(entry, "package", remark->where.package);
        node_set_string(entry, "file", remark->where.path);
        if (remark->where.line > 0)
            node_set(entry, "line", node_new_int(remark->where.line));
        if (remark->where.column > 0)
            node_set(entry, "column", node_new_int(remark->where.column));
        node_set_string(entry, "message", remark->message);
    }
}

static void
print_document(Node *taken)
{
    g_autoptr(Node) document = taken;
    g_autoptr(GString) text = document_text(FORMAT_JSON, document);

    print_to(stdout, STYLE_PLAIN, "%s", text->str);
}

static bool
run(Invocation *call, GError **error)
{
    const char *spec = argument_at(call, 0);
    const char *word = option_value(call, "format");
    int format = word == NULL ? AS_TEXT : choice_index(word, FORMATS, "--format", error);

    if (format < 0)
        return false;
    if (format != AS_TEXT && call->json)
        return fail(error, E_USAGE, "--json and --format %s exclude each other", word);
    g_autoptr(Audit) audit =
        audit_run(call->workspace, spec, option_values(call, "plugins"), error);
    if (audit == NULL || (spec == NULL && !audit_disk(call, audit, error)))
        return false;
    workspace_progress(call->workspace, NULL);
    if (call->json)
        fill_data(call->data, audit);
    else if (format == AS_TEXT)
        print_audit(call, audit);
    else
        print_document(format == AS_SARIF ? audit_to_sarif(audit) : audit_to_cyclonedx(audit));
    call->quiet |= format != AS_TEXT;

    guint problems = audit_count(audit, SEVERITY_ERROR) +
                     (option_given(call, "strict") ? audit_count(audit, SEVERITY_WARNING) : 0);
    return problems == 0 ||
           fail(error, E_FINDINGS, "the audit found %u problem%s", problems, plural(problems));
}

static const Option options[] = {
    {"format", 0, OPTION_VALUE, FORMATS, "Write SARIF, or a CycloneDX bill of materials", NULL},
    {"plugins", 0, OPTION_LIST, "NAME", "Audit these plugins of a marketplace; '*' is all",
     "plugin"},
    {"strict", 0, OPTION_FLAG, NULL, "Fail on warnings too", NULL},
    REGISTRY_OPTIONS,
    {0},
};

const Command cmd_audit = {
    .name = "audit",
    .group = GROUP_SEE,
    .arguments = "[SOURCE]",
    .most_arguments = 1,
    .summary = "Check what is installed, or a source, for what it hides and runs",
    .description =
        "Lists every command that would run and every permission that would be granted. Hidden "
        "instructions, secrets, breaches of the policy and files that differ from the lock are "
        "errors, and give exit status 1. Stray invisible characters and sources that nothing pins "
        "are warnings.\n\n"
        "With a SOURCE, audits it and its dependencies, and installs nothing.",
    .examples = "outfit audit\noutfit audit gh@obra/superpowers\n"
                "outfit audit --format sarif > outfit.sarif",
    .options = options,
    .run = run,
};
