/* What all packages together may put before a tool: root files have caps, contexts budgets. */
#include "render/piece.h"

/* The two markers and the blank line around a section, less its name. */
#define SECTION_OVERHEAD 32
/* Kept free for a line that leads to a hidden file, and for the user's own blank lines. */
#define CAP_MARGIN 256

/* A root file with a cap. */
typedef struct {
    const char *path;
    gint64 room;
    GHashTable *present; /* The sections that it holds now. May be NULL. */
} Cap;

static const Copy *
find_section(const Piece *piece, const char *path)
{
    for (guint i = 0; i < piece->rendering->readers->len; i++) {
        const Copy *copy = &piece->copies[i];

        if (copy->used == copy && copy->shape == SHAPE_SECTION && copy->place == path)
            return copy;
    }
    return NULL;
}

static bool
is_rendered_anew(const char *section, GHashTable *owners)
{
    const char *rules = strstr(section, "/rules/");
    g_autofree char *owner =
        rules == NULL ? g_strdup(section) : g_strndup(section, (gsize)(rules - section));

    return g_hash_table_contains(owners, g_str_equal(owner, OWN_FOLDER) ? OWN_CONTENT : owner);
}

static GHashTable *
rendered_owners(const GPtrArray *renderings)
{
    GHashTable *owners = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < renderings->len; i++)
        g_hash_table_add(owners, (char *)((Rendering *)renderings->pdata[i])->job->owner);
    return owners;
}

/* The bytes in sections of packages that this run leaves as they are. */
static gint64
count_staying(const Cap *cap, const GPtrArray *renderings)
{
    g_autoptr(GHashTable) owners = rendered_owners(renderings);
    GHashTableIter sections;
    gpointer name = NULL;
    gpointer size = NULL;
    gint64 bytes = 0;

    if (cap->present == NULL)
        return 0;
    g_hash_table_iter_init(&sections, cap->present);
    while (g_hash_table_iter_next(&sections, &name, &size)) {
        if (!is_rendered_anew(name, owners))
            bytes += (gint64)GPOINTER_TO_SIZE(size) + 2;
    }
    return bytes;
}

static void
fit_piece(Cap *cap, Piece *piece, bool incumbents)
{
    const Copy *copy = find_section(piece, cap->path);

    if (copy == NULL)
        return;
    g_autofree char *name = piece_section_name(piece);
    if (incumbents != (cap->present != NULL && g_hash_table_contains(cap->present, name)))
        return;
    g_autofree char *text = piece_section_text(piece, copy);
    /* Each line may gain a carriage return in the user's file. */
    gint64 lines = slice_line_at(slice_of(text), G_MAXSIZE);
    gint64 size = (gint64)(strlen(name) + strlen(text)) + lines + SECTION_OVERHEAD;

    if (size <= cap->room) {
        cap->room -= size;
        return;
    }
    if (piece->barred == NULL)
        piece->barred = g_ptr_array_new();
    g_ptr_array_add(piece->barred, (char *)cap->path);
    piece_place(piece);
}

/* A section that is there already keeps its place, whichever packages a run happens to render. */
static void
fit_file(const GPtrArray *renderings, const char *path, gint64 limit)
{
    const RootFiles *root_files = ((Rendering *)renderings->pdata[0])->settings->root_files;
    Cap cap = {.path = path, .present = root_files_sections(root_files, path)};

    cap.room = limit - CAP_MARGIN - (gint64)root_files_user_bytes(root_files, path) -
               count_staying(&cap, renderings);
    for (int round = 0; round < 2; round++) {
        for (guint i = 0; i < renderings->len; i++) {
            const GPtrArray *pieces = ((Rendering *)renderings->pdata[i])->pieces;

            for (guint j = 0; j < pieces->len; j++)
                fit_piece(&cap, pieces->pdata[j], round == 0);
        }
    }
}

void
caps_fit_sections(const GPtrArray *renderings)
{
    g_autoptr(GPtrArray) fitted = g_ptr_array_new();

    for (guint i = 0; i < renderings->len; i++) {
        const GArray *readers = ((Rendering *)renderings->pdata[i])->readers;

        for (guint j = 0; j < readers->len; j++) {
            const RootHome *home = &g_array_index(readers, Reader, j).home;
            gint64 limit = node_get_int(home->options, "limit", 0);

            if (limit <= 0 || has_place(fitted, home->path))
                continue;
            g_ptr_array_add(fitted, (char *)home->path);
            fit_file(renderings, home->path, limit);
        }
    }
}

/* Adds to `bytes`, by the kind of route, what the piece keeps before reader `index`. Of skills and
 * agents with one name a tool keeps one; of other text, every copy that it loads. */
static void
add_standing(const Piece *piece, guint index, size_t bytes[KIND_COUNT])
{
    const Copy *wish = &piece->copies[index];
    const Copy *used = wish->used;

    if (used == NULL)
        return;
    bytes[used->kind] += used->standing;
    for (guint i = 0; i < piece->rendering->readers->len; i++) {
        const Copy *copy = &piece->copies[i];

        if (copy != used && copy->used == copy && copy->kind != KIND_AGENT &&
            (copy->shape != SHAPE_SKILL || used->shape != SHAPE_SKILL) &&
            reader_loads(wish->reader, copy))
            bytes[copy->kind] += copy->standing;
    }
}

/* What a tool may limit, in the order of a job's shares. */
static const struct {
    Kind kind;
    const char *option;
    const char *unit;
} BUDGETS[] = {
    {KIND_RULE, "budget", "characters of rules"},
    {KIND_SKILL, "budget", "characters of skill descriptions"},
    {KIND_SKILL, "most", "skills"},
};

/* One tool's account, over the whole workspace. */
typedef struct {
    size_t spent[G_N_ELEMENTS(BUDGETS)];
    bool warned[G_N_ELEMENTS(BUDGETS)];
} Account;

static Account *
account_of(GHashTable *accounts, const char *id)
{
    if (!g_hash_table_contains(accounts, id))
        g_hash_table_insert(accounts, g_strdup(id), g_new0(Account, 1));
    return g_hash_table_lookup(accounts, id);
}

static void
enter_bill(GHashTable *accounts, const char *bill)
{
    g_auto(GStrv) tools = g_strsplit(bill, ",", -1);

    for (char **tool = tools; *tool != NULL; tool++) {
        g_auto(GStrv) fields = g_strsplit_set(*tool, "=/", -1);

        if (g_strv_length(fields) != 2 + G_N_ELEMENTS(BUDGETS))
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(BUDGETS); i++)
            account_of(accounts, fields[0])->spent[i] += g_ascii_strtoull(fields[2 + i], NULL, 10);
    }
}

/* Opens the accounts with the packages that this run leaves as they are. */
static void
enter_staying(GHashTable *accounts, const GPtrArray *renderings)
{
    GHashTable *bills = ((Rendering *)renderings->pdata[0])->settings->bills;
    g_autoptr(GHashTable) rendered = rendered_owners(renderings);
    GHashTableIter iter;

    if (bills == NULL)
        return;
    g_hash_table_iter_init(&iter, bills);
    for (gpointer owner, bill; g_hash_table_iter_next(&iter, &owner, &bill);) {
        if (!g_hash_table_contains(rendered, owner))
            enter_bill(accounts, bill);
    }
}

/* Records the job's `shares`. The first job that adds to what is past a limit gets the warning. */
static void
spend(RenderJob *job, const Reader *reader, Account *account, const size_t *shares)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool limited = false;

    for (size_t i = 0; i < G_N_ELEMENTS(BUDGETS); i++) {
        const Route *route = reader->routes[BUDGETS[i].kind];
        gint64 limit = route == NULL ? 0 : node_get_int(route->options, BUDGETS[i].option, 0);

        g_string_append_printf(text, "/%zu", shares[i]);
        account->spent[i] += shares[i];
        if (limit <= 0 || shares[i] == 0)
            continue;
        limited = true;
        if (account->spent[i] > (size_t)limit && !account->warned[i])
            notes_add(job->notes, NOTE_WARNING, reader->id, NULL,
                      "the tool shows the model only about %zu %s and drops the rest; exclude some",
                      (size_t)limit, BUDGETS[i].unit);
        account->warned[i] = account->spent[i] > (size_t)limit;
    }
    if (limited)
        g_hash_table_insert(job->shares, g_strdup(reader->id), g_strdup(text->str));
}

guint
render_tokens_of(gsize size)
{
    return (guint)((size + BYTES_PER_TOKEN - 1) / BYTES_PER_TOKEN);
}

static void
count_for_reader(const Rendering *rendering, guint index, GHashTable *accounts)
{
    const Reader *reader = &g_array_index(rendering->readers, Reader, index);
    size_t bytes[KIND_COUNT] = {0};
    size_t total = 0;
    size_t skills = 0;

    if (reader->id == NULL)
        return;
    for (guint i = 0; i < rendering->pieces->len; i++) {
        const Piece *piece = rendering->pieces->pdata[i];
        const Copy *used = piece->copies[index].used;

        add_standing(piece, index, bytes);
        skills += used != NULL && used->shape == SHAPE_SKILL && used->standing > 0;
    }
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        total += bytes[kind];
    g_hash_table_insert(rendering->job->tokens, g_strdup(reader->id),
                        GUINT_TO_POINTER(render_tokens_of(total)));

    /* A tool that shows commands to the model lists them among its skills. */
    const size_t shares[] = {bytes[KIND_RULE], bytes[KIND_SKILL] + bytes[KIND_COMMAND], skills};
    spend(rendering->job, reader, account_of(accounts, reader->id), shares);
}

void
caps_count_tokens(const GPtrArray *renderings)
{
    g_autoptr(GHashTable) accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    if (renderings->len > 0)
        enter_staying(accounts, renderings);
    for (guint i = 0; i < renderings->len; i++) {
        const Rendering *rendering = renderings->pdata[i];

        for (guint j = 0; j < rendering->readers->len; j++)
            count_for_reader(rendering, j, accounts);
    }
}
