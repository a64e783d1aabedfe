/* Writes one setting in one tool's form, as the options of its flow describe that form. The options
 * are listed in docs/hooks-and-servers.md. */
#pragma once

#include "dialect/launcher.h"
#include "dialect/setting.h"

typedef enum {
    PIECE_ENTRY,    /* The value at `key`. */
    PIECE_ELEMENT,  /* One element of the list at `key`. */
    PIECE_SCAFFOLD, /* An entry that the file needs once, beside the others. */
    PIECE_LINES,    /* A string of whole lines for a text file. No `key`. */
} PieceKind;

typedef struct {
    PieceKind kind;
    char **key;
    Node *value;
} Piece;

typedef struct {
    const Item *item;
    const char *name;    /* The name to install it under. */
    const char *package; /* Its package's, as a slug. May be NULL. */
    const Node *options; /* NULL stands for the defaults, which are Claude Code's. */
    /* NULL asks for the universal form, in which nothing is launched, resolved or left out. */
    Launcher *launcher;
    const char *platform; /* For the notes. */
    Notes *notes;
    bool no_exec; /* Leave out whatever needs consent. */
    /* Variables, any of which shows that a hook is being run by a tool that has its own copy. */
    const GPtrArray *other_hosts;
    GPtrArray *pieces; /* Piece*, added to. */
} SettingWriter;

GPtrArray *pieces_new(void);

/* The document that holds just these pieces. */
Node *pieces_to_document(const GPtrArray *pieces);

/* Adds the item's pieces, and notes each loss. False if nothing of it can be carried over. */
bool setting_write(const SettingWriter *writer);

/* The name of the input and output that the hooks of a tool with these options speak. */
const char *hooks_form(const Node *options);

/* Whether `hook` works in its own tool as it stands, with no launcher. */
bool hook_stands_alone(const Hook *hook);

/* The rest is for the four dialects. */

bool server_write(const SettingWriter *writer);
bool hook_write(const SettingWriter *writer);
bool permissions_write(const SettingWriter *writer);
bool ignore_write(const SettingWriter *writer);

/* Takes `value`. The piece's key is `key`, a list as the options give it, and then `last`. Either
 * may be NULL. */
void writer_add(const SettingWriter *writer, PieceKind kind, const Node *key, const char *last,
                Node *value);

/* Notes a loss, and returns false. */
bool writer_lose(const SettingWriter *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* False, with a loss, if `value` holds text that the tool would evaluate on loading its config. */
bool writer_is_inert(const SettingWriter *writer, const Node *value);

/* Copies to `map` those of `extras` that the tool knows, or all with `all`, and reports the rest.
 */
void writer_carry(const SettingWriter *writer, const Node *extras, bool all, Node *map);

/* Whether the option `name` is a list that holds `text`. */
bool option_lists(const Node *options, const char *name, const char *text);

/* The option `name` of the group `group`, or `fallback`. */
const char *option_text(const Node *options, const char *group, const char *name,
                        const char *fallback);
