/* The state of one import, and its steps: scan, take over, merge, hand over. For migrate/ alone. */
#pragma once

#include "migrate/import.h"
#include "state/place.h"

#define INSTRUCTIONS_ID "instructions/AGENTS"

/* In falling order of authority. */
typedef enum {
    ROLE_OWN,    /* In .openpackage/ already. */
    ROLE_MASTER, /* What another installer makes the tools' copies from. */
    ROLE_TOOL,
} Role;

/* One copy of one item, as it was found. */
typedef struct {
    Role role;
    Item *item; /* NULL for a leftover, which only has to go once `id` is installed. */
    char *id;   /* An item's id. A kind's key stands for any item of that kind. */
    char *path; /* Its file, or a skill's folder. */
    const Route *route;
    GPtrArray *tools; /* The ids of those that it is there for. A master for all has none. */
    GArray *parts;    /* Claim: the files or entries that it consists of, with their digests. */

    bool fetched;     /* It belongs to a dependency, and so becomes no own content. */
    bool handed_over; /* What is rendered for `id` succeeds it. */
    bool generated;   /* Its bytes are another installer's doing, and not worth keeping. */
    bool fixed;       /* Never removed: it holds what exists nowhere else, or a link leads to it. */
} Original;

struct Import {
    ImportOptions options;
    ImportReport report;
    GPtrArray *platform_ids; /* Empty unless they are more than an install would choose. */
    GPtrArray *renewed;

    /* Set by import_prepare. */
    Project *project;
    const Workspace *workspace;
    Places *places;
    const Targets *targets;
    GPtrArray *originals;
    GHashTable *by_place;       /* Kind and real path, to the Original that was found there. */
    GHashTable *claimed;        /* The real paths in which outfit has a part. */
    GHashTable *fetched;        /* The ids of the items that dependencies bring. */
    GPtrArray *main_texts;      /* What another installer puts in every root file. */
    GPtrArray *generated_texts; /* What else it writes there, which gives way to outfit's. */
    GPtrArray *shared_texts;    /* The parts of the own AGENTS.md. Set by merge_root_files. */
    GPtrArray *sections;        /* The files in which a section marks the place for own content. */
    GPtrArray *emptied;         /* The root files that go, unless a section is written to them. */
};

/* import-state.c */

Original *import_add(Import *import, Role role, Item *item, const char *path); /* Takes `item`. */
void original_add_part(Original *original, OutputKind kind, const char *path, const char *address,
                       const Digest *digest);
char *part_identity(const Claim *part); /* Equal for two claims on the same thing. */

/* Has a file, entry or element of another installer's go once `tool` has the own item `id`. */
void import_add_leftover(Import *import, const char *id, const char *tool, const Claim *part);

/* The first is no tool's. NULL past the last. */
const Target *import_target(const Import *import, guint index);

/* Where `path` leads. False, with a warning, if that is outside the project. */
bool import_find(const Import *import, const char *path, Place *place);
FsType import_type(const Import *import, const char *path);

/* Give true and NULL where there is no such file. */
bool import_read(const Import *import, const char *path, GBytes **bytes, GError **error);
bool import_parse(const Import *import, const char *path, Node **document, GError **error);

/* Adds the files below `folder`, through links. False if any had to be left out. */
bool import_list(const Import *import, const char *folder, GPtrArray *paths);

/* Takes `text`, which is NULL to remove the file. */
void import_write(const Import *import, const char *path, GBytes *before, GString *text);

void import_note(const Import *import, NoteLevel level, const char *subject, const char *text);
void import_note_copy(Import *import, ImportedCopy copy); /* Copies. */

bool import_depends_on(const Import *import, const Source *source);

/* Adds a copy of `dependency` to the manifest, unless that has its source. `revision` may be NULL.
 */
bool import_depend(Import *import, const Dependency *dependency, const char *revision,
                   GError **error);

/* `text` trimmed, with LF line ends and no BOM. */
char *plain_text(Slice text);

/* scan-prose.c and scan-settings.c. `tool` may be NULL. Broken items are named and left. */

void scan_prose(Import *import, const Route *route, Role role, const char *tool);
bool scan_settings(Import *import, const Route *route, const char *tool, GError **error);

/* Reads another installer's folder of `kind`, whose files end in `suffix`. Returns the index of
 * the first Original that this added. */
guint scan_masters(Import *import, Kind kind, const char *folder, const char *suffix);

/* Adds as masters the settings in `document` or, if that is NULL, in the file, if there is one. */
bool scan_master_settings(Import *import, Kind kind, const char *path, const Node *document,
                          GError **error);

/* likeness.c */

/* Whether `copy` says nothing that `base` does not, as far as its tool can say it. */
bool prose_says_the_same(const Original *base, const Original *copy);

/* Whether the texts, and a skill's other files, are the same, whatever the headers. */
bool prose_has_same_text(const Original *base, const Original *copy);

/* The form in which own content keeps a copy so that its tool gets the same bytes back, and the
 * ending of its file's name. */
Content *prose_to_keep(const Original *original, const char **suffix);

/* redact.c */

/* Replaces each literal secret in a server by a reference, and reports it. False if it has none.
 * `taken` maps the variables that are in use to the server that uses them. */
bool redact_server(Import *import, const Original *original, GHashTable *taken);
bool hook_holds_secret(const Item *item);

/* merge-*.c: from originals to pending own content. The root files come first. */

bool merge_root_files(Import *import, GError **error);
void merge_prose(Import *import);
bool merge_settings(Import *import, GError **error);

/* Whether `text` holds nothing but what the own AGENTS.md has, or another installer generated. */
bool is_root_text(const Import *import, Slice text);

/* handover.c: until the outputs are known, keeps the originals from counting as clashes. */
void handover_reserve(Import *import, Wish *wish);

/* Another installer. */
typedef struct {
    const char *name;
    const char *config;      /* Its presence, or that of `folder`, shows that it is in use. */
    const char *user_config; /* These two may be NULL. */
    const char *folder;
    const char *const *tool_keys; /* The keys of the config that name tools. May be NULL. */
    /* Runs once the tools' copies are scanned. `config` is NULL without the file. */
    bool (*take_over)(Import *import, const Node *config, GError **error);
} Predecessor;

extern const Predecessor FROM_APM;
extern const Predecessor FROM_RULER;
extern const Predecessor FROM_RULESYNC;
extern const Predecessor FROM_SKILLS;
