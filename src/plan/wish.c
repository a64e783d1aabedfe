#include "plan/survey.h"

static void
owner_free(gpointer data)
{
    Owner *owner = data;

    g_free((char *)owner->name);
    g_free((char *)owner->platforms);
    g_free((char *)owner->recipe);
    g_free((char *)owner->tokens);
    g_free(owner);
}

static void
write_free(gpointer data)
{
    Write *write = data;

    g_free(write->path);
    g_bytes_unref(write->before);
    content_unref(write->after);
    g_free(write);
}

static void
taken_free(gpointer data)
{
    Claim *claim = data;

    g_free((char *)claim->path);
    g_free((char *)claim->address);
    g_free((char *)claim->from.owner);
    g_free((char *)claim->from.item);
    g_free(claim);
}

Wish *
wish_new(void)
{
    Wish *wish = g_new0(Wish, 1);

    wish->outputs = outputs_new();
    wish->owners = g_ptr_array_new_with_free_func(owner_free);
    wish->departed = strings_new();
    wish->writes = g_ptr_array_new_with_free_func(write_free);
    wish->emptied = strings_new();
    wish->taken = g_ptr_array_new_with_free_func(taken_free);
    return wish;
}

void
wish_free(Wish *wish)
{
    if (wish == NULL)
        return;
    survey_free(wish->survey);
    g_ptr_array_unref(wish->outputs);
    g_ptr_array_unref(wish->owners);
    g_ptr_array_unref(wish->departed);
    g_ptr_array_unref(wish->writes);
    g_ptr_array_unref(wish->emptied);
    g_ptr_array_unref(wish->taken);
    g_free(wish);
}

void
wish_own(Wish *wish, const Owner *owner)
{
    Owner copy = {g_strdup(owner->name), g_strdup(owner->platforms), g_strdup(owner->recipe),
                  g_strdup(owner->tokens)};

    g_clear_pointer(&wish->survey, survey_free);
    g_ptr_array_add(wish->owners, g_memdup2(&copy, sizeof copy));
}

void
wish_write(Wish *wish, const char *path, GBytes *before, Content *after, PutFlags flags)
{
    Write write = {
        .path = g_strdup(path),
        .before = before == NULL ? NULL : g_bytes_ref(before),
        .after = after == NULL ? NULL : content_ref(after),
        .flags = flags,
    };

    g_ptr_array_add(wish->writes, g_memdup2(&write, sizeof write));
}

void
wish_take(Wish *wish, const Claim *claim)
{
    Claim copy = {
        .kind = claim->kind,
        .path = g_strdup(claim->path),
        .address = g_strdup(claim->address),
        .digest = claim->digest,
        .from.owner = g_strdup(claim->from.owner),
        .from.item = g_strdup(claim->from.item),
        .kept = claim->kept,
        .kept_digest = claim->kept_digest,
        .taken = true,
    };

    g_clear_pointer(&wish->survey, survey_free);
    g_ptr_array_add(wish->taken, g_memdup2(&copy, sizeof copy));
}

Rendered *
rendered_new(const Output *output, GError **error)
{
    g_autoptr(Want) want = want_new(output, output->path);
    GBytes *text = want_digest(want, error) == NULL ? NULL : content_read(want->content, error);

    if (text == NULL)
        return NULL;
    Rendered rendered = {want->claim, text};
    rendered.claim.address = g_steal_pointer(&want->address);
    return g_memdup2(&rendered, sizeof rendered);
}

void
rendered_free(Rendered *rendered)
{
    if (rendered == NULL)
        return;
    g_free((char *)rendered->claim.address);
    g_bytes_unref(rendered->text);
    g_free(rendered);
}
