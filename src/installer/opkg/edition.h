/* OpenPackage's form of an item is close to the package's own. So an edited copy can stand in for
 * the source, and what outfit renders from it is the same edit in outfit's forms and places. */
#pragma once

#include "installer/opkg/estate.h"

typedef struct {
    RenderJob job;      /* Has no outputs if the copy says just what its source does. */
    bool is_lossy;      /* The copy cannot be read, or some of it would not be carried over. */
    Node *changed_keys; /* Of the header. May be NULL. */
} Edition;

void edition_clear(Edition *edition);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Edition, edition_clear)

/* `copy` is the text of a file or section. */
bool edition_of_prose(const Estate *estate, const Project *project, const Relic *relic,
                      const Item *item, GBytes *copy, Edition *edition, GError **error);

/* Whether `text`, one of its outputs, lacks a value that the copy's header was given. */
bool edition_drops_a_change(const Edition *edition, GBytes *text);

/* `server` is the value in a tool's config. */
bool edition_of_server(const Estate *estate, const Project *project, const Relic *relic,
                       const Item *item, const Node *server, Edition *edition, GError **error);

/* `server` with `args` as it was before each reinstall repeated the package's. */
Node *server_undoubled(const Node *server, const Item *item);
