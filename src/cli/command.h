/* A command describes itself once. Parsing, help, man pages and completions all read this. */
#pragma once

#include "base/text.h"
#include "base/workspace.h"
#include "doc/node.h"

typedef enum {
    OPTION_FLAG,
    OPTION_VALUE,
    OPTION_OPTIONAL, /* The value may be left out, which gives "". */
    OPTION_REPEATED, /* One value each time it is given, taken whole. */
    OPTION_LIST,     /* "A B", "A,B", or given again. */
} OptionKind;

typedef struct {
    const char *name; /* Without the dashes. */
    char letter;      /* Or 0. */
    OptionKind kind;
    /* What help calls the value. PLATFORM, PACKAGE, PATH, FILE, DIR and "a|b" also complete. */
    const char *value;
    const char *help;
    const char *alias; /* Another name, or NULL. For a list, it takes a single word. */
} Option;

typedef enum {
    GROUP_USE,
    GROUP_SEE,
    GROUP_PLATFORMS,
    GROUP_AUTHOR,
    GROUP_ENVIRONMENT,
    GROUP_COUNT,
} Group;

typedef struct Command Command;

typedef struct {
    const Command *command;
    const char *called; /* The name or alias that was typed. */
    GPtrArray *arguments;
    GHashTable *options;
    Workspace *workspace; /* Carries --cwd, -g, --dry-run, -y and --offline. */
    Node *data;           /* `data` of --json: a map, for the command to fill in or replace. */
    bool json;
    bool quiet;
    bool verbose;
    bool repeats; /* The process goes on to further runs. */
    guint notes_shown;
    gint64 started; /* By g_get_monotonic_time. */
} Invocation;

struct Command {
    const char *name;
    const char *aliases; /* Separated by spaces, or NULL. */
    Group group;
    const char *arguments; /* For the usage line: "[PACKAGE...]". Completes as Option.value does. */
    guint least_arguments;
    guint most_arguments;
    const char *summary;     /* A few words, with no full stop. */
    const char *description; /* Paragraphs, which help wraps. */
    const char *examples;    /* One command a line. */
    const Option *options;   /* Ends with {0}. May be NULL. */
    /* A command that writes anything honours `workspace->dry_run`. E_USAGE exits with 2. */
    bool (*run)(Invocation *call, GError **error);
};

#define ANY_NUMBER G_MAXUINT

#define COMMAND(name) extern const Command cmd_##name;
#include "cli/commands.def"
#undef COMMAND

extern const Command *const COMMANDS[]; /* Ends with NULL. */
extern const Option COMMON_OPTIONS[];   /* Every command takes these. */
extern const char *const GROUP_TITLES[GROUP_COUNT];

/* By name or alias. An unknown one is E_USAGE, with a suggestion. */
const Command *command_find(const char *name, GError **error);

/* By name or, if that is NULL, by letter. A command's own option wins over a common one. */
const Option *option_find(const Command *command, const char *name, char letter, GError **error);

/* Option*: the command's own, or for NULL the common ones. */
GPtrArray *command_options(const Command *command);

char *command_usage(const Command *command); /* "outfit list [PACKAGE] [OPTIONS]". */

/* Fills in `command` (NULL if there is none), `called`, `arguments` and `options`. */
bool invocation_parse(Invocation *call, int argc, char **argv, GError **error);

bool option_given(const Invocation *call, const char *name);
const char *option_value(const Invocation *call, const char *name);       /* The last, or NULL. */
const GPtrArray *option_values(const Invocation *call, const char *name); /* NULL if not given. */
const char *argument_at(const Invocation *call, guint index);             /* NULL past the end. */

/* The index of `word` in "a|b|c". Otherwise -1, and E_USAGE that names `what` and the choices. */
int choice_index(const char *word, const char *choices, const char *what, GError **error);
