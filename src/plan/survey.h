/* A wish laid over the receipt and the disk, file by file. For plan/ alone. */
#pragma once

#include "plan/plan.h"
#include "platform/kind.h"
#include "state/found.h"
#include "state/ledger-private.h"

#define IGNORE_PATH ".gitignore"

typedef struct {
    char *path;
    GBytes *before;
    Content *after;
    PutFlags flags;
} Write;

typedef struct Site Site;
typedef struct Slot Slot;

/* An output on its way to becoming a claim. */
typedef struct {
    const Output *output;
    Slot *slot;
    Claim claim;      /* A file's digest is filled in by want_digest. */
    Content *content; /* The file, the section's body or the value as JSON: the next merge base. */
    bool hashed;
    gint64 weakness; /* Orders the wants of a slot. */
    char *address;
    char *platforms; /* Set where several outputs became one claim. */

    bool refused;       /* Its place is taken... */
    const char *holder; /* ...by this owner, or by the user if NULL. */
    bool claimed;       /* It goes into the receipt. */
    bool in_place;      /* The plan leaves it on the disk, unedited. */
} Want;

/* One thing that can be claimed: a file, a folder, a section, an entry or an element. */
struct Slot {
    Site *site;
    GSList *wants; /* Want*, the strongest first. */
    GSList *last;  /* Claim*, of the owners that the wish names. */
    GSList *held;  /* Claim*, of the others. */
    /* What this machine last wrote here, where git has changed the receipt since. Or NULL. */
    const Claim *applied;
    bool left_behind; /* git ignores it, so `applied` and not `last` is what it came from. */
    Found found;
    bool damaged;        /* By a power cut, or by git's markers between two of outfit's versions. */
    bool overwrite;      /* The user's own may be replaced. */
    bool contested;      /* The user has added a file to a skill, and now so does the package. */
    bool edit_has_moved; /* To another slot, so that the file may go. */
    const Slot *moved_from; /* Set with `moved_edit`: the new file, with that slot's edit. */
    GBytes *moved_edit;
};

/* One real path. */
struct Site {
    Place place;
    const char *name; /* What claims call it: the path, unless only a link tells its format. */
    Slot *file;       /* These may be NULL. */
    Slot *folder;
    GPtrArray *parts; /* Slot*. */
    GHashTable *parts_by_key;
    const char *sharer; /* An owner that has, or wants, a part. */
    const char *rival;  /* An owner that holds a name which folds to the same. */

    /* What the plan does here. */
    bool changes;
    Change change;
    PutFlags flags;
};

typedef struct Survey {
    Ledger *ledger;
    const Wish *wish;
    GHashTable *involved; /* Owner's name to its rank, from 1. Departed ones are included. */
    GPtrArray *wants;
    GPtrArray *sites;
    GHashTable *sites_by_path; /* By real path, and by every path that leads there. */
    bool is_clear;             /* It has been searched for clashes, and has none. */
    /* What the wish had when it was surveyed. */
    guint departed;
    guint taken;
    guint writes;
    bool gitignore;
} Survey;

/* Stats, and reads no more than the files of wish_write. */
Survey *survey_new(Ledger *ledger, const Wish *wish, GError **error);
/* The same, but takes the wish's own survey if that lacks no more than outfit's own files. */
Survey *survey_resume(Ledger *ledger, Wish *wish, GError **error);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* `output` must outlive the survey. */
bool survey_add_output(Survey *survey, const Output *output, GError **error);
Site *survey_find(const Survey *survey, const char *path);

/* Fills in `found` for whole files, on all cores. `unowned_only` leaves out those that stay with
 * their owner, which cannot clash with the user's. */
bool survey_read_files(Survey *survey, bool unowned_only, GError **error);

/* What stands at a site once the changes planned so far are made. NULL where no file does. */
bool site_read(const Survey *survey, const Site *site, GBytes **text, GError **error);

/* Takes `content`, which is NULL to remove the file. */
void site_change(Site *site, ChangeKind kind, const char *owner, Content *content);
bool site_is_removed(const Site *site);

Want *want_new(const Output *output, const char *name);
void want_free(Want *want);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Want, want_free)
const Digest *want_digest(Want *want, GError **error);

/* The claims of `claims` that are `owner`'s, or that have `digest`: the first, or NULL. */
const Claim *claims_find_owner(const GSList *claims, const char *owner);
const Claim *claims_find_digest(const GSList *claims, const Digest *digest);

/* Any claim that says where the slot is: the one that it was written as, if there is one. */
const Claim *slot_claim(const Slot *slot);

Want *slot_winner(const Slot *slot);      /* The first that is not refused, or NULL. */
const Claim *slot_last(const Slot *slot); /* The last claim of an owner that wants it still. */
bool slot_is_unedited(const Slot *slot);  /* It holds something that outfit wrote. */
bool slot_is_users(const Slot *slot);     /* What is there may not simply be replaced. */
