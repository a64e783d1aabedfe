/* What the readers of the four settings dialects share. Private to this layer. */
#pragma once

#include "base/text.h"
#include "dialect/setting.h"

typedef struct {
    const Item *file;
    const Node *options; /* NULL for a package's file, whose form is told by its content. */
    GPtrArray *items;
    Notes *notes;
} SettingReader;

/* Adds an item named `name`, and returns its empty setting to be filled. */
Item *reader_add(const SettingReader *reader, const char *name);

/* Warns about the entry `at`, with its file and line. Returns false. */
bool reader_warn(const SettingReader *reader, const Node *at, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The child of `map` whose key is the first of the NULL-terminated `keys` that it has, in any
 * letter case. A null value counts as none. */
const Node *reader_field(const Node *map, const char *const *keys);

/* A copy of `map` without the children that reader_field would find by `keys`. */
Node *reader_rest(const Node *map, const char *const *keys);

/* What `document` holds at `key`, a list of keys as the options give it. */
const Node *reader_find(const Node *document, const Node *key);

void servers_read(const SettingReader *reader, const Node *document);
void hooks_read(const SettingReader *reader, const Node *document);
void permissions_read(const SettingReader *reader, const Node *document);
void ignore_read_list(const SettingReader *reader, const Node *document);
void ignore_read_text(const SettingReader *reader, Slice text);

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
