/* Rules, commands, agents, skills and instructions: their model, and the dialects that write it.
 *
 * A dialect is one converter for a kind; a route's `options` make it a tool's. docs/conversion.md
 * lists the options. prose_read (item.h) is the way back. Everything here is thread-safe. */
#pragma once

#include "base/text.h"
#include "dialect/item.h"

typedef enum {
    APPLIES_ALWAYS,
    APPLIES_TO_GLOBS,
    APPLIES_ON_REQUEST, /* The model decides, by the description. */
    APPLIES_MANUALLY,
} Activation;

/* How a command's text asks for its arguments and for the output of a shell. */
typedef struct {
    const char *all;   /* "$ARGUMENTS" or "{{args}}". NULL if the tool has none. */
    int first;         /* The number in the first argument's "$N", or NO_POSITIONS. */
    const char *shell; /* "!``" or "!{}": a mark and two brackets. NULL if the tool has none. */
} Placeholders;

#define NO_POSITIONS (-1)

/* What an agent may use, by the universal tool names, which are Claude Code's. */
typedef struct {
    GPtrArray *allowed; /* NULL: every tool that is not denied. */
    GPtrArray *denied;
    const Node *mark; /* The key that makes it read-only, such as `readonly`. May be NULL. */
    bool only_marked; /* Nothing else restricts it. */
} Rights;

struct Prose {
    Kind kind;
    GBytes *text;
    Node *header;    /* Its keys as written, without `openpackage` and a TOML file's body. */
    Node *overrides; /* `openpackage`: keys by platform. May be NULL. */
    Slice body;
    bool toml;
    bool strict;  /* The header is valid as it stands. */
    bool altered; /* `text` has more or other than `header` and `body` say, such as a BOM. */

    char *title; /* The `name` key. These two may be NULL. */
    char *description;
    GPtrArray *extras; /* The nodes of `header` that no field here stands for. */
    Activation activation;
    GPtrArray *globs; /* Empty except in a rule. */
    Placeholders placeholders;
    Rights rights;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prose, prose_free)

/* The item's prose as it reads with the keys of `override` merged over its own. */
Prose *prose_overridden(const Item *item, const Node *override);

/* Whether an agent has no tool that edits files. */
bool prose_is_read_only(const Prose *prose);

/* Whether only the user, and not the model, may call it. */
bool prose_is_manual(const Prose *prose);

/* The keys of a header that need consent, such as `hooks`, as JSON. NULL if it has none. */
char *header_granting_keys(const Node *header);

/* A Slice of the body for each shell command that a tool runs when a command or skill is used. */
GArray *prose_snippets(const Prose *prose);

#define BYTES_PER_TOKEN 4

/* About how many tokens the item keeps in every conversation, before any tool's form is chosen. */
guint item_tokens(const Item *item);

/* One writing of an item. */
typedef struct {
    const Prose *prose;
    Slice body;           /* The prose's, or that with its links rewritten. */
    const char *name;     /* What it is installed as. */
    bool renamed;         /* That is not the name it came with. */
    const Node *options;  /* The route's. These three may be NULL. */
    const Node *override; /* What the author set for this very tool. */
    const Node *models;   /* The user's models for this tool, by alias. */
    const Node *needs;    /* The option of that name, of any tool that loads this very file. */
    const char *root;     /* What `body` calls the plugin's folder. These two may be NULL. */
    bool own;             /* The file was written for this tool. */
    bool no_exec;         /* Leave out the keys that would need consent. */
} Conversion;

typedef struct {
    Content *content;  /* NULL if the source's bytes will do, and for an `element`. */
    Node *element;     /* For a tool that keeps the kind as a list in one config. */
    GPtrArray *losses; /* Strings, which name neither item nor tool. */
    size_t standing;   /* Bytes that stay in every conversation. */
    char *grant;       /* Its keys that need consent, such as `hooks`, as JSON. May be NULL. */
} Converted;

void converted_free(Converted *converted);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Converted, converted_free)

/* Why a route with `options` cannot take `prose` as it is meant, or NULL if it can. */
const char *prose_obstacle(const Prose *prose, const Node *options, bool own);

/* A rule, command or agent in the tool's form for its kind, for which there is no obstacle.
 * Instructions are written as a rule. */
Converted *prose_write(const Conversion *conversion);

/* Any kind but an agent as a SKILL.md that the strictest tool loads. Options are those of
 * a command, for a tool whose skills can do all that its commands can. */
Converted *prose_write_skill(const Conversion *conversion);

/* Instructions or an always-on rule as the text of a section of a root file. */
char *prose_write_section(const Prose *prose, Slice body);

/* The item as a package holds it: Markdown, which reads back as the same model. */
Content *prose_write_universal(const Item *item);

/* The file of `source` with the edit that turned a tool's copy of it, `before`, into `after`. What
 * the tool could not hold stays. Both copies were read with the options of the tool's route. */
Content *prose_carry_back(const Item *source, const Item *before, const Item *after);
