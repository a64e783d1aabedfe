/* The model between all dialects: one piece of a package, in no tool's form. */
#pragma once

#include "base/content.h"
#include "base/notes.h"
#include "doc/node.h"
#include "platform/kind.h"

typedef struct Prose Prose;     /* dialect/prose.h: rule, command, agent, skill, instructions. */
typedef struct Setting Setting; /* dialect/setting.h: MCP server, hook, permission, ignore list. */

typedef struct {
    char *path; /* Relative to the skill's folder, or to the package's root. */
    Content *content;
    bool executable;
} Asset;

typedef struct {
    Kind kind;
    char *name;     /* "reviewer" or "git/commit". Passes path_is_safe. */
    char *path;     /* Its file, relative to the package's root. SKILL.md for a skill. */
    char *origin;   /* The id of the platform in whose form it is written, or NULL. */
    char *only_for; /* The id of the one platform that this variant is for, or NULL. */
    Content *content;
    bool executable;
    GPtrArray *assets; /* A skill's other files, or NULL. */
    Prose *prose;      /* At most one of these two is set. */
    Setting *setting;
} Item;

Item *item_new(Kind kind, const char *name, const char *path, Content *content);
void item_free(Item *item);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Item, item_free)

/* "skills/lint": how the manifest, the lock, the receipt and messages name an item. */
char *item_id(const Item *item);

Asset *asset_new(const char *path, Content *content, bool executable);
void asset_free(Asset *asset);

/* Parses `item->content`, in whichever tool's form it is, into `item->prose`, and corrects
 * `item->name` where the file names itself (an agent does). `options` are those of the route that
 * the file was found by, or NULL for a package's file. Thread-safe across items. */
bool prose_read(Item *item, const Node *options, Notes *notes, GError **error);
void prose_free(Prose *prose);

/* Adds to `items` one item for each setting of `file->kind` in `file`, in whichever tool's form it
 * is. `document` is used in place of `file->content` for settings that stand inline in a plugin
 * manifest. A broken entry is named in `notes` and skipped. */
bool settings_read(const Item *file, const Node *document, const Node *options, GPtrArray *items,
                   Notes *notes, GError **error);
void setting_free(Setting *setting);
