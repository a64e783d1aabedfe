/* In which form and place each tool gets an item, so that it loads once wherever it can. */
#include "render/piece.h"

#include "base/path.h"
#include "render/naming.h"
#include "render/selection.h"
#include "render/snippets.h"

const Prose *
copy_prose(const Piece *piece, const Copy *copy)
{
    return copy->overridden != NULL ? copy->overridden : piece->item->prose;
}

static bool
is_written_for(const Item *item, const Reader *reader, const Route *route)
{
    const char *star = strrchr(route->to, '*');
    bool telling_suffix = star != NULL && star[1] == '.' && !g_str_equal(star, "*.md");

    if (telling_suffix)
        return g_str_has_suffix(item->path, star + 1);
    return g_strcmp0(item->origin, reader->id) == 0 && g_str_has_suffix(item->path, ".md") &&
           reader->target->root_dir != NULL &&
           path_below(item->path, path_name(reader->target->root_dir)) != NULL;
}

bool
copy_is_own(const Piece *piece, const Copy *copy)
{
    return is_written_for(piece->item, copy->reader, copy->reader->routes[copy->kind]);
}

static const Node *
find_override(const Prose *prose, const Platform *platform)
{
    const Node *override = platform_entry_in(platform, prose->overrides);

    return node_is(override, NODE_MAP) ? override : NULL;
}

static char *
native_name(const Piece *piece, const Route *route)
{
    const RenderJob *job = piece->rendering->job;
    Naming naming;

    if (piece->item->kind == KIND_INSTRUCTIONS)
        return g_strdup(piece->skill_name);
    if (route->kind != KIND_COMMAND || job->dependency == NULL ||
        !naming_from_text(job->dependency->naming, &naming))
        return g_strdup(piece->name);
    g_autofree char *prefix = text_slug(path_name(job->package->name));
    g_autofree char *file = g_strconcat(piece->name, ".md", NULL);

    return naming_flatten(node_get_bool(route->options, "colons", false) ? naming : NAMING_DASH,
                          prefix, file);
}

/* A tool may keep some names for its built-in items, and drop an item whose name is too long. */
static char *
acceptable_name(const Piece *piece, const Copy *copy, const Route *route, const char *wanted)
{
    g_autoptr(GPtrArray) reserved = node_strings(node_get(route->options, "reserved"));
    gint64 longest = node_get_int(route->options, "longest_name", G_MAXINT);
    char *name = strings_contain(reserved, wanted)
                     ? render_prefixed_name(piece->rendering->job->package->name, wanted)
                     : g_strdup(wanted);

    if (longest > 0 && g_utf8_strlen(name, -1) > longest)
        *g_utf8_offset_to_pointer(name, longest) = '\0';
    if (!g_str_equal(name, wanted))
        notes_add(piece->notes, NOTE_INFO, copy->reader->id, piece->id,
                  "installed as %s, as the tool does not take its name", name);
    return name;
}

/* Returns why the tool's own form will not do, or NULL. A route may also just pass an item by. */
static const char *
try_native(const Piece *piece, Copy *copy, Kind kind)
{
    const Route *route = copy->reader->routes[kind];

    if (route == NULL)
        return "this tool has none of this kind";
    bool own = is_written_for(piece->item, copy->reader, route);
    const char *obstacle = prose_obstacle(copy_prose(piece, copy), route->options, own);
    if (obstacle != NULL)
        return obstacle;

    g_autofree char *wanted = native_name(piece, route);
    g_autofree char *name = own ? g_strdup(wanted) : acceptable_name(piece, copy, route, wanted);
    g_autofree char *universal = g_strdup_printf("%s/%s.md", kind_key(kind), name);
    bool is_list = node_get_text(route->options, "element_of") != NULL;
    copy->path = is_list ? g_strdup(route->to) : route_map(route, universal);
    if (copy->path != NULL) {
        copy->shape = SHAPE_NATIVE;
        copy->kind = kind;
        copy->place = copy->reader->folders[kind];
        copy->name = g_steal_pointer(&name);
    }
    return NULL;
}

static bool
try_section(const Piece *piece, Copy *copy)
{
    const char *path = copy->reader->home.path;

    if (path == NULL || has_place(piece->barred, path))
        return false;
    copy->shape = SHAPE_SECTION;
    copy->kind = KIND_INSTRUCTIONS;
    copy->place = path;
    copy->path = g_strdup(path);
    return true;
}

static bool
try_skill(const Piece *piece, Copy *copy)
{
    const Route *route = copy->reader->routes[KIND_SKILL];
    g_autofree char *universal = g_strdup_printf("skills/%s/" SKILL_FILE, piece->skill_name);
    g_autofree char *file = route == NULL ? NULL : route_map(route, universal);

    if (file == NULL)
        return false;
    copy->shape = SHAPE_SKILL;
    copy->kind = KIND_SKILL;
    copy->place = copy->reader->folders[KIND_SKILL];
    copy->name = g_strdup(piece->skill_name);
    copy->path = path_parent(file);
    return true;
}

/* Takes the nearest working form. Returns why there is none, or NULL. */
static const char *
choose_form(const Piece *piece, Copy *copy)
{
    Kind kind = piece->item->kind;
    const Prose *prose = copy_prose(piece, copy);

    if (kind == KIND_SKILL)
        return try_skill(piece, copy) || copy->reader->routes[kind] != NULL
                   ? NULL
                   : "this tool has none of this kind";
    if (snippets_need_skill(piece, copy->reader) && try_skill(piece, copy))
        return NULL;
    if (kind == KIND_INSTRUCTIONS && try_section(piece, copy))
        return NULL;
    const char *obstacle = try_native(piece, copy, kind == KIND_INSTRUCTIONS ? KIND_RULE : kind);

    if (obstacle == NULL || kind == KIND_AGENT)
        return obstacle;
    if (kind == KIND_RULE && prose->activation == APPLIES_ALWAYS && try_section(piece, copy))
        return NULL;
    if (kind == KIND_INSTRUCTIONS && copy->reader->home.path == NULL)
        return obstacle;
    return try_skill(piece, copy) ? NULL : obstacle;
}

/* `global.flows` only add AGENTS.md, and not where that would hide a file of the user's. */
static bool
is_wanted_globally(const Piece *piece, const Reader *global)
{
    const GArray *readers = piece->rendering->readers;
    Kind kind = piece->item->kind;

    if (kind != KIND_INSTRUCTIONS)
        return global->routes[kind] != NULL;
    for (guint i = 0; i < readers->len; i++) {
        const RootHome *home = &g_array_index(readers, Reader, i).home;

        if (home->hidden_is_users && home->hider == global->home.path)
            return false;
    }
    return true;
}

/* Returns why the reader cannot have the item although it should, or NULL. */
static const char *
wish_for(const Piece *piece, Copy *copy)
{
    const Item *item = piece->item;
    const Target *target = copy->reader->target;
    const Route *route = target_route(target, item->kind);

    if (!selection_includes(piece->rendering->job, item, target) ||
        (route != NULL && route->dialect == NULL) ||
        (copy->reader->id == NULL && !is_wanted_globally(piece, copy->reader)))
        return NULL;
    copy->override = find_override(item->prose, target->platform);
    if (copy->override != NULL)
        copy->overridden = prose_overridden(item, copy->override);
    const char *obstacle = choose_form(piece, copy);
    return copy->reader->id == NULL ? NULL : obstacle;
}

/* Whether the reader of `wish` needs nothing more once `copy` is written. A skill is no stand-in
 * for a better form, and an agent's rights hold only in its tool's own words. */
static bool
serves(const Copy *copy, const Copy *wish)
{
    if (!reader_loads(wish->reader, copy) || copy->override != wish->override)
        return false;
    if (copy->kind == KIND_AGENT)
        return copy->place == wish->place;
    return copy->shape != SHAPE_SKILL || wish->shape == SHAPE_SKILL;
}

static bool
has_alternative(const Piece *piece, const Copy *wish)
{
    for (guint i = 0; i < piece->rendering->readers->len; i++) {
        if (piece->copies[i].place != wish->place && serves(&piece->copies[i], wish))
            return true;
    }
    return false;
}

/* Whether the tool of `wish` gets the skill from a folder other than `place` in any case. */
static bool
is_served_elsewhere(const Piece *piece, const Copy *wish, const char *place)
{
    for (guint i = 0; i < piece->rendering->readers->len; i++) {
        const Copy *copy = &piece->copies[i];

        if (copy->place != place && serves(copy, wish) && !has_alternative(piece, copy))
            return true;
    }
    return false;
}

/* How many other tools would load `copy` from `folder`, and should not or have the item anyway. */
static guint
count_doubles(const Piece *piece, const Copy *copy, const char *folder)
{
    guint count = 0;

    for (guint i = 0; i < piece->rendering->readers->len; i++) {
        const Copy *other = &piece->copies[i];
        bool shares = other->shape == SHAPE_SKILL && other->override == copy->override;

        if (other != copy && has_place(other->reader->reads[KIND_SKILL], folder))
            count += !shares || is_served_elsewhere(piece, other, copy->place);
    }
    return count;
}

/* Whether a link of the user's makes the folder of `copy` that of another copy. */
static bool
is_linked_to(const Piece *piece, const Copy *copy)
{
    const Workspace *workspace = piece->rendering->settings->workspace;
    g_autofree char *folder = workspace_path(workspace, copy->path);
    bool exists = fs_stamp(AT_FDCWD, folder).type != FS_ABSENT;
    g_autofree char *real = exists ? fs_real_path(folder) : NULL;

    for (guint i = 0; real != NULL && i < piece->rendering->readers->len; i++) {
        const Copy *other = &piece->copies[i];

        if (other->shape != SHAPE_SKILL || other->place == copy->place)
            continue;
        g_autofree char *other_folder = workspace_path(workspace, other->path);
        g_autofree char *other_real = fs_real_path(other_folder);
        if (g_strcmp0(real, other_real) == 0)
            return true;
    }
    return false;
}

static void
keep_private_if_better(const Piece *piece, Copy *copy)
{
    const char *private = copy->reader->private_skills;

    if (copy->shape != SHAPE_SKILL || private == NULL)
        return;
    for (guint i = 0; i < piece->rendering->readers->len; i++) {
        const Copy *other = &piece->copies[i];

        if (other != copy && other->place == copy->place && other->override == copy->override)
            return;
    }
    if (count_doubles(piece, copy, private) < count_doubles(piece, copy, copy->place) &&
        !is_linked_to(piece, copy)) {
        g_free(copy->path);
        copy->path = path_join(private, copy->name);
        copy->place = private;
    }
}

static const Copy *
find_written(const Piece *piece, const Copy *wish)
{
    const Copy *found = NULL;

    for (guint i = 0; i < piece->rendering->readers->len; i++) {
        const Copy *copy = &piece->copies[i];

        if (copy->used != copy)
            continue;
        if (copy->place == wish->place && g_str_equal(copy->path, wish->path))
            return copy;
        if (found == NULL && serves(copy, wish))
            found = copy;
    }
    return found;
}

/* First the tools that read nothing of the others' get their copies; the rest use those if they
 * can. */
static void
choose_copies(const Piece *piece)
{
    for (int round = 0; round < 2; round++) {
        for (guint i = 0; i < piece->rendering->readers->len; i++) {
            Copy *wish = &piece->copies[i];

            if (wish->shape == SHAPE_NONE || wish->used != NULL ||
                (round == 0 && has_alternative(piece, wish)))
                continue;
            const Copy *written = find_written(piece, wish);
            wish->used = written != NULL ? written : wish;
        }
    }
}

static const Copy *
find_loaded(const Piece *piece, const Reader *reader)
{
    for (guint i = 0; i < piece->rendering->readers->len; i++) {
        const Copy *copy = &piece->copies[i];

        if (copy->used == copy && reader_loads(reader, copy))
            return copy;
    }
    return NULL;
}

static const char *
describe_stand_in(const Piece *piece, const Copy *wish)
{
    Kind kind = piece->item->kind;
    Activation activation = copy_prose(piece, wish)->activation;

    if (wish->used->shape != SHAPE_SKILL || kind == KIND_SKILL || kind == KIND_COMMAND)
        return NULL;
    if (activation == APPLIES_TO_GLOBS)
        return "rules cannot be scoped by path, so it is a skill whose description names its globs";
    if (activation != APPLIES_ALWAYS)
        return NULL;
    return has_place(piece->barred, wish->reader->home.path)
               ? "the root file has no room for it, so it is a skill that the model must load"
               : "nothing is always in context here, so it is a skill that the model must load";
}

static void
report(const Piece *piece, Copy *wish, const char *obstacle)
{
    const char *id = wish->reader->id;
    const Copy *loaded = wish->used == NULL && id != NULL ? find_loaded(piece, wish->reader) : NULL;
    const char *stand_in = wish->used == NULL ? NULL : describe_stand_in(piece, wish);

    if (loaded != NULL && obstacle != NULL && piece->item->kind != KIND_AGENT)
        wish->used = loaded;
    else if (obstacle != NULL)
        notes_add(piece->notes, NOTE_LOSS, id, piece->id, "left out: %s", obstacle);
    if (loaded != NULL && wish->used == NULL && piece->item->only_for == NULL)
        notes_add(piece->notes, NOTE_WARNING, id, piece->id,
                  "it may still be loaded from %s, where another tool needs it", loaded->place);
    if (stand_in != NULL && id != NULL)
        notes_add(piece->notes, NOTE_LOSS, id, piece->id, "%s", stand_in);
    if (wish->used != NULL && !node_equal(wish->used->override, wish->override))
        notes_add(
            piece->notes, NOTE_LOSS, id, piece->id,
            "it shares its file with another tool, so keys set for one apply to both or none");
}

void
piece_clear_copies(Piece *piece)
{
    for (guint i = 0; piece->copies != NULL && i < piece->rendering->readers->len; i++) {
        g_free(piece->copies[i].name);
        g_free(piece->copies[i].path);
        prose_free(piece->copies[i].overridden);
    }
    g_clear_pointer(&piece->copies, g_free);
    g_clear_pointer(&piece->notes, notes_free);
}

void
piece_place(Piece *piece)
{
    const GArray *readers = piece->rendering->readers;
    g_autofree const char **obstacles = g_new0(const char *, readers->len);

    piece_clear_copies(piece);
    piece->notes = notes_new();
    piece->copies = g_new0(Copy, readers->len);
    for (guint i = 0; i < readers->len; i++) {
        piece->copies[i].reader = &g_array_index(readers, Reader, i);
        obstacles[i] = wish_for(piece, &piece->copies[i]);
    }
    for (guint i = 0; i < readers->len; i++)
        keep_private_if_better(piece, &piece->copies[i]);
    choose_copies(piece);
    for (guint i = 0; i < readers->len; i++)
        report(piece, &piece->copies[i], obstacles[i]);
}
