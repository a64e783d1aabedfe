/* The lifecycle's rules for a C plugin in the host's process, through the public header alone. */
#include "auditor.h"

#include <glib.h>
#include <string.h>

typedef struct {
    Outfit *outfit;
    char *folder;
    char *root;
    char *trace;
} Fixture;

static GString *transcript;

static void
say(const char *line)
{
    g_string_append_printf(transcript, "%s\n", line);
}

static void
open_workspace(Fixture *f, bool dry_run)
{
    outfit_close(f->outfit);
    f->outfit = outfit_open(
        &(OutfitOptions){.cwd = f->root, .dry_run = dry_run, .trace_file = f->trace, .say = say},
        NULL);
    g_assert_nonnull(f->outfit);
}

static void
make_folder(const Fixture *f, const char *name)
{
    g_autofree char *path = g_build_filename(f->root, name, NULL);

    g_assert_cmpint(g_mkdir_with_parents(path, 0777), ==, 0);
}

static void
set_up(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    f->folder = g_dir_make_tmp("outfit-library-XXXXXX", NULL);
    f->root = g_build_filename(f->folder, "project", NULL);
    f->trace = g_build_filename(f->folder, "trace.json", NULL);
    transcript = g_string_new(NULL);
    make_folder(f, ".git");
    open_workspace(f, false);
}

static void
tear_down(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    outfit_close(f->outfit);
    g_string_free(transcript, TRUE);
    g_assert_true(g_spawn_sync(NULL, (char **)(const char *[]){"rm", "-r", f->folder, NULL}, NULL,
                               G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL));
    g_free(f->folder);
    g_free(f->root);
    g_free(f->trace);
}

/* NULL if there is no such file. */
static char *
read_file(const Fixture *f, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, f->root);
    char *text = NULL;

    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

static char *
finish_trace(Fixture *f)
{
    g_clear_pointer(&f->outfit, outfit_close);
    return read_file(f, f->trace);
}

static bool
greeter_detect(OutfitContext *context)
{
    g_assert_null(outfit_answer(context, "who"));
    outfit_say(context, "detect");
    outfit_note(context, "a note");
    return true;
}

static bool
greeter_prompts(OutfitContext *context)
{
    g_assert_nonnull(outfit_detected(context)->conflicts);
    outfit_say(context, "prompts");
    outfit_ask(context, "who", "Who?", "string", "World", NULL);
    return true;
}

static bool
greeter_plan(OutfitContext *context)
{
    const char *who = outfit_answer(context, "who");
    const char *note = outfit_detected(context)->notes[0];

    outfit_say(context, "plan, %s", note != NULL ? note : "no note");
    outfit_write(context, outfit_join(context, "notes", "who"), who, strlen(who), false);
    outfit_merge(context, "c.json", (const char *[]){"a", NULL}, "true");
    outfit_append(context, "c.json", (const char *[]){"list", NULL}, "7");
    outfit_section(context, "AGENTS.md", "Greet.");
    return true;
}

static bool
greeter_apply(OutfitContext *context)
{
    g_assert_true(outfit_exists(context, "notes/who"));
    outfit_say(context, "apply");
    return true;
}

static const OutfitInstaller GREETER = {
    .id = "greeter",
    .version = "2.0.0",
    .detect = greeter_detect,
    .prompts = greeter_prompts,
    .plan = greeter_plan,
    .apply = greeter_apply,
};

static bool
break_down(OutfitContext *context)
{
    return outfit_fail(context, "MINE.BROKEN", "it %s", "broke");
}

static bool
try_to_write(OutfitContext *context)
{
    outfit_write(context, "sneaked", "", 0, false);
    return true;
}

static void
test_auditor(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    OutfitDetection *found = outfit_detect(f->outfit, &AUDITOR, NULL);

    g_assert_false(found->already_installed);
    g_assert_null(found->conflicts[0]);
    g_assert_cmpstrv(found->notes, ((const char *[]){"fresh target", NULL}));
    outfit_detection_free(found);

    make_folder(f, ".suaveplan/skills/index.json");
    make_folder(f, ".suaveplan/skills/lint");
    found = outfit_detect(f->outfit, &AUDITOR, NULL);
    g_assert_true(found->already_installed);
    g_assert_cmpstrv(found->conflicts, ((const char *[]){"lint", NULL}));
    g_assert_cmpstrv(found->notes, ((const char *[]){"2 entries already present", NULL}));
    outfit_detection_free(found);

    g_assert_true(outfit_run(f->outfit, &AUDITOR, NULL, NULL));
    g_assert_true(g_str_has_prefix(transcript->str, "auditor is already installed"));
}

static void
test_stages(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    g_assert_true(outfit_run(f->outfit, &GREETER, (const char *[]){"who=Ada", NULL}, NULL));
    g_assert_cmpstr(transcript->str, ==, "detect\ngreeter: a note\nprompts\nplan, a note\napply\n");
    g_autofree char *who = read_file(f, "notes/who");
    g_autofree char *config = read_file(f, "c.json");
    g_autofree char *agents = read_file(f, "AGENTS.md");
    g_assert_cmpstr(who, ==, "Ada");
    g_assert_true(g_pattern_match_simple("*\"a\": true*", config));
    g_assert_true(g_pattern_match_simple("*\"list\": [*7*]*", config));
    g_assert_true(g_pattern_match_simple("*Greet.*", agents));
}

static void
test_dry_run_is_traced(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    open_workspace(f, true);
    g_assert_true(outfit_run(f->outfit, &GREETER, NULL, NULL));
    g_assert_null(read_file(f, "notes/who"));
    g_autofree char *trace = finish_trace(f);
    g_assert_true(g_pattern_match_simple("*installer.detect*plugin.id*greeter*plugin.version*2.0.0*"
                                         "dry_run*true*installer.prompts*installer.plan*"
                                         "installer.apply*",
                                         trace));
}

static void
test_without_detect(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    OutfitInstaller blind = GREETER;

    blind.detect = NULL;
    OutfitDetection *found = outfit_detect(f->outfit, &blind, NULL);
    g_assert_false(found->already_installed || found->conflicts[0] || found->notes[0]);
    outfit_detection_free(found);
    g_assert_true(outfit_run(f->outfit, &blind, NULL, NULL));
    g_assert_cmpstr(transcript->str, ==, "prompts\nplan, no note\napply\n");
    g_autofree char *trace = finish_trace(f);
    g_assert_null(strstr(trace, "installer.detect"));
    g_assert_nonnull(strstr(trace, "installer.plan"));
}

static void
assert_run_fails(const Fixture *f, const OutfitInstaller *installer, const char *code,
                 const char *cause)
{
    OutfitError *error = NULL;

    g_assert_false(outfit_run(f->outfit, installer, NULL, &error));
    g_assert_cmpstr(error->code, ==, code);
    g_assert_cmpstr(error->cause, ==, cause);
    g_assert_null(read_file(f, "notes/who"));
    outfit_error_free(error);
}

static void
test_detect_error_is_unchanged(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    OutfitInstaller broken = GREETER;
    OutfitError *error = NULL;

    broken.detect = break_down;
    g_assert_null(outfit_detect(f->outfit, &broken, &error));
    g_assert_cmpstr(error->code, ==, "MINE.BROKEN");
    g_assert_cmpstr(error->message, ==, "it broke");
    outfit_error_free(error);
    assert_run_fails(f, &broken, "MINE.BROKEN", NULL);
}

static void
test_later_errors_are_wrapped(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    OutfitInstaller broken[] = {GREETER, GREETER, GREETER};

    broken[0].prompts = broken[1].plan = broken[2].apply = break_down;
    for (gsize i = 0; i < G_N_ELEMENTS(broken); i++)
        assert_run_fails(f, &broken[i], "INSTALLER.PLAN_FAILED", "MINE.BROKEN");
}

static void
test_detect_is_read_only(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    OutfitInstaller sneak = GREETER;

    sneak.detect = try_to_write;
    assert_run_fails(f, &sneak, "INSTALLER.BAD_PLUGIN", NULL);
    g_assert_null(read_file(f, "sneaked"));
}

static void
test_platforms(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    size_t count = 0;

    make_folder(f, ".cursor");
    const OutfitPlatform *platforms = outfit_platforms(f->outfit, &count, NULL);
    for (size_t i = 0; i < count; i++) {
        if (platforms[i].detected)
            say(platforms[i].id);
    }
    g_assert_cmpstr(transcript->str, ==, "cursor\n");
}

static void
add(const char *name, void (*test)(Fixture *f, gconstpointer data))
{
    g_test_add(name, Fixture, NULL, set_up, test, tear_down);
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_setenv("HOME", "/nonexistent", TRUE); /* Keeps the user's platforms.jsonc out. */
    add("/library/auditor", test_auditor);
    add("/library/stages", test_stages);
    add("/library/dry-run-is-traced", test_dry_run_is_traced);
    add("/library/without-detect", test_without_detect);
    add("/library/detect-error-is-unchanged", test_detect_error_is_unchanged);
    add("/library/later-errors-are-wrapped", test_later_errors_are_wrapped);
    add("/library/detect-is-read-only", test_detect_is_read_only);
    add("/library/platforms", test_platforms);
    return g_test_run();
}
