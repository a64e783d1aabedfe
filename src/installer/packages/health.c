#include "installer/packages/health.h"

#include "installer/opkg/index.h"
#include "installer/packages/census.h"
#include "installer/packages/compose.h"
#include "plan/drift.h"

#define FIX_INSTALL "outfit install"
#define FIX_BY_HAND "correct that, then run " FIX_INSTALL

const char *
state_name(State state)
{
    static const char *const names[] = {[STATE_IN_SYNC] = "in sync",
                                        [STATE_MODIFIED] = "modified",
                                        [STATE_MISSING] = "missing",
                                        [STATE_OUTDATED] = "outdated"};

    return names[state];
}

State
health_state(const Health *health, const char *owner)
{
    return (State)GPOINTER_TO_UINT(g_hash_table_lookup(health->states, owner));
}

static void
fault_free(gpointer data)
{
    Fault *fault = data;

    g_free(fault->owner);
    g_free(fault->path);
    g_free(fault->problem);
    g_free(fault->fix);
    g_free(fault);
}

void
health_free(Health *health)
{
    if (health == NULL)
        return;
    g_ptr_array_unref(health->faults);
    g_hash_table_unref(health->states);
    g_ptr_array_unref(health->owners);
    node_free(health->tokens);
    g_free(health);
}

static void
raise_state(Health *health, const char *owner, State state)
{
    State before = health_state(health, owner);

    if (g_hash_table_insert(health->states, g_strdup(owner), GUINT_TO_POINTER(MAX(before, state))))
        g_ptr_array_add(health->owners, g_strdup(owner));
}

static Fault *
add_fault(Health *health, const char *owner, State state, const char *path, const char *problem,
          const char *fix)
{
    Fault *fault = g_new(Fault, 1);

    *fault =
        (Fault){g_strdup(owner), state, g_strdup(path), g_strdup(problem), g_strdup(fix), false};
    g_ptr_array_add(health->faults, fault);
    if (owner != NULL)
        raise_state(health, owner, state);
    return fault;
}

/* An error's later lines are its advice. Several checks may run into the same one. */
static void
add_error(Health *health, const char *owner, State state, const char *message)
{
    g_auto(GStrv) lines = g_strsplit(message, "\n", 2);

    if (owner != NULL)
        raise_state(health, owner, state);
    for (guint i = 0; i < health->faults->len; i++) {
        if (g_str_equal(((const Fault *)health->faults->pdata[i])->problem, lines[0]))
            return;
    }
    add_fault(health, owner, state, NULL, lines[0], lines[1] == NULL ? FIX_BY_HAND : lines[1]);
}

static void
check_disk(Health *health, Ledger *ledger, bool thorough)
{
    g_autoptr(GPtrArray) drifts = drift_find(ledger, NULL);

    for (guint i = 0; i < drifts->len; i++) {
        const Drift *drift = drifts->pdata[i];
        const char *owner = drift->claim->from.owner;
        const char *path = drift->claim->path;
        g_autofree char *fix =
            g_strdup_printf("outfit keep %s if that is intended, or outfit install --force", path);

        if (!owner_is_listed(ledger_find_owner(ledger, owner)))
            owner = NULL;
        if (drift->problem != NULL)
            add_error(health, owner, STATE_MODIFIED, drift->problem);
        else if (drift->kind == DRIFT_MODIFIED)
            add_fault(health, owner, STATE_MODIFIED, path, "was edited", fix);
        else if (drift->kind == DRIFT_MISSING)
            add_fault(health, owner, STATE_MISSING, path,
                      drift->claim->address == NULL ? "is missing" : "lacks what outfit put there",
                      FIX_INSTALL);
        else if (drift->kind == DRIFT_STALE)
            add_fault(health, owner, STATE_OUTDATED, path, "is behind the receipt", FIX_INSTALL);
        else if (thorough)
            add_fault(health, owner, STATE_IN_SYNC, path, "has an edit that is kept", NULL)->kept =
                true;
    }
}

static void
check_member(Health *health, const Member *member, const Owner *owner, const Plan *plan)
{
    DigestHex recipe = member_recipe(member);
    const char *path = NULL;
    g_autofree char *problem = NULL;

    if (owner == NULL) {
        problem =
            g_strdup_printf("does not list %s, which is not installed", owner_title(member->name));
        add_fault(health, member->name, STATE_MISSING, RECEIPT_PATH, problem, FIX_INSTALL);
    } else if (g_strcmp0(owner->recipe, recipe.text) != 0 ||
               g_strcmp0(owner->platforms, member->platforms) != 0) {
        problem = g_strdup_printf("or the lock asks for %s in another form than is installed",
                                  owner_title(member->name));
        add_fault(health, member->name, STATE_OUTDATED, MANIFEST_PATH, problem, FIX_INSTALL);
    } else if (member->stale && (path = plan_first_outdated(plan, member->name)) != NULL) {
        add_fault(health, member->name, STATE_OUTDATED, path,
                  member->resolved->remote ? "is not what the locked source gives"
                                           : "is behind its source",
                  FIX_INSTALL);
    }
}

/* Plans an install of the local packages, and sees what it would change. */
static bool
check_sources(Health *health, Project *project, bool thorough, GError **error)
{
    Request request = {.verb = VERB_CHECK, .frozen = true, .thorough = thorough};
    g_autoptr(Roster) roster = roster_draw_up(project, &request, error);
    g_autoptr(Wish) wish = wish_new();

    if (roster == NULL || !compose_wish(roster, wish, error))
        return false;
    for (guint i = 0; i < wish->departed->len; i++) {
        const char *name = wish->departed->pdata[i];
        g_autofree char *problem =
            g_strdup_printf("no longer asks for %s, which is still installed", owner_title(name));

        add_fault(health, name, STATE_OUTDATED, MANIFEST_PATH, problem, FIX_INSTALL);
    }
    g_ptr_array_set_size(wish->departed, 0);
    wish->edits = EDITS_WORKSPACE;
    compose_settle(roster);
    g_autoptr(Plan) plan = wish->owners->len == 0 ? NULL : plan_make(project->ledger, wish, error);
    if (plan == NULL && wish->owners->len > 0)
        return false;
    for (guint i = 0; i < roster->members->len; i++) {
        const Member *member = roster->members->pdata[i];

        check_member(health, member, ledger_find_owner(project->ledger, member->name), plan);
    }
    return true;
}

static void
check_records(Health *health, Project *project, bool thorough)
{
    const GPtrArray *dependencies = project->manifest->dependencies;
    g_autoptr(GError) error = NULL;

    if (project->lock->healed)
        add_fault(health, NULL, STATE_OUTDATED, LOCK_PATH, "has git conflict markers", FIX_INSTALL);
    if (ledger_was_healed(project->ledger))
        add_fault(health, NULL, STATE_OUTDATED, RECEIPT_PATH, "has git conflict markers",
                  FIX_INSTALL);
    if (project->workspace->scope == SCOPE_PROJECT && ledger_owners(project->ledger)->len > 0 &&
        project->manifest->gitignore != ledger_ignores_outputs(project->ledger))
        add_fault(health, NULL, STATE_OUTDATED, ".gitignore",
                  "does not follow the manifest's `gitignore`", FIX_INSTALL);
    if (check_sources(health, project, thorough, &error))
        return;
    add_error(health, NULL, STATE_OUTDATED, error->message);
    for (guint i = 0; i < dependencies->len; i++) {
        const char *name = ((const Dependency *)dependencies->pdata[i])->name;

        if (ledger_find_owner(project->ledger, name) == NULL)
            raise_state(health, name, STATE_MISSING);
    }
}

static void
add_tokens(Health *health, const Owner *owner)
{
    g_autoptr(Node) tokens = owner_tokens(owner);

    for (guint i = 0; i < node_length(tokens); i++) {
        const char *id = node_at(tokens, i)->key;

        node_set(health->tokens, id,
                 node_new_int(node_get_int(health->tokens, id, 0) + node_get_int(tokens, id, 0)));
    }
}

static void
check_budget(Health *health, guint budget)
{
    for (guint i = 0; i < node_length(health->tokens) && budget > 0; i++) {
        const Node *bill = node_at(health->tokens, i);
        g_autofree char *problem =
            g_strdup_printf("sets a context-budget of %u tokens, and %s gets about %s", budget,
                            bill->key, bill->text);

        if (node_get_int(health->tokens, bill->key, 0) > budget)
            add_fault(health, NULL, STATE_OUTDATED, MANIFEST_PATH, problem,
                      "exclude some items (outfit list shows each package's share), or raise it");
    }
}

static Health *
check_all(Project *project, bool thorough)
{
    Health *health = g_new0(Health, 1);
    const GPtrArray *owners = ledger_owners(project->ledger);

    health->faults = g_ptr_array_new_with_free_func(fault_free);
    health->owners = strings_new();
    health->states = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    health->tokens = node_new_map();
    for (guint i = 0; i < owners->len; i++) {
        const Owner *owner = owners->pdata[i];

        if (owner_is_listed(owner))
            raise_state(health, owner->name,
                        g_strcmp0(owner->recipe, RECIPE_OF_OPKG) == 0 ? STATE_OUTDATED
                                                                      : STATE_IN_SYNC);
        add_tokens(health, owner);
    }
    if (project->has_opkg_index) {
        add_fault(health, NULL, STATE_OUTDATED, OPKG_INDEX_PATH,
                  "lists what OpenPackage installed, which outfit has yet to take over",
                  FIX_INSTALL);
    } else {
        check_records(health, project, thorough);
        check_disk(health, project->ledger, thorough);
    }
    strings_sort(health->owners);
    return health;
}

/* Without the flag, each command that is advised would act on a project. */
static void
advise_user_scope(Fault *fault)
{
    GString *fix = g_string_new(fault->fix);

    g_string_replace(fix, "outfit install", "outfit install -g", 0);
    g_string_replace(fix, "outfit keep ", "outfit keep -g ", 0);
    g_free(fault->fix);
    fault->fix = g_string_free(fix, FALSE);
}

Health *
health_check(Project *project)
{
    Health *health = check_all(project, false);

    check_budget(health, project->manifest->context_budget);
    for (guint i = 0; i < health->faults->len && project->workspace->scope == SCOPE_USER; i++)
        advise_user_scope(health->faults->pdata[i]);
    return health;
}

Health *
health_verify(Project *project)
{
    return check_all(project, true);
}
