#include "render/piece.h"

#include "base/parallel.h"
#include "base/path.h"
#include "render/generic.h"
#include "render/selection.h"
#include "render/settings.h"
#include "render/support.h"

#define LONGEST_SKILL_NAME 64
#define PIECES_PER_THREAD 24
#define JOBS_PER_THREAD 4

static void
piece_free(Piece *piece)
{
    piece_clear_copies(piece);
    g_clear_pointer(&piece->barred, g_ptr_array_unref);
    g_clear_pointer(&piece->outputs, g_ptr_array_unref);
    g_free(piece->id);
    g_free(piece->name);
    g_free(piece->skill_name);
    g_free(piece);
}

static void
rendering_free(Rendering *rendering)
{
    g_hash_table_unref(rendering->by_source);
    g_ptr_array_unref(rendering->pieces);
    g_free(rendering);
}

char *
render_skill_name(const char *name, const char *suffix)
{
    g_autofree char *slug = text_slug(name);
    size_t room = LONGEST_SKILL_NAME - strlen(suffix);

    if (*slug == '\0') {
        Digest digest = digest_of_string(name);

        return g_strdup_printf("skill-%.8s%s", digest_hex(&digest).text, suffix);
    }
    size_t size = MIN(strlen(slug), room);
    return g_strdup_printf("%.*s%s", (int)size - (slug[size - 1] == '-'), slug, suffix);
}

/* `taken` maps names to item ids. The variants of one item share theirs. */
static void
name_as_skill(Piece *piece, GHashTable *taken)
{
    const Package *package = piece->rendering->job->package;
    Kind kind = piece->item->kind;
    g_autofree char *wanted = kind == KIND_INSTRUCTIONS
                                  ? g_strconcat(path_name(package->name), "-instructions", NULL)
                                  : g_strdup(piece->name);

    piece->skill_name = render_skill_name(wanted, "");
    for (guint attempt = 1;; attempt++) {
        const char *holder = g_hash_table_lookup(taken, piece->skill_name);

        if (holder == NULL || g_str_equal(holder, piece->id))
            break;
        g_autofree char *suffix = attempt == 1 && (kind == KIND_RULE || kind == KIND_COMMAND)
                                      ? g_strconcat("-", kind_noun(kind), NULL)
                                      : g_strdup_printf("-%u", attempt + 1);
        g_free(piece->skill_name);
        piece->skill_name = render_skill_name(wanted, suffix);
    }
    g_hash_table_replace(taken, piece->skill_name, piece->id);
}

/* Real skills choose first, so that one made from a rule or command never takes their name. */
static void
name_skills(Rendering *rendering)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);

    for (int round = 0; round < 2; round++) {
        for (guint i = 0; i < rendering->pieces->len; i++) {
            Piece *piece = rendering->pieces->pdata[i];

            if (piece->item->kind != KIND_AGENT &&
                (piece->item->kind == KIND_SKILL) == (round == 0))
                name_as_skill(piece, taken);
        }
    }
}

static void
index_sources(Rendering *rendering)
{
    for (guint i = 0; i < rendering->pieces->len; i++) {
        Piece *piece = rendering->pieces->pdata[i];
        bool is_skill = piece->item->kind == KIND_SKILL;
        char *source = is_skill ? path_parent(piece->item->path) : g_strdup(piece->item->path);

        if (is_skill && *source != '\0' && !g_str_equal(path_name(source), piece->skill_name))
            rendering->moves_skills = true;
        if (piece->item->only_for == NULL)
            g_hash_table_insert(rendering->by_source, source, piece);
        else
            g_free(source);
    }
}

static Rendering *
rendering_new(RenderJob *job, const RenderSettings *settings, const GArray *readers)
{
    Rendering *rendering = g_new0(Rendering, 1);

    rendering->job = job;
    rendering->settings = settings;
    rendering->readers = readers;
    rendering->pieces = g_ptr_array_new_with_free_func((GDestroyNotify)piece_free);
    rendering->by_source = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    /* Variants come last: where tools share a file, it is the plain item's. */
    for (int round = 0; round < 2; round++) {
        for (guint i = 0; i < length_of(job->package->items); i++) {
            const Item *item = job->package->items->pdata[i];

            if (item->prose == NULL || (item->only_for == NULL) != (round == 0))
                continue;
            Piece *piece = g_new0(Piece, 1);
            *piece = (Piece){rendering, item, item_id(item), .name = selection_name(job, item)};
            g_ptr_array_add(rendering->pieces, piece);
        }
    }
    name_skills(rendering);
    index_sources(rendering);
    return rendering;
}

/* Moves `outputs` to the job, except those whose address is taken. Returns the holder's item for
 * the first of these, or NULL. */
static const char *
move_outputs(RenderJob *job, GPtrArray *outputs, GHashTable *addresses)
{
    gsize count = 0;
    g_autofree Output **moved = (Output **)g_ptr_array_steal(outputs, &count);
    const char *holder = NULL;

    for (gsize i = 0; i < count; i++) {
        char *address = output_address(moved[i]);
        const Output *first = g_hash_table_lookup(addresses, address);

        if (first == NULL) {
            g_hash_table_insert(addresses, address, moved[i]);
            g_ptr_array_add(job->outputs, moved[i]);
            continue;
        }
        holder = holder != NULL ? holder : first->item;
        output_free(moved[i]);
        g_free(address);
    }
    return holder;
}

static bool
gather_prose(const Rendering *rendering, GError **error)
{
    RenderJob *job = rendering->job;
    g_autoptr(GHashTable) addresses = g_hash_table_new_full(text_hash, g_str_equal, g_free, NULL);
    bool needs_support = false;

    for (guint i = 0; i < rendering->pieces->len; i++) {
        const Piece *piece = rendering->pieces->pdata[i];
        const char *holder = move_outputs(job, piece->outputs, addresses);

        notes_take(job->notes, piece->notes, NULL);
        needs_support |= piece->needs_support;
        if (holder != NULL)
            notes_add(job->notes, NOTE_LOSS, piece->item->only_for, piece->id,
                      "left out where %s has the same file name",
                      g_str_equal(holder, piece->id) ? "the form for other tools" : holder);
    }
    g_autoptr(GPtrArray) bridges = bridges_find(rendering);
    move_outputs(job, bridges, addresses);
    return !needs_support || support_add_files(job, error);
}

static bool
place_piece(guint index, void *pieces, G_GNUC_UNUSED GError **error)
{
    piece_place(((GPtrArray *)pieces)->pdata[index]);
    return true;
}

static bool
write_piece(guint index, void *pieces, GError **error)
{
    return piece_write(((GPtrArray *)pieces)->pdata[index], error);
}

static bool
finish_job(guint index, void *renderings, GError **error)
{
    const Rendering *rendering = ((GPtrArray *)renderings)->pdata[index];

    return gather_prose(rendering, error) && render_generic(rendering->job, error) &&
           render_settings(rendering->job, rendering->settings, error);
}

void
render_job_clear(RenderJob *job)
{
    g_clear_pointer(&job->outputs, g_ptr_array_unref);
    g_clear_pointer(&job->notes, notes_free);
    g_clear_pointer(&job->tokens, g_hash_table_unref);
    g_clear_pointer(&job->shares, g_hash_table_unref);
}

void
render_job_begin(RenderJob *job)
{
    render_job_clear(job);
    job->outputs = outputs_new();
    job->notes = notes_new();
    job->tokens = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    job->shares = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

bool
render_jobs(const GPtrArray *jobs, const RenderSettings *settings, GError **error)
{
    g_autoptr(GHashTable) readers =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) renderings =
        g_ptr_array_new_with_free_func((GDestroyNotify)rendering_free);
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();

    for (guint i = 0; i < jobs->len; i++) {
        RenderJob *job = jobs->pdata[i];

        render_job_begin(job);
        if (!g_hash_table_contains(readers, job->targets))
            g_hash_table_insert(readers, (Targets *)job->targets,
                                readers_new(job->targets, settings->root_files));
        Rendering *rendering =
            rendering_new(job, settings, g_hash_table_lookup(readers, job->targets));
        g_ptr_array_add(renderings, rendering);
        g_ptr_array_extend(pieces, rendering->pieces, NULL, NULL);
    }
    parallel_for(pieces->len, PIECES_PER_THREAD, place_piece, pieces, NULL);
    caps_fit_sections(renderings);
    if (!parallel_for(pieces->len, PIECES_PER_THREAD, write_piece, pieces, error))
        return false;
    caps_count_tokens(renderings);
    return parallel_for(renderings->len, JOBS_PER_THREAD, finish_job, renderings, error);
}
