/* What the user's root files hold, and which of them each tool therefore reads. */
#pragma once

#include "base/text.h"
#include "render/render.h"

/* The file in which a tool gets its sections. Paths are interned, with the user's links resolved.
 */
typedef struct {
    const char *path;    /* NULL if the tool has none. */
    GPtrArray *reads;    /* Every root file that it loads, `path` included. */
    const Node *options; /* Of its `instructions` route. */
    /* The tool reads `hider` in place of `hidden` once that exists, so writing it takes a line that
     * leads to `hidden`. Both may be NULL. */
    const char *hider;
    const char *hidden;
    bool hidden_is_users;
    bool hider_exists;
    bool shuns_hider; /* It is better left unwritten, as another tool would follow that line too. */
} RootHome;

RootHome root_home_find(const RootFiles *root_files, const Target *target);
void root_home_clear(RootHome *home);

/* The section of `hider` that leads to `hidden`. Every owner that needs it claims the same one. */
Output *root_home_bridge(const RootHome *home);

/* The bytes of `path` that are not in a section. */
size_t root_files_user_bytes(const RootFiles *root_files, const char *path);

/* The sections that `path` holds now: name to size in bytes. NULL if it has none. */
GHashTable *root_files_sections(const RootFiles *root_files, const char *path);
