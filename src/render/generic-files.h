/* A package as generic flows see it: files in the universal layout. For generic.c alone. */
#pragma once

#include "render/render.h"

typedef struct {
    char *path;       /* In the universal layout, before any rename. */
    char *source;     /* Where the package has it. */
    const Item *item; /* What it belongs to. NULL for a file that holds several settings. */
    Content *content; /* NULL for a plain file that is not read yet. */
    bool executable;
} Offer;

typedef struct Offers Offers;

Offers *offers_new(const RenderJob *job);
void offers_free(Offers *offers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Offers, offers_free)

/* The Offer* that `target` gets and that `route` might match. They belong to `offers`, and the list
 * to the caller. Only the folders that the route names are listed. */
GPtrArray *offers_for(Offers *offers, const Target *target, const Route *route, GError **error);

/* Belongs to the offer. */
Content *offer_content(Offers *offers, Offer *offer, GError **error);

/* Its universal path once its item has the name `name`. */
char *offer_renamed(const Offer *offer, const char *name);
