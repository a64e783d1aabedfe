#include "base/hidden.h"

#include <string.h>

#define LONGEST_NATURAL_RUN 2 /* An emoji's selector, and the joiner after it. */
#define SHORTEST_PAYLOAD_RUN 8
#define MOST_STRAYS_ON_A_LINE 15
#define LONGEST_QUOTE 200

#define SOFT_HYPHEN 0xad
#define RIGHT_TO_LEFT_EMBEDDING 0x202b
#define POP_DIRECTION 0x202c
#define RIGHT_TO_LEFT_OVERRIDE 0x202e
#define RIGHT_TO_LEFT_ISOLATE 0x2067
#define REPLACEMENT 0xfffd
#define BLACK_FLAG 0x1f3f4
#define FIRST_TAG 0xe0000
#define CANCEL_TAG 0xe007f
#define FIRST_IDEOGRAPH_SELECTOR 0xe0100
#define BASIC_SELECTORS 16

typedef enum {
    VISIBLE,
    FILLER,    /* Joiners, selectors and spaces of no width. */
    DIRECTION, /* Marks, embeddings, overrides and isolates. */
    SELECTOR,  /* Of an ideograph's variant. There are enough of them to stand for bytes. */
    TAG,       /* An invisible copy of ASCII. */
} Class;

/* Unicode's default-ignorable code points, in order. */
static const struct {
    gunichar first;
    gunichar last;
    Class class;
} INVISIBLE[] = {
    {0xad, 0xad, FILLER},       {0x34f, 0x34f, FILLER},      {0x61c, 0x61c, DIRECTION},
    {0x115f, 0x1160, FILLER},   {0x17b4, 0x17b5, FILLER},    {0x180b, 0x180f, FILLER},
    {0x200b, 0x200d, FILLER},   {0x200e, 0x200f, DIRECTION}, {0x202a, 0x202e, DIRECTION},
    {0x2060, 0x2065, FILLER},   {0x2066, 0x2069, DIRECTION}, {0x206a, 0x206f, FILLER},
    {0x3164, 0x3164, FILLER},   {0xfe00, 0xfe0f, FILLER},    {0xfeff, 0xfeff, FILLER},
    {0xffa0, 0xffa0, FILLER},   {0xfff0, 0xfff8, FILLER},    {0x1bca0, 0x1bca3, FILLER},
    {0x1d173, 0x1d17a, FILLER}, {0xe0000, 0xe00ff, TAG},     {0xe0100, 0xe01ef, SELECTOR},
    {0xe01f0, 0xe0fff, TAG},
};

/* The bytes that their UTF-8 can start with. */
static const bool LEADS[UCHAR_MAX + 1] = {
    [0xc2] = true, [0xcd] = true, [0xd8] = true, [0xe1] = true, [0xe2] = true,
    [0xe3] = true, [0xef] = true, [0xf0] = true, [0xf3] = true,
};

/* Invisible characters that follow one another. */
typedef struct {
    Slice text;
    gunichar before; /* The visible characters around it, or 0. */
    gunichar after;
    guint count;
    guint of_class[TAG + 1];
} Run;

static Class
class_of(gunichar c)
{
    for (size_t i = 0; i < G_N_ELEMENTS(INVISIBLE) && c >= INVISIBLE[i].first; i++) {
        if (c <= INVISIBLE[i].last)
            return INVISIBLE[i].class;
    }
    return VISIBLE;
}

/* Takes one character off `rest`: 0 at the end, and a replacement for a byte that starts none. */
static gunichar
take_char(Slice *rest)
{
    if (rest->size == 0)
        return 0;
    gunichar c = g_utf8_get_char_validated(rest->data, (gssize)MIN(rest->size, 4));
    bool valid = g_unichar_validate(c);
    size_t size = valid ? (size_t)g_unichar_to_utf8(c, NULL) : 1;

    *rest = (Slice){rest->data + size, rest->size - size};
    return valid ? c : REPLACEMENT;
}

static gunichar
first_char(Slice text)
{
    return take_char(&text);
}

static const char *
find_invisible(Slice text)
{
    guint64 words[2];

    for (size_t at = 0; at < text.size;) {
        size_t end = MIN(at + sizeof words, text.size);

        if (end - at == sizeof words) {
            memcpy(words, text.data + at, sizeof words);
            if (((words[0] | words[1]) & 0x8080808080808080) == 0)
                at = end;
        }
        for (; at < end; at++) {
            if (LEADS[(guchar)text.data[at]] &&
                class_of(first_char(slice_after(text, at))) != VISIBLE)
                return text.data + at;
        }
    }
    return NULL;
}

static bool
take_run(Slice *rest, Run *run)
{
    *run = (Run){0};
    while (rest->size > 0 && class_of(first_char(*rest)) == VISIBLE)
        run->before = take_char(rest);
    run->text.data = rest->data;
    for (; class_of(first_char(*rest)) != VISIBLE; run->count++)
        run->of_class[class_of(take_char(rest))]++;
    run->text.size = (size_t)(rest->data - run->text.data);
    run->after = first_char(*rest);
    return run->count > 0;
}

static bool
is_right_to_left(gunichar c)
{
    return (c >= 0x590 && c <= 0x8ff && class_of(c) == VISIBLE) || (c >= 0xfb1d && c <= 0xfdff) ||
           (c >= 0xfe70 && c <= 0xfefc) || (c >= 0x10800 && c <= 0x10fff) ||
           (c >= 0x1e800 && c <= 0x1efff);
}

static bool
has_right_to_left_script(Slice line)
{
    while (line.size > 0) {
        if (is_right_to_left(take_char(&line)))
            return true;
    }
    return false;
}

/* The flag of a region such as Scotland: a code of three to five characters, and an end mark. */
static bool
is_flag(const Run *run)
{
    Slice rest = run->text;
    guint length = 0;
    gunichar c = take_char(&rest);

    for (; c > FIRST_TAG && c < CANCEL_TAG && g_ascii_isalnum(c - FIRST_TAG); c = take_char(&rest))
        length++;
    return run->before == BLACK_FLAG && c == CANCEL_TAG && length >= 3 && length <= 5 &&
           run->of_class[TAG] == length + 1 && run->count <= length + 1 + LONGEST_NATURAL_RUN;
}

static bool
is_natural(const Run *run, bool right_to_left)
{
    if (run->of_class[TAG] > 0)
        return is_flag(run);
    if (run->of_class[SELECTOR] > 0)
        return run->count == 1 && g_unichar_get_script(run->before) == G_UNICODE_SCRIPT_HAN;
    if (run->of_class[DIRECTION] > 0)
        return right_to_left && run->count < SHORTEST_PAYLOAD_RUN;
    if (run->count == 1 && first_char(run->text) == SOFT_HYPHEN)
        return true;
    return run->count <= LONGEST_NATURAL_RUN && (run->before > 0x7f || run->after > 0x7f);
}

/* `rest` is what follows the run on its line. */
static bool
overrides_latin(Slice rest)
{
    while (rest.size > 0) {
        gunichar c = take_char(&rest);

        if (c == RIGHT_TO_LEFT_OVERRIDE || c == POP_DIRECTION)
            return false;
        if (g_unichar_isalpha(c) && !is_right_to_left(c))
            return true;
    }
    return false;
}

static bool
reorders(const Run *run, Slice rest, bool right_to_left)
{
    bool overrides = false;
    bool embeds = false;

    for (Slice controls = run->text; controls.size > 0;) {
        gunichar c = take_char(&controls);

        overrides |= c == RIGHT_TO_LEFT_OVERRIDE;
        embeds |= c == RIGHT_TO_LEFT_EMBEDDING || c == RIGHT_TO_LEFT_ISOLATE;
    }
    return right_to_left ? overrides && overrides_latin(rest) : overrides || embeds;
}

static void
add_run(Hidden *hidden, const Run *run, HiddenKind kind)
{
    if (hidden->count == 0 || kind > hidden->kind) {
        hidden->kind = kind;
        hidden->first = first_char(run->text);
        hidden->column = 1;
        for (const char *at = hidden->text.data; at < run->text.data; at++)
            hidden->column += ((guchar)*at & 0xc0) != 0x80;
    }
    hidden->count += run->count;
}

/* In a binary file any short sequence can stand by chance. */
static bool
judge_line(Slice line, bool binary, Hidden *hidden)
{
    bool right_to_left = !binary && has_right_to_left_script(line);
    Run run;

    *hidden = (Hidden){.text = line};
    while (take_run(&line, &run)) {
        bool long_run = run.count >= SHORTEST_PAYLOAD_RUN;

        if (binary && !long_run)
            continue;
        if (reorders(&run, line, right_to_left))
            add_run(hidden, &run, HIDDEN_REORDERED);
        else if (!is_natural(&run, right_to_left))
            add_run(hidden, &run,
                    long_run || run.of_class[TAG] + run.of_class[SELECTOR] > 0 ? HIDDEN_PAYLOAD
                                                                               : HIDDEN_STRAY);
    }
    if (hidden->count > MOST_STRAYS_ON_A_LINE)
        hidden->kind = MAX(hidden->kind, HIDDEN_PAYLOAD);
    return hidden->count > 0;
}

HiddenScan
hidden_scan(Slice text)
{
    return (HiddenScan){.rest = slice_without_bom(text), .whole = text, .counted = text.data};
}

bool
hidden_next(HiddenScan *scan, Hidden *hidden)
{
    for (const char *at; (at = find_invisible(scan->rest)) != NULL;) {
        Slice line;

        if (scan->form == SCAN_UNDECIDED)
            scan->form = slice_is_binary(scan->whole) ? SCAN_BINARY : SCAN_TEXT;
        while (at > scan->rest.data && at[-1] != '\n')
            at--;
        scan->rest = (Slice){at, scan->rest.size - (size_t)(at - scan->rest.data)};
        slice_next_line(&scan->rest, &line);
        if (judge_line(line, scan->form == SCAN_BINARY, hidden)) {
            size_t passed = (size_t)(at - scan->counted);

            scan->lines += slice_line_at((Slice){scan->counted, passed}, passed) - 1;
            scan->counted = at;
            hidden->line = scan->lines + 1;
            return true;
        }
    }
    return false;
}

bool
hidden_next_instruction(HiddenScan *scan, Hidden *hidden)
{
    while (hidden_next(scan, hidden)) {
        if (hidden->kind != HIDDEN_STRAY)
            return true;
    }
    return false;
}

bool
text_hides_instructions(Slice text)
{
    HiddenScan scan = hidden_scan(text);
    Hidden hidden;

    return hidden_next_instruction(&scan, &hidden);
}

/* What the tags and selectors of a line stand for in ASCII. */
static char *
decode(Slice line)
{
    GString *text = g_string_new(NULL);

    while (line.size > 0 && text->len < LONGEST_QUOTE) {
        gunichar c = take_char(&line);
        Class class = class_of(c);
        gunichar plain = class == TAG        ? c - FIRST_TAG
                         : class == SELECTOR ? c - FIRST_IDEOGRAPH_SELECTOR + BASIC_SELECTORS
                                             : 0;

        if (plain >= ' ' && plain <= '~')
            g_string_append_c(text, (char)plain);
    }
    return g_string_free(text, FALSE);
}

char *
hidden_describe(const Hidden *hidden)
{
    g_autofree char *spelled = decode(hidden->text);

    if (hidden->kind == HIDDEN_REORDERED)
        return g_strdup_printf("U+%04X shows this line in another order than a model reads it",
                               hidden->first);
    if (*spelled != '\0' && hidden->kind == HIDDEN_PAYLOAD)
        return g_strdup_printf("invisible characters spell \"%s\"", spelled);
    return g_strdup_printf("%u invisible character%s (U+%04X%s)", hidden->count,
                           plural(hidden->count), hidden->first, hidden->count > 1 ? "..." : "");
}
