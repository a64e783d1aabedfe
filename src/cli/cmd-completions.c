/* The shells' scripts only pass the typed words back to outfit, which knows the rest. */
#include "cli/inspect.h"
#include "cli/print.h"

#include <string.h>

#define SHELLS "bash|zsh|fish"

/* A line that tells the script to offer file names too. */
#define OFFER_FILES ":files"

static const char *const SCRIPTS[] = {
    "_outfit() {\n"
    "    local line\n"
    "    COMPREPLY=()\n"
    "    while IFS= read -r line; do\n"
    "        if [[ $line == " OFFER_FILES " ]]; then\n"
    "            compopt -o default 2>/dev/null\n"
    "        else\n"
    "            COMPREPLY+=(\"${line%%$'\\t'*}\")\n"
    "        fi\n"
    "    done < <(outfit completions --for -- \"${COMP_WORDS[@]:1:COMP_CWORD}\" 2>/dev/null)\n"
    "}\n"
    "complete -F _outfit outfit\n",

    "#compdef outfit\n"
    "_outfit() {\n"
    "    local -a lines offers\n"
    "    lines=(${(f)\"$(outfit completions --for -- \"${(@)words[2,CURRENT]}\" 2>/dev/null)\"})\n"
    "    offers=(${${${lines:#" OFFER_FILES "}//:/\\\\:}/$'\\t'/:})\n"
    "    _describe outfit offers\n"
    "    (( ${lines[(Ie)" OFFER_FILES "]} )) && _files\n"
    "}\n"
    "if [[ $funcstack[1] == _outfit ]]; then _outfit \"$@\"; else compdef _outfit outfit; fi\n",

    "function __outfit_offers\n"
    "    set -l typed (commandline -ct)\n"
    "    for line in (outfit completions --for -- (commandline -opc)[2..-1] \"$typed\" "
    "2>/dev/null)\n"
    "        if test \"$line\" = " OFFER_FILES "\n"
    "            __fish_complete_path \"$typed\"\n"
    "        else\n"
    "            echo $line\n"
    "        end\n"
    "    end\n"
    "end\n"
    "complete -c outfit -f -a '(__outfit_offers)'\n",
};

typedef struct {
    const Invocation *call;
    const char *typed;
} Completion;

/* A name from a cloned workspace is offered only if a shell takes it as one plain word. */
static void
offer(const Completion *completion, const char *word, const char *description)
{
    bool plain = word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "@/._-")] == '\0';

    if (plain && g_str_has_prefix(word, completion->typed))
        print_line(completion->call, "%s\t%s", word, description == NULL ? "" : description);
}

static void
offer_commands(const Completion *completion)
{
    for (const Command *const *command = COMMANDS; *command != NULL; command++)
        offer(completion, (*command)->name, (*command)->summary);
}

static void
offer_from_workspace(const Completion *completion, bool platforms, bool packages)
{
    g_auto(Inspection) inspection = {0};

    if (!(platforms || packages) || !inspection_open(&inspection, completion->call, NULL))
        return;
    const GPtrArray *all = platforms_all(inspection.project->platforms);
    for (guint i = 0; i < all->len && platforms; i++)
        offer(completion, ((Platform *)all->pdata[i])->id, ((Platform *)all->pdata[i])->name);
    const GPtrArray *owners = ledger_owners(inspection.ledger);
    for (guint i = 0; i < owners->len && packages; i++) {
        const Owner *owner = owners->pdata[i];

        if (owner_is_listed(owner) && !g_str_equal(owner->name, OWN_CONTENT))
            offer(completion, owner->name, "installed");
    }
}

/* Reads a usage such as "[PACKAGE...]" or "list|show PLATFORM". */
static void
offer_values(const Completion *completion, const char *usage, bool keywords)
{
    g_auto(GStrv) words = g_strsplit_set(usage == NULL ? "" : usage, " |[].", -1);
    const char *const *list = (const char *const *)words;

    for (char **word = words; *word != NULL && keywords; word++) {
        if (g_ascii_islower(**word))
            offer(completion, *word, NULL);
    }
    if (g_strv_contains(list, "COMMAND"))
        offer_commands(completion);
    offer_from_workspace(completion, g_strv_contains(list, "PLATFORM"),
                         g_strv_contains(list, "PACKAGE"));
    if (g_strv_contains(list, "PATH") || g_strv_contains(list, "FILE") ||
        g_strv_contains(list, "DIR") || g_strv_contains(list, "SOURCE"))
        print_line(completion->call, OFFER_FILES);
}

static void
offer_options(const Completion *completion, const GPtrArray *options)
{
    for (guint i = 0; i < options->len; i++) {
        const Option *option = options->pdata[i];
        g_autofree char *word = g_strconcat("--", option->name, NULL);

        offer(completion, word, option->help);
    }
}

static void
complete(const Invocation *call)
{
    const GPtrArray *words = call->arguments;
    Completion completion = {call, words->len == 0 ? "" : words->pdata[words->len - 1]};
    const Command *command = NULL;
    const Option *open = NULL; /* The option that the next word would be a value of. */
    guint arguments = 0;

    for (guint i = 0; i + 1 < words->len; i++) {
        const char *word = words->pdata[i];

        if (word[0] == '-')
            open = option_find(command, word[1] == '-' ? word + 2 : NULL, word[1], NULL);
        else if (open == NULL && command == NULL)
            command = command_find(word, NULL);
        else if (open == NULL)
            arguments++;
        else if (open->kind != OPTION_LIST && !g_str_equal(word, "="))
            open = NULL;
        if (open != NULL && open->kind == OPTION_FLAG)
            open = NULL;
    }
    if (completion.typed[0] == '-') {
        g_autoptr(GPtrArray) options = command_options(command);

        if (command != NULL)
            g_ptr_array_extend_and_steal(options, command_options(NULL));
        offer_options(&completion, options);
    } else if (open != NULL) {
        offer_values(&completion, open->value, true);
    } else if (command == NULL) {
        offer_commands(&completion);
    } else if (arguments < command->most_arguments) {
        offer_values(&completion, command->arguments, arguments == 0);
    }
}

static bool
run(Invocation *call, GError **error)
{
    if (option_given(call, "for")) {
        complete(call);
        return true;
    }
    int shell = choice_index(call->arguments->len == 1 ? argument_at(call, 0) : "", SHELLS,
                             "outfit completions", error);
    if (shell >= 0)
        print_part(call, STYLE_PLAIN, "%s", SCRIPTS[shell]);
    return shell >= 0;
}

static const Option OPTIONS[] = {
    {"for", 0, OPTION_FLAG, NULL, "Complete the last of the words after --; the scripts call this",
     NULL},
    {0},
};

const Command cmd_completions = {
    .name = "completions",
    .group = GROUP_ENVIRONMENT,
    .arguments = SHELLS,
    .most_arguments = ANY_NUMBER,
    .summary = "Print the completion script for a shell",
    .description = "Prints a script that completes commands, options, platform ids and installed "
                   "packages. The packages of outfit install it for you.",
    .examples = "source <(outfit completions bash)\n"
                "outfit completions fish > ~/.config/fish/completions/outfit.fish",
    .options = OPTIONS,
    .run = run,
};
