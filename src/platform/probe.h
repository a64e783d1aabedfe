/* Asks whether paths exist, in exactly this letter case on any file system. Each folder on the way
 * is listed once, so the hundreds of signals that are absent cost no system call. */
#pragma once

#include <stdbool.h>

typedef struct Probe Probe;

Probe *probe_new(void);
void probe_free(Probe *probe);

typedef enum {
    FOUND_NOTHING,
    FOUND_FILE,
    FOUND_FOLDER,
} Found;

/* `path` is relative to the folder `root`, or absolute. With a final "/", only a folder counts. */
Found probe_find(Probe *probe, const char *root, const char *path);
