#include "base/secrets.h"

/* Put together here, so that no scanner takes this file for a leak. */
#define RANDOM "q7Rk2Vx9q7Rk2Vx9q7Rk2Vx9q7Rk2Vx9q7Rk"
#define GITHUB "ghp_" RANDOM

static void
assert_found(bool was_found, const Secret *secret, const char *expected)
{
    g_autofree char *text = was_found ? slice_dup(secret->text) : NULL;

    g_assert_cmpstr(text, ==, expected);
}

static void
test_free_text(void)
{
    static const char *const cases[][2] = {
        {"use " GITHUB ".", GITHUB},
        {"api_key: \"" RANDOM "\"", RANDOM},
        {"Authorization: Bearer " RANDOM, RANDOM},
        {"mysql://me:q7Rk2Vx9@db.invalid", "q7Rk2Vx9"},
        {"postgres://user:password@host", NULL},
        {"ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx", NULL},
        {"token = read_token_from_environment()", NULL},
        {"commit " RANDOM, NULL},
    };

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        Slice rest = slice_of(cases[i][0]);
        Secret secret;

        assert_found(secret_next(&rest, &secret), &secret, cases[i][1]);
    }
}

static void
test_values(void)
{
    /* Name, value, what secret_in_value finds, what secret_suspected finds. */
    static const char *const cases[][4] = {
        {"DB_PASSWORD", "hunter2", "hunter2", "hunter2"},
        {"Authorization", "Bearer hunter2", "hunter2", "hunter2"},
        {"URL", "redis://:hunter2@db.invalid", "hunter2", "hunter2"},
        {"API_KEY", "your-key-here", NULL, "your-key-here"},
        {"API_KEY_PROD", RANDOM, NULL, RANDOM},
        {"API_KEY", "${API_KEY}", NULL, NULL},
        {"API_KEY", "$API_KEY", NULL, NULL},
        {"URL", "redis://:${PASSWORD}@db.invalid", NULL, NULL},
        {"GOOGLE_APPLICATION_CREDENTIALS", "/etc/key.json", NULL, NULL},
        {"MAX_TOKENS", "4096", NULL, NULL},
    };

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        Slice value = slice_of(cases[i][1]);
        Secret secret;

        assert_found(secret_in_value(cases[i][0], value, &secret), &secret, cases[i][2]);
        assert_found(secret_suspected(cases[i][0], value, &secret), &secret, cases[i][3]);
    }
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/secrets/free-text", test_free_text);
    g_test_add_func("/secrets/values", test_values);
    return g_test_run();
}
