/* What merge-settings.c and merge-servers.c share. */
#pragma once

#include "migrate/import-private.h"

/* The own content's file of one kind, and what is to be added to it. */
typedef struct {
    Import *import;
    Kind kind;
    char *path;
    GPtrArray *originals; /* Own ones first, then masters. */
    GPtrArray *pieces;
} Gathering;

/* Piece* for a setting, as own content holds it. */
GPtrArray *universal_pieces(const Item *item);

/* Hands `original` over, and reports it. Of `copy`, only the flags are read. */
void gathering_report(const Gathering *gathering, Original *original, ImportedCopy copy);

void merge_servers(Gathering *gathering);
