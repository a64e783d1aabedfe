/* The stat cache: for each owner, the files it was rendered from and those it was written to, with
 * the stamps that they had. While those stay, nothing needs to be read. */
#pragma once

#include "base/fs.h"
#include "base/hash.h"

typedef struct {
    const char *path;
    guint64 stamp; /* A checksum of the Stamp, or 0 if that could not be trusted. */
    bool intact;   /* It held all that the owner wants there, unedited. */
    bool changed;  /* Set by watches_sweep. */
} Watched;

typedef struct {
    const char *owner;
    guint64 block;      /* The checksum of the receipt's block that this holds for. */
    Digest fingerprint; /* Zero if the sources are unknown. */
    GArray *sources;    /* Watched. */
    GArray *outputs;
    GHashTable *outputs_by_path;
} Watch;

typedef struct Watches Watches;

/* `bytes` may be NULL or damaged, which gives an empty cache. Stamps of outputs from another boot
 * are dropped: they do not prove that the bytes reached the disk. */
Watches *watches_parse(GBytes *bytes, const char *boot_id);
GBytes *watches_serialize(const Watches *watches);
void watches_free(Watches *watches);

/* The checksum of a receipt that was found valid, in order and applied on this machine, or 0. */
guint64 watches_vetted(const Watches *watches);
void watches_set_vetted(Watches *watches, guint64 checksum);

Watch *watches_find(const Watches *watches, const char *owner);
Watch *watches_renew(Watches *watches, const char *owner, guint64 block); /* Empties it. */
void watches_retain(Watches *watches, bool (*is_current)(const Watch *, void *), void *data);

/* Adds to a Watch's `sources` or `outputs`. */
void watches_add(Watches *watches, GArray *list, const char *path, const Stamp *stamp, bool intact);

/* Stats every file, on all cores. `root` is the folder that relative paths start from. */
void watches_sweep(Watches *watches, int root);

Watched *watch_find_output(Watch *watch, const char *path);
bool watched_has_stamp(const Watched *watched, const Stamp *stamp);
void watched_set_stamp(Watched *watched, const Stamp *stamp);
