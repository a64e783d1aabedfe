#include "plan/survey.h"

#include "doc/section.h"

#include <string.h>

Want *
want_new(const Output *output, const char *name)
{
    Want *want = g_new0(Want, 1);

    want->output = output;
    want->hashed = output->kind != OUTPUT_FILE;
    if (output->kind == OUTPUT_FILE) {
        want->content = content_ref(output->content);
    } else if (output->kind == OUTPUT_SECTION) {
        g_autofree char *body = section_normalize(markers_of_path(name), slice_of(output->text));

        want->address = g_strdup(output->section);
        want->claim.digest = digest_of_string(body);
        want->content = content_new_take(g_string_new(body));
    } else if (output->kind != OUTPUT_FOLDER) {
        GString *json = g_string_new(NULL);

        json_write_compact(output->value, json);
        want->address = address_of_key((const char *const *)output->key);
        want->claim.digest = node_digest(output->value);
        want->content = content_new_take(json);
    }
    want->claim = (Claim){
        .kind = output->kind,
        .path = name,
        .address = want->address,
        .digest = want->claim.digest,
        .from = {output->owner, output->item, output->source, output->conversion,
                 output->platforms},
        .executable = output->executable,
        .untracked = output->untracked,
        .scaffold = output->scaffold,
    };
    return want;
}

void
want_free(Want *want)
{
    if (want == NULL)
        return;
    content_unref(want->content);
    g_free(want->address);
    g_free(want->platforms);
    g_free(want);
}

const Digest *
want_digest(Want *want, GError **error)
{
    if (!want->hashed)
        want->hashed = content_text_digest(want->content, &want->claim.digest, error);
    return want->hashed ? &want->claim.digest : NULL;
}

const Claim *
claims_find_owner(const GSList *claims, const char *owner)
{
    for (; claims != NULL; claims = claims->next) {
        if (g_strcmp0(((const Claim *)claims->data)->from.owner, owner) == 0)
            return claims->data;
    }
    return NULL;
}

const Claim *
claims_find_digest(const GSList *claims, const Digest *digest)
{
    for (; claims != NULL; claims = claims->next) {
        if (digest_equal(&((const Claim *)claims->data)->digest, digest))
            return claims->data;
    }
    return NULL;
}

Want *
slot_winner(const Slot *slot)
{
    for (const GSList *link = slot->wants; link != NULL; link = link->next) {
        if (!((const Want *)link->data)->refused)
            return link->data;
    }
    return NULL;
}

const Claim *
slot_last(const Slot *slot)
{
    const Want *winner = slot_winner(slot);

    if (winner == NULL)
        return NULL;
    const Claim *last = claims_find_owner(slot->last, winner->claim.from.owner);
    return last == NULL && slot->left_behind ? slot->applied : last;
}

bool
slot_is_unedited(const Slot *slot)
{
    bool as_written = slot->applied != NULL && found_is(&slot->found, &slot->applied->digest);

    for (const GSList *link = slot->last; link != NULL; link = link->next) {
        const Claim *claim = link->data;

        if (found_is(&slot->found, &claim->digest) ||
            (claim->taken && digest_equal(&claim->digest, &(Digest){0})))
            return true;
        if (claim->kept && found_is(&slot->found, &claim->kept_digest))
            as_written = false;
    }
    return as_written || slot->damaged;
}

bool
slot_is_users(const Slot *slot)
{
    if (!slot->found.exists || slot_last(slot) != NULL || slot->held != NULL)
        return false;
    /* What a departing owner leaves, unedited, is free for the next. */
    return slot->last == NULL || ((const Claim *)slot->last->data)->adopted ||
           !slot_is_unedited(slot);
}

const Claim *
slot_claim(const Slot *slot)
{
    if (slot->last != NULL || slot->held != NULL)
        return slot->last != NULL ? slot->last->data : slot->held->data;
    return slot->wants != NULL ? &((const Want *)slot->wants->data)->claim : slot->applied;
}
