/* An audit as SARIF, which code-scanning services read. */
#include "audit/audit.h"

static Node *
with_text(const char *text)
{
    Node *message = node_new_map();

    node_set_string(message, "text", text);
    return message;
}

static Node *
describe_tool(void)
{
    Node *tool = node_new_map();
    Node *driver = node_set(tool, "driver", node_new_map());

    node_set_string(driver, "name", "outfit");
    node_set_string(driver, "version", OUTFIT_VERSION);
    Node *rules = node_set(driver, "rules", node_new_list());
    for (Check check = 0; check < CHECK_COUNT; check++) {
        Node *rule = node_append(rules, node_new_map());

        node_set_string(rule, "id", AUDIT_CHECKS[check].id);
        node_set(rule, "shortDescription", with_text(AUDIT_CHECKS[check].title));
    }
    return tool;
}

static Node *
describe_location(const Whereabouts *where)
{
    const char *path = where->path != NULL ? where->path : MANIFEST_PATH;
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    g_autofree char *uri = g_strconcat(*path == '/' ? "file://" : "", escaped, NULL);
    Node *location = node_new_map();
    Node *physical = node_set(location, "physicalLocation", node_new_map());

    node_set_string(node_set(physical, "artifactLocation", node_new_map()), "uri", uri);
    if (where->line > 0) {
        Node *region = node_set(physical, "region", node_new_map());

        node_set(region, "startLine", node_new_int(where->line));
        if (where->column > 0)
            node_set(region, "startColumn", node_new_int(where->column));
    }
    return location;
}

static Node *
describe_remark(const Remark *remark)
{
    Node *result = node_new_map();

    node_set_string(result, "ruleId", AUDIT_CHECKS[remark->check].id);
    node_set(result, "ruleIndex", node_new_int(remark->check));
    node_set_string(result, "level", severity_name(remark->severity));
    node_set(result, "message", with_text(remark->message));
    node_append(node_set(result, "locations", node_new_list()), describe_location(&remark->where));
    node_set_string(node_set(result, "properties", node_new_map()), "package",
                    remark->where.package);
    return result;
}

Node *
audit_to_sarif(const Audit *audit)
{
    Node *log = node_new_map();

    node_set_string(log, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    node_set_string(log, "version", "2.1.0");
    Node *run = node_append(node_set(log, "runs", node_new_list()), node_new_map());
    node_set(run, "tool", describe_tool());
    node_set_string(run, "columnKind", "unicodeCodePoints");
    Node *results = node_set(run, "results", node_new_list());
    for (guint i = 0; i < audit->remarks->len; i++)
        node_append(results, describe_remark(&g_array_index(audit->remarks, Remark, i)));
    return log;
}
