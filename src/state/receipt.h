/* outfit.receipt: what was written. docs/formats.md describes the file.
 *
 * It is held as text, in one block of lines per owner. A block is taken apart only when someone
 * asks for its claims, and copied as it stands into the next receipt otherwise. */
#pragma once

#include "state/claim.h"

/* The owner of what outfit writes on its own account: the ignore block. */
#define OUTFIT_ITSELF "*"

/* What the receipt says of an owner as a whole. */
typedef struct {
    const char *name;
    const char *platforms; /* Its targets, joined by commas. */
    const char *recipe;    /* A digest, in hex, of its manifest and lock entries. May be NULL. */
    const char *tokens;    /* "claude=900,codex=310". May be NULL. */
} Owner;

typedef struct {
    Owner owner;
    Slice text; /* Its own line and those of its claims. */
    guint64 checksum;
    GPtrArray *claims; /* NULL until receipt_claims. */
} Block;

/* What outfit left around its claims, and takes away with the last of them: a shared file or the
 * top of a tree of folders that it created, or the traces of editing a file of the user's. */
typedef struct {
    const char *path;
    bool created;
    const char *traces; /* As edit_apply gives them. May be NULL. */
    bool found;         /* The user's empty folder, within a tree that outfit created. */
} Footprint;

typedef struct Receipt Receipt;

/* Checks every line, and puts them in order. With git's conflict markers it holds both sides, so
 * that one thing may have two claims. NULL `bytes` give an empty receipt. */
Receipt *receipt_parse(GBytes *bytes, Scope scope, const char *name, GError **error);

/* For bytes that are known to be some receipt's text. Reads no more than the owners' lines. */
Receipt *receipt_index(GBytes *text, Scope scope);

void receipt_free(Receipt *receipt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Receipt, receipt_free)

GBytes *receipt_text(const Receipt *receipt); /* Empty if there is nothing to record. */
bool receipt_was_healed(const Receipt *receipt);
const GPtrArray *receipt_blocks(const Receipt *receipt); /* Block*, by name. */
Block *receipt_find(const Receipt *receipt, const char *owner);
const GPtrArray *receipt_claims(Receipt *receipt, Block *block); /* Claim*, by path. */
const GPtrArray *receipt_footprints(Receipt *receipt);

/* Adds to `claims` those of `block` whose path `wanted` accepts, and takes no other line apart. */
typedef bool (*PathFilter)(Slice path, void *data);
void receipt_select(Receipt *receipt, const Block *block, PathFilter wanted, void *data,
                    GPtrArray *claims);

/* A PathFilter for what is at or below the path `folder`. */
bool path_is_within(Slice path, void *folder);

/* The lines of a block's claims, for slice_next_line and field_at. */
Slice block_claim_lines(const Block *block);

/* Appends a block. Sorts `claims`, and leaves out repeats. */
void block_write(const Owner *owner, GPtrArray *claims, GString *out);
void block_copy(const Block *block, GString *out);

/* A receipt is written as its head, then the blocks by name, then the footprints. */
GString *receipt_write_head(gsize expected_size);
GBytes *receipt_write_end(GString *text, GPtrArray *footprints);

/* Tells texts apart quickly, where nobody gains by a collision. */
guint64 checksum_of(Slice text);
