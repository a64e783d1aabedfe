/* The state of rendering prose, which render.c takes through its phases: place every item, fit
 * the sections into the tools' caps, write every item, and gather each job. */
#pragma once

#include "dialect/prose.h"
#include "render/root-files.h"

/* A target, with the places that it loads from. Places are interned, and compare as pointers. */
typedef struct {
    const Target *target;
    const char *id; /* NULL for the target of `global.flows`. */
    RootHome home;
    const Route *routes[KIND_COUNT]; /* Those that have a dialect. */
    const char *folders[KIND_COUNT]; /* Where they lead. */
    GPtrArray *reads[KIND_COUNT];    /* That and every other folder that it loads. */
    const char *private_skills;      /* A folder of skills that fewer tools load. May be NULL. */
} Reader;

typedef enum {
    SHAPE_NONE,
    SHAPE_NATIVE, /* The tool's own form for a rule, command or agent. */
    SHAPE_SECTION,
    SHAPE_SKILL,
} Shape;

/* Where one reader would have an item. */
typedef struct Copy {
    const Reader *reader;
    Shape shape;
    Kind kind;         /* Of the route. */
    const char *place; /* The route's folder, or the root file. */
    char *name;
    char *path; /* The file, or a skill's folder. */
    const Node *override;
    Prose *overridden;       /* The item's prose under `override`. Both may be NULL. */
    const struct Copy *used; /* The copy that is written for this reader: this or another's. */
    size_t standing;         /* Bytes that it keeps in every conversation, once written. */
} Copy;

typedef struct Rendering Rendering;

/* One item of one job. */
typedef struct {
    const Rendering *rendering;
    const Item *item;
    char *id;
    char *name;        /* As installed. */
    char *skill_name;  /* As a skill. No other item of the job has it. */
    Copy *copies;      /* One for each reader. */
    GPtrArray *barred; /* Root files that have no room for it. May be NULL. */
    GPtrArray *outputs;
    Notes *notes;
    bool needs_support;
} Piece;

struct Rendering {
    RenderJob *job;
    const RenderSettings *settings;
    const GArray *readers; /* Reader, in the order of the job's targets. */
    GPtrArray *pieces;
    GHashTable *by_source; /* An item's file, or a skill's folder, to its Piece. */
    bool moves_skills;     /* Some skill's folder is not named as in the package. */
};

static inline bool
has_place(GPtrArray *places, const char *place)
{
    return places != NULL && g_ptr_array_find(places, place, NULL);
}

/* readers.c */

GArray *readers_new(const Targets *targets, const RootFiles *root_files);

/* Whether the tool would load what is written at `copy`. */
bool reader_loads(const Reader *reader, const Copy *copy);

/* placement.c */

/* Decides `copies` and starts `notes`, anew on each call. */
void piece_place(Piece *piece);
void piece_clear_copies(Piece *piece);

const Prose *copy_prose(const Piece *piece, const Copy *copy);
bool copy_is_own(const Piece *piece, const Copy *copy);

/* links.c */

/* A text of the package, with its relative links found. */
typedef struct {
    const char *source; /* Its file in the package. This and `text` are borrowed. */
    Slice text;
    GArray *links; /* Slice, within `text`. */
} Linked;

Linked linked_of(const char *source, Slice text);
void linked_clear(Linked *linked);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Linked, linked_clear)

/* The text with its links to other items leading from the installed file `path` to where `copy`'s
 * reader has them. NULL if nothing changes. Dead ends go to `notes`. */
char *links_rewrite(const Piece *piece, const Copy *copy, const Linked *linked, const char *path,
                    Notes *notes);

/* piece.c */

char *piece_section_name(const Piece *piece);
char *piece_section_text(const Piece *piece, const Copy *copy);

/* Fills `outputs`, and reports what each tool loses. */
bool piece_write(Piece *piece, GError **error);

/* caps.c */

/* Places anew each piece whose section would take a root file past a tool's cap. */
void caps_fit_sections(const GPtrArray *renderings);

/* Sets each job's tokens, and warns where all of them together are more than a tool keeps. */
void caps_count_tokens(const GPtrArray *renderings);

/* bridges.c */

/* The outputs that it takes for the tools to load those of the job, and to keep loading the user's
 * files: a line that leads to a hidden root file, an entry in a config's list of files. What only
 * the user can do, such as trusting the project, goes to the job's notes. */
GPtrArray *bridges_find(const Rendering *rendering);
