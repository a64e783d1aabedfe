#include "base/secrets.h"

#include <string.h>

#define RANDOM_LENGTH 16 /* The shortest value that free text can prove to be a secret. */
#define NAME_LENGTH 64

typedef struct {
    const char *prefix;
    guint least; /* Characters after the prefix. */
    const char *kind;
} Shape;

/* Where one prefix begins another, the longer comes first. */
static const Shape shapes[] = {
    {"ghp_", 30, "a GitHub token"},
    {"gho_", 30, "a GitHub token"},
    {"ghu_", 30, "a GitHub token"},
    {"ghs_", 30, "a GitHub token"},
    {"ghr_", 30, "a GitHub token"},
    {"github_pat_", 40, "a GitHub token"},
    {"glpat-", 20, "a GitLab token"},
    {"sk-ant-", 24, "an Anthropic key"},
    {"sk-", 32, "an API key"},
    {"sk_live_", 20, "a Stripe key"},
    {"rk_live_", 20, "a Stripe key"},
    {"xoxb-", 20, "a Slack token"},
    {"xoxp-", 20, "a Slack token"},
    {"xapp-", 20, "a Slack token"},
    {"AKIA", 16, "an AWS access key"},
    {"ASIA", 16, "an AWS access key"},
    {"AIza", 35, "a Google API key"},
    {"npm_", 36, "an npm token"},
    {"pypi-", 50, "a PyPI token"},
    {"hf_", 30, "a Hugging Face token"},
    {"lin_api_", 30, "a Linear key"},
    {"ntn_", 40, "a Notion token"},
    {"figd_", 30, "a Figma token"},
    {"sbp_", 30, "a Supabase token"},
    {"sntrys_", 40, "a Sentry token"},
    {"sntryu_", 40, "a Sentry token"},
    {"dop_v1_", 40, "a DigitalOcean token"},
};

static bool
is_word_char(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '-';
}

static bool
is_value_char(char c)
{
    return is_word_char(c) || (c != '\0' && strchr("+/.~%", c) != NULL);
}

static Slice
leading(Slice text, bool (*belongs)(char))
{
    size_t size = 0;

    while (size < text.size && belongs(text.data[size]))
        size++;
    return (Slice){text.data, size};
}

static Slice
skip(Slice text, const char *characters)
{
    while (text.size > 0 && text.data[0] != '\0' && strchr(characters, text.data[0]) != NULL)
        text = slice_after(text, 1);
    return text;
}

static bool
is_placeholder(Slice value)
{
    static const char *const signs[] = {
        "$",       "<",        "{",        "...",       "***",         "xxxx",   "your",
        "example", "changeme", "replace",  "insert",    "placeholder", "dummy",  "sample",
        "-here",   "_here",    "redacted", "123456789", "abcdefgh",    "000000", "op://",
    };
    g_autofree char *lower = g_ascii_strdown(value.data, (gssize)value.size);

    for (guint i = 0; i < G_N_ELEMENTS(signs); i++) {
        /* A password may hold punctuation; a reference starts with it. */
        const char *at = strstr(lower, signs[i]);

        if (at != NULL && (signs[i][1] != '\0' || at == lower))
            return true;
    }
    return strstr(lower, "${") != NULL || strstr(lower, "{env:") != NULL;
}

/* Words and identifiers seldom switch between letters and digits; generated keys keep doing so. */
static bool
looks_random(Slice value)
{
    guint switches = 0;

    for (size_t i = 1; i < value.size; i++) {
        char a = value.data[i - 1];
        char b = value.data[i];

        switches +=
            g_ascii_isalnum(a) && g_ascii_isalnum(b) && g_ascii_isdigit(a) != g_ascii_isdigit(b);
    }
    return value.size >= RANDOM_LENGTH && switches >= 3 && !is_placeholder(value);
}

static bool
found(Secret *secret, Slice text, const char *kind)
{
    *secret = (Secret){text, kind, false};
    return true;
}

bool
secret_is_named(Slice name)
{
    static const char *const endings[] = {
        "token",      "secret",     "password",    "passwd",        "passphrase", "apikey",
        "accesskey",  "secretkey",  "privatekey",  "authkey",       "appkey",     "licensekey",
        "credential", "servicekey", "credentials", "authorization", "rolekey",    "cookie",
    };
    static const char *const last_words[] = {"key", "pat", "pass", "pwd", "auth"};
    char squeezed[NAME_LENGTH + 1];
    size_t size = 0;
    size_t last_word = 0;

    if (name.size > NAME_LENGTH)
        return false;
    for (size_t i = 0; i < name.size; i++) {
        if (g_ascii_isalnum(name.data[i]))
            squeezed[size++] = g_ascii_tolower(name.data[i]);
        else
            last_word = size;
    }
    squeezed[size] = '\0';
    if (g_str_has_suffix(squeezed, "publickeytoken")) /* Of a .NET assembly. */
        return false;
    for (guint i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_str_has_suffix(squeezed, endings[i]))
            return true;
    }
    for (guint i = 0; last_word > 0 && i < G_N_ELEMENTS(last_words); i++) {
        if (g_str_equal(squeezed + last_word, last_words[i]))
            return strstr(squeezed, "public") == NULL && strstr(squeezed, "publishable") == NULL;
    }
    return false;
}

/* Each match_ function is given a word and the text from that word on. */

static bool
match_shape(Slice word, Secret *secret)
{
    for (guint i = 0; word.size > RANDOM_LENGTH && i < G_N_ELEMENTS(shapes); i++) {
        if (slice_has_prefix(word, shapes[i].prefix))
            return word.size >= strlen(shapes[i].prefix) + shapes[i].least && looks_random(word) &&
                   found(secret, word, shapes[i].kind);
    }
    return false;
}

static bool
match_web_token(Slice word, Slice text, Secret *secret)
{
    Slice rest = slice_after(text, word.size);
    Slice claims;
    Slice signature;

    if (!slice_has_prefix(word, "eyJ") || !slice_has_prefix(rest, ".eyJ"))
        return false;
    claims = leading(slice_after(rest, 1), is_word_char);
    rest = slice_after(rest, 1 + claims.size);
    if (!slice_has_prefix(rest, "."))
        return false;
    signature = leading(slice_after(rest, 1), is_word_char);
    word.size += 1 + claims.size + 1 + signature.size;
    return looks_random(signature) && found(secret, word, "a JSON Web Token");
}

static bool
match_private_key(Slice word, Slice text, Secret *secret)
{
    static const char title[] = "PRIVATE KEY-----";
    const char *at;
    Slice body;

    if (!slice_equal(word, slice_of("-----BEGIN")))
        return false;
    at = slice_find((Slice){text.data, MIN(text.size, NAME_LENGTH)}, title);
    if (at == NULL)
        return false;
    body = skip(slice_after(text, (size_t)(at - text.data) + strlen(title)), "\r\n\t \\n");
    body = leading(body, is_value_char);
    text.size = (size_t)(body.data - text.data) + body.size;
    return body.size >= 3 * (size_t)RANDOM_LENGTH && found(secret, text, "a private key");
}

static bool
is_login_char(char c)
{
    return g_ascii_isgraph(c) && strchr("/@\"'`\\", c) == NULL;
}

/* The password of the URL whose scheme is `word`. Empty if there is none. */
static Slice
url_password(Slice word, Slice text)
{
    Slice rest = slice_after(text, word.size);

    if (!slice_has_prefix(rest, "://"))
        return (Slice){0};
    rest = slice_after(rest, strlen("://"));
    Slice login = leading(rest, is_login_char);
    const char *colon = slice_find(login, ":");
    if (colon == NULL || !slice_has_prefix(slice_after(rest, login.size), "@"))
        return (Slice){0};
    return slice_after(login, (size_t)(colon - login.data) + 1);
}

/* In prose, "postgres://user:password@host" shows a form; in a setting it is a password. */
static bool
match_url_password(Slice word, Slice text, bool in_prose, Secret *secret)
{
    Slice password = url_password(word, text);

    if (password.size == 0 || is_placeholder(password))
        return false;
    if (in_prose) {
        g_autofree char *lower = g_ascii_strdown(password.data, (gssize)password.size);

        if (password.size < 8 || strpbrk(lower, "0123456789") == NULL ||
            strstr(lower, "pass") != NULL || strstr(lower, "secret") != NULL)
            return false;
    }
    return found(secret, password, "a password in a URL");
}

static Slice
without_scheme(Slice value)
{
    static const char *const schemes[] = {"Bearer ", "Basic ", "Token "};

    for (guint i = 0; i < G_N_ELEMENTS(schemes); i++) {
        size_t size = strlen(schemes[i]);

        if (value.size >= size && g_ascii_strncasecmp(value.data, schemes[i], size) == 0)
            return skip(slice_after(value, size), " ");
    }
    return value;
}

static bool
match_assignment(Slice word, Slice text, Secret *secret)
{
    Slice rest = skip(slice_after(text, word.size), "\"' ");
    Slice value;

    if (!(slice_has_prefix(rest, "=") || slice_has_prefix(rest, ":")) || !secret_is_named(word))
        return false;
    value = without_scheme(skip(slice_after(rest, 1), "\"' "));
    /* "=" only pads the end, which keeps a chain of "token=token=..." linear. */
    size_t unpadded = leading(value, is_value_char).size;
    value.size = (size_t)(skip(slice_after(value, unpadded), "=").data - value.data);
    if (match_shape(leading(value, is_word_char), secret))
        return true;
    *secret = (Secret){value, "a credential", .guessed = true};
    return looks_random(value) && value.data[0] != '/';
}

static bool
scan(Slice *rest, bool in_prose, Secret *secret)
{
    while (rest->size > 0) {
        Slice word = leading(*rest, is_word_char);

        if (word.size > 0 && (match_shape(word, secret) || match_web_token(word, *rest, secret) ||
                              match_private_key(word, *rest, secret) ||
                              match_url_password(word, *rest, in_prose, secret) ||
                              match_assignment(word, *rest, secret))) {
            *rest =
                slice_after(*rest, (size_t)(secret->text.data - rest->data) + secret->text.size);
            return true;
        }
        *rest = slice_after(*rest, MAX(word.size, 1));
    }
    return false;
}

bool
secret_next(Slice *rest, Secret *secret)
{
    return scan(rest, true, secret);
}

/* What a secret's name is also given: a switch, or the place where the secret is kept. */
static bool
is_setting(Slice value)
{
    static const char *const words[] = {"true", "false", "none", "null", "oauth", "auto", "basic"};
    static const char *const starts[] = {"/", "./", "../", "~/", "%", "http://", "https://"};

    for (guint i = 0; i < G_N_ELEMENTS(words); i++) {
        if (value.size == strlen(words[i]) &&
            g_ascii_strncasecmp(value.data, words[i], value.size) == 0)
            return true;
    }
    for (guint i = 0; i < G_N_ELEMENTS(starts); i++) {
        if (slice_has_prefix(value, starts[i]))
            return true;
    }
    return value.size < 4;
}

bool
secret_in_value(const char *name, Slice value, Secret *secret)
{
    Slice rest = value;
    Slice whole = without_scheme(slice_trim(value));
    bool has_shape = scan(&rest, false, secret);

    if (name == NULL || !secret_is_named(slice_of(name)) || is_setting(whole) ||
        is_placeholder(whole))
        return has_shape;
    return found(secret, whole, has_shape ? secret->kind : "a credential");
}

static bool
is_reference(Slice value)
{
    bool is_bare = value.size > 1 && value.data[0] == '$' && g_ascii_isupper(value.data[1]) &&
                   leading(slice_after(value, 1), is_word_char).size == value.size - 1;

    return is_bare || slice_find(value, "${") != NULL || slice_find(value, "{env:") != NULL ||
           slice_has_prefix(value, "$(") || slice_has_prefix(value, "{file:") ||
           slice_has_prefix(value, "op://");
}

/* API_KEY_PROD and "key" name a secret only if the value is long enough for one. */
static bool
may_be_named(const char *name, Slice value)
{
    const char *last = strrchr(name, '_');

    if (secret_is_named(slice_of(name)))
        return true;
    return value.size >= RANDOM_LENGTH && leading(value, is_value_char).size == value.size &&
           (g_ascii_strcasecmp(name, "key") == 0 ||
            (last != NULL && secret_is_named(slice_between(name, last))));
}

static bool
suspect_word(Slice word, Slice text, Secret *secret)
{
    Slice password = url_password(word, text);

    for (guint i = 0; i < G_N_ELEMENTS(shapes); i++) {
        if (slice_has_prefix(word, shapes[i].prefix) &&
            word.size >= strlen(shapes[i].prefix) + RANDOM_LENGTH)
            return found(secret, word, shapes[i].kind);
    }
    return password.size > 0 && !is_reference(password) &&
           found(secret, password, "a password in a URL");
}

bool
secret_suspected(const char *name, Slice value, Secret *secret)
{
    Slice whole = without_scheme(slice_trim(value));

    if (secret_in_value(name, value, secret))
        return true;
    if (name != NULL && may_be_named(name, whole) && !is_setting(whole) && !is_reference(whole))
        return found(secret, whole, "a credential");
    while (value.size > 0) {
        Slice word = leading(value, is_word_char);

        if (word.size > 0 && suspect_word(word, value, secret))
            return true;
        value = slice_after(value, MAX(word.size, 1));
    }
    return false;
}

char *
secret_mask(Slice secret)
{
    Slice shown = leading((Slice){secret.data, MIN(secret.size / 5, 4)}, is_word_char);

    return g_strdup_printf("%.*s...", (int)shown.size, shown.data);
}
