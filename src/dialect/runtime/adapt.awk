# Written by outfit. Translates between one tool's hook protocol and Claude Code's.
#
# The first file describes the tool, in lines of three fields with tabs between. Standard input is
# the tool's input (step=input) or the hook's output (step=output, with its exit `status`).

BEGIN { FS = "\t" }

NR == FNR {
    if ($1 == "tool")
        tools[$2] = tools[$2] " " $3
    else if ($1 == "input")
        inputs[$2] = inputs[$2] " " $3
    else
        table[$1, $2] = $3
    if ($1 == "answer")
        has_answers = 1
    next
}

{ lines[++line_count] = $0 }

END {
    text = join(lines, 1, line_count, "\n")
    if (step == "input")
        translate_input(text)
    else
        exit translate_output(text)
}

# In halves, as appending piece by piece takes quadratic time.
function join(list, first, last, glue,    middle) {
    if (first >= last)
        return first == last ? list[first] : ""
    middle = int((first + last) / 2)
    return join(list, first, middle, glue) glue join(list, middle + 1, last, glue)
}

function replace(text, old, new,    pieces, count) {
    count = split(text, pieces, old)
    return join(pieces, 1, count, new)
}

# Leaves only the quotes around strings: \001 stands for an escaped backslash and \002 for an
# escaped quote.
function mark(json) {
    gsub(/[\r\n]/, " ", json)
    gsub(/\\\\/, "\001", json)
    gsub(/\\"/, "\002", json)
    return json
}

# Splits JSON at its quotes into part[], where the even ones are strings. at[PATH] is the index of
# the string at a path such as "/a/b", key_at[PATH] that of its key, and after[PATH] what follows
# the key.
function parse(json,    i, j, c, depth, keys, path) {
    part_count = split(mark(json), part, "\"")
    for (i = 1; i <= part_count; i++) {
        if (i % 2 == 1) {
            for (j = 1; j <= length(part[i]); j++) {
                c = substr(part[i], j, 1)
                if (c == "{" || c == "[")
                    keys[++depth] = "*"
                else if (c == "}" || c == "]")
                    depth--
            }
            continue
        }
        if (part[i + 1] ~ /^[ \t]*:/)
            keys[depth] = part[i]
        path = ""
        for (j = 1; j <= depth; j++)
            path = path "/" keys[j]
        if (part[i + 1] ~ /^[ \t]*:/) {
            key_at[path] = i
            after[path] = part[i + 1]
        } else
            at[path] = i
    }
}

function restore(json) { return replace(replace(json, "\002", "\\\""), "\001", "\\\\") }

# The first of the paths, with spaces between, that holds a string which is not empty.
function get(paths,    list, count, i) {
    count = split(paths, list, " ")
    for (i = 1; i <= count; i++)
        if (list[i] in at && part[at[list[i]]] != "")
            return part[at[list[i]]]
    return ""
}

function set(path, value) {
    if (path in at)
        part[at[path]] = value
}

# The JSON of the value at `path`, from its colon on.
function value_at(path,    first, i, j, c, depth) {
    first = key_at[path] + 1
    for (i = first; i <= part_count; i += 2)
        for (j = 1; j <= length(part[i]); j++) {
            c = substr(part[i], j, 1)
            if (depth == 0 && (c == "," || c == "}"))
                return join(part, first, i - 1, "\"") (i > first ? "\"" : "") substr(part[i], 1, j - 1)
            depth += (c == "{" || c == "[") - (c == "}" || c == "]")
        }
}

# The members that Claude Code would have sent, copied from where this tool has them.
function missing_members(    name, paths, count, i, members) {
    if (!("/hook_event_name" in key_at))
        members = member("hook_event_name", event) ","
    for (name in inputs) {
        count = split(inputs[name], paths, " ")
        for (i = 1; i <= count && !(paths[i] in key_at); i++)
            continue
        if (i <= count && !(("/" name) in key_at))
            members = members "\"" name "\"" value_at(paths[i]) ","
    }
    return members
}

# Tools join the parts of an MCP tool's name with one underscore or with two.
function matches(name,    pattern) {
    pattern = matcher
    gsub(/__/, "_", pattern)
    gsub(/__/, "_", name)
    if (matcher == "" || name == "")
        return 1
    return name ~ ("^(" pattern ")$") || (name ~ /^mcp_/ && pattern ~ /\*/ && name ~ pattern)
}

# Where one of the tool's tools does the work of several, the one that the hook asks for.
function universal_tool(name,    list, count, i) {
    count = split(tools[name], list, " ")
    for (i = 1; i <= count; i++)
        if (matches(list[i]))
            return list[i]
    if (count == 0 && name ~ /^mcp_[^_]/ && sub(/^mcp_/, "", name) && sub(/_/, "__", name))
        return "mcp__" name
    return name
}

# The patch that the call applies, or "". No other tool's argument may pass for one.
function patch_of(name,    patch) {
    if (name == "patch" && get("/tool_input/mode") == "patch")
        patch = get("/tool_input/patch")
    else if (name ~ /^[Aa]pply_?[Pp]atch$/ || "/tool_input" in at)
        patch = get("/tool_input/command /tool_input/patchText /tool_input/input /tool_input/patch" \
            " /tool_input")
    return patch ~ /\*\*\* (Begin Patch|(Add|Update|Delete) File: )/ ? patch : ""
}

function universal_argument(path) { return (("argument", path) in table) ? table["argument", path] : "" }

function rename_arguments(tool,    path, name) {
    for (path in key_at) {
        name = universal_argument(path)
        if (name == "new_string" && tool == "Write")
            name = "content"
        if (name != "" && !(("/tool_input/" name) in key_at))
            part[key_at[path]] = name
    }
}

function translate_input(json,    members, name) {
    parse(json)
    if (part_count > 1 && (members = missing_members()) != "")
        parse("{" members substr(json, index(json, "{") + 1))
    set("/hook_event_name", event)
    if (get("/source") == "new")
        set("/source", "startup")
    if (!("/tool_name" in at)) {
        if (matches(get("/source /trigger /notification_type /agent_type /command_name /reason")))
            print (part_count ? restore(join(part, 1, part_count, "\"")) : "{}")
        return
    }

    name = get("/tool_name")
    if (patch_of(name) != "")
        return print_patch(patch_of(name))
    if (("batch", name) in table)
        return print_batch(universal_tool(name), table["batch", name])
    rename_arguments(universal_tool(name))
    set("/tool_name", universal_tool(name))
    if (matches(get("/tool_name")))
        print restore(join(part, 1, part_count, "\""))
}

function print_patch(patch,    rows, count, i, file, tool, added, removed, a, r) {
    count = split(patch, rows, /\\n/)
    for (i = 1; i <= count + 1; i++) {
        if (i <= count && rows[i] !~ /^[ \t]*\*\*\* ((Add|Update|Delete) File|Move to): /) {
            if (rows[i] ~ /^\+/)
                added[++a] = substr(rows[i], 2)
            else if (rows[i] ~ /^-/)
                removed[++r] = substr(rows[i], 2)
            continue
        }
        if (file != "")
            print_edit(tool, file, join(removed, 1, r, "\\n"), join(added, 1, a, "\\n"))
        tool = rows[i] ~ /^[ \t]*\*\*\* Add/ ? "Write" : "Edit"
        file = substr(rows[i], index(rows[i], ": ") + 2)
        sub(/( |\\r|\\t)+$/, "", file)
        a = r = 0
    }
}

function member(key, value) { return "\"" key "\":\"" value "\"" }

function print_call(tool, input) {
    if (matches(tool))
        print restore("{" member("hook_event_name", event) "," member("session_id", get("/session_id")) \
            "," member("cwd", get("/cwd")) "," member("tool_name", tool) ",\"tool_input\":{" input "}}")
}

function print_edit(tool, file, old, new,    change) {
    if (file !~ /^\// && get("/cwd") != "")
        file = get("/cwd") "/" file
    change = member("old_string", old) "," member("new_string", new)
    print_call(tool, member("file_path", file) "," (tool == "Write" ? member("content", new) : change))
}

function unquote(string) { return replace(replace(string, "\002", "\""), "\001", "\\") }

function is_list_or_object(json) {
    return json ~ /^[[{]/ && gsub(/"[^"]*"/, "", json) && json ~ /^([][{}:, 0-9]|null)*$/
}

# Adds the strings in `json` to values[], also those of JSON that is itself inside a string. A
# program's "args" join it, and what is known to be some other argument is passed over.
function collect(json, key, argument,    pieces, count, i) {
    count = split(json, pieces, "\"")
    for (i = 2; i < count; i += 2)
        if (pieces[i + 1] ~ /^[ \t]*:/)
            key = pieces[i]
        else if (universal_argument("/tool_input/" key) !~ ("^(" argument ")?$"))
            continue
        else if (is_list_or_object(mark(unquote(pieces[i]))))
            collect(mark(unquote(pieces[i])), key, argument)
        else if (key == "args" && value_count > 0)
            values[value_count] = values[value_count] " " pieces[i]
        else
            values[++value_count] = pieces[i]
}

# One call for each of the commands or files that the tool takes at once.
function print_batch(tool, argument,    i) {
    collect(value_at("/tool_input"), "", argument)
    for (i = 1; i <= value_count; i++)
        print_call(tool, member(argument, values[i]))
}

# Plain text as the inside of a JSON string, in the notation of parse().
function encode(plain) {
    gsub(/[\001-\010\013-\037]/, "", plain)
    gsub(/\\/, "\001", plain)
    gsub(/"/, "\002", plain)
    return replace(replace(plain, "\n", "\\n"), "\t", "\\t")
}

function decode(string) {
    gsub(/\\n/, "\n", string)
    gsub(/\\t/, "\t", string)
    return unquote(string)
}

function answer_form(kind) {
    return (("answer", kind ":" event) in table) ? table["answer", kind ":" event] : table["answer", kind]
}

# An answer that is a string is printed as plain text.
function is_plain(kind) { return answer_form(kind) ~ /^"/ }

# The members of the tool's answer of this kind, with `string` as its text. "" if it has none.
function answer(kind, string,    form) {
    form = answer_form(kind)
    form = substr(form, 2, length(form) - 2)
    return restore(replace(replace(form, "%e", event), "%s", string))
}

function object(kind, reason,    members) {
    if (reason == "")
        reason = "Blocked by a hook."
    members = answer(kind, reason)
    # A tool that cannot ask has to refuse.
    if (members == "" && kind == "ask")
        members = answer("deny", reason)
    print (members == "" ? decode(reason) : "{" members "}")
    return members == "" ? 2 : 3
}

# Prints the answer, and returns 0 for no objection, 1 for a failure, 2 for an objection that is to
# be passed on as exit status 2, and 3 for one that is in the answer.
function translate_output(output,    refusal, decision, reason, context, message) {
    refusal = event == "PreToolUse" ? "deny" : "block"
    if (status == 2)
        return object(refusal, encode(output))
    if (output ~ /^[ \t\r\n]*[{].*[}][ \t\r\n]*$/)
        parse(output)
    else if (status != 0)
        return 1
    else if (event == "SessionStart" || event == "UserPromptSubmit")
        context = encode(output)
    if (!has_answers) {
        print output
        return 0
    }

    decision = get("/hookSpecificOutput/permissionDecision /hookSpecificOutput/decision/behavior" \
        " /permissionDecision /permission /decision")
    reason = get("/hookSpecificOutput/permissionDecisionReason /hookSpecificOutput/decision/message" \
        " /permissionDecisionReason /reason /stopReason /user_message /systemMessage")
    if (decision == "deny" || decision == "block")
        return object(refusal, reason)
    if (after["/continue"] ~ /false/ && event !~ /Stop$/)
        return object(refusal, reason)
    if (decision == "ask")
        return object("ask", reason)

    context = context get("/hookSpecificOutput/additionalContext /additionalContext /additional_context")
    if (context != "" && is_plain("context")) {
        print decode(context)
        return status != 0
    }
    context = context == "" ? "" : answer("context", context)
    message = get("/systemMessage") == "" ? "" : answer("message", get("/systemMessage"))
    if (context message != "")
        print "{" context (context != "" && message != "" ? "," : "") message "}"
    else if (!is_plain("pass"))
        print "{" answer("pass", "") "}"
    return status != 0
}
