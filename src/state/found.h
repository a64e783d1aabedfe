/* What stands on the disk where a claim points. */
#pragma once

#include "doc/document.h"
#include "state/claim.h"

typedef struct {
    bool exists;
    Digest digest; /* As a claim has it: with LF line ends. */
    Digest raw;
    Slice text;       /* A section's body. These two belong to the SharedFile. */
    const Node *node; /* An entry's or element's value. */
    guint index;      /* An element's place in its list. */
} Found;

bool found_is(const Found *found, const Digest *digest);
Found found_exactly(const Digest *digest);

Found found_in_file(GBytes *bytes);

/* A file in which owners claim sections or config entries. Parsed at most once. */
typedef struct SharedFile SharedFile;

/* `name` gives the format. `text` is NULL where there is no file. */
SharedFile *shared_file_new(const char *name, GBytes *text);
void shared_file_free(SharedFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SharedFile, shared_file_free)

/* Says that an element is some owner's, and so not the edited form of another. Call it for every
 * claim on the file before the first look-up. */
void shared_file_expect(SharedFile *file, const Claim *claim);

/* An element has no key, so it is found by its digest. Failing that, if it was `written`, the
 * first unclaimed one of those that came after it is taken for its edited form. */
bool shared_file_find(SharedFile *file, const Claim *claim, bool written, Found *found,
                      GError **error);

/* For an element that was looked up and not found: the first unclaimed one after it that is an edit
 * of `original`. Where that is not known, and so NULL, any will do. */
Found shared_file_find_edited(SharedFile *file, const Claim *claim, const Node *original);

/* Whether a value is much like `original`, or has only been added to. */
bool node_is_edit_of(const Node *node, const Node *original);

/* How many elements of the list that `claim` was looked up in are nobody's. */
guint shared_file_count_unclaimed(SharedFile *file, const Claim *claim);

/* The format of a config file. One with no telling name is JSON. */
Format config_format(const char *name);
