#include "cli/picker.h"

#include "cli/keyboard.h"
#include "cli/print.h"
#include "cli/summary.h"

#include <string.h>

#define ROWS 12
#define WIDEST_NAME 40

typedef struct {
    const char *question;
    Choice *choices;
    guint count;
    bool many;
    GString *search;
    GPtrArray *matches; /* Choice* that the search lets through. */
    guint cursor;
    guint top;
    guint name_width;
    guint lines_drawn;
} Picker;

static bool
mentions(const char *text, const char *folded_search)
{
    g_autofree char *valid = g_utf8_make_valid(text == NULL ? "" : text, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);

    return strstr(folded, folded_search) != NULL;
}

/* Matches by name come before those by description. */
static void
filter(Picker *picker)
{
    g_autofree char *valid = g_utf8_make_valid(picker->search->str, -1);
    g_autofree char *search = g_utf8_casefold(valid, -1);
    g_autoptr(GPtrArray) described = g_ptr_array_new();

    g_ptr_array_set_size(picker->matches, 0);
    for (Choice *choice = picker->choices; choice < picker->choices + picker->count; choice++) {
        if (mentions(choice->value, search))
            g_ptr_array_add(picker->matches, choice);
        else if (mentions(choice->description, search))
            g_ptr_array_add(described, choice);
    }
    g_ptr_array_extend(picker->matches, described, NULL, NULL);
    picker->cursor = 0;
    picker->top = 0;
}

/* One terminal line exactly, so that the next frame can find its way back. */
static void
draw_line(Picker *picker, Style style, const char *text)
{
    g_autofree char *fitted = text_fit(text, terminal_width(stderr));

    print_to(stderr, style, "%s", fitted);
    fputs("\033[K\n", stderr);
    picker->lines_drawn++;
}

static void
draw_choice(Picker *picker, guint index)
{
    const Choice *choice = picker->matches->pdata[index];
    g_autofree char *name = text_fit(choice->value, picker->name_width);
    g_autofree char *cost = describe_tokens(choice->tokens);
    const char *box = !picker->many ? "" : choice->chosen ? "[x] " : "[ ] ";
    g_autofree char *line =
        g_strdup_printf("%s %s%s%*s  %-*s%s", index == picker->cursor ? ">" : " ", box, name,
                        (int)(picker->name_width - text_width(name)), "", *cost == '\0' ? 0 : 14,
                        cost, choice->description == NULL ? "" : choice->description);

    draw_line(picker, index == picker->cursor ? STYLE_BOLD : STYLE_PLAIN, line);
}

static guint
count_chosen(const Picker *picker, guint *tokens)
{
    guint chosen = 0;

    *tokens = 0;
    for (guint i = 0; i < picker->count; i++) {
        chosen += picker->choices[i].chosen;
        *tokens += picker->choices[i].chosen ? picker->choices[i].tokens : 0;
    }
    return chosen;
}

static void
go_back(Picker *picker)
{
    if (picker->lines_drawn > 0)
        fprintf(stderr, "\033[%uA", picker->lines_drawn);
    fputc('\r', stderr);
    picker->lines_drawn = 0;
}

static void
draw(Picker *picker)
{
    guint tokens = 0;
    guint chosen = count_chosen(picker, &tokens);
    g_autofree char *cost = describe_tokens(tokens);
    g_autofree char *search = g_strconcat("Search: ", picker->search->str, NULL);
    g_autofree char *footer =
        picker->many ? g_strdup_printf(
                           "%u of %u chosen%s%s. Space marks, Ctrl-A all, Enter takes, Esc leaves.",
                           chosen, picker->count, tokens == 0 ? "" : ", ", cost)
                     : g_strdup("Enter takes, Esc leaves.");

    go_back(picker);
    draw_line(picker, STYLE_BOLD, picker->question);
    draw_line(picker, STYLE_PLAIN, search);
    for (guint i = picker->top; i < MIN(picker->top + ROWS, picker->matches->len); i++)
        draw_choice(picker, i);
    if (picker->matches->len == 0)
        draw_line(picker, STYLE_DIM, "  Nothing matches.");
    draw_line(picker, STYLE_DIM, footer);
    fputs("\033[J", stderr);
}

static void
move(Picker *picker, int rows)
{
    int last = MAX((int)picker->matches->len - 1, 0);

    picker->cursor = (guint)CLAMP((int)picker->cursor + rows, 0, last);
    picker->top = MIN(picker->top, picker->cursor);
    if (picker->cursor >= picker->top + ROWS)
        picker->top = picker->cursor - ROWS + 1;
}

/* Marks the matches from `first` up to `end`, or unmarks them if all are marked. */
static void
toggle(Picker *picker, guint first, guint end)
{
    bool all_chosen = true;

    end = picker->many ? MIN(end, picker->matches->len) : 0;
    for (guint i = first; i < end; i++)
        all_chosen &= ((Choice *)picker->matches->pdata[i])->chosen;
    for (guint i = first; i < end; i++)
        ((Choice *)picker->matches->pdata[i])->chosen = !all_chosen;
}

static void
edit_search(Picker *picker, Key key, char byte)
{
    GString *search = picker->search;
    const char *last = g_utf8_find_prev_char(search->str, search->str + search->len);

    if (key == KEY_TEXT)
        g_string_append_c(search, byte);
    else
        g_string_truncate(search,
                          key == KEY_ERASE && last != NULL ? (gsize)(last - search->str) : 0);
    filter(picker);
}

/* With nothing marked, Enter takes the one under the cursor. False if there is none. */
static bool
take(Picker *picker)
{
    guint tokens = 0;

    if (picker->many && count_chosen(picker, &tokens) > 0)
        return true;
    if (picker->matches->len == 0)
        return false;
    for (Choice *choice = picker->choices; choice < picker->choices + picker->count; choice++)
        choice->chosen = choice == picker->matches->pdata[picker->cursor];
    return true;
}

static bool
interact(Picker *picker)
{
    for (;;) {
        char byte = 0;

        draw(picker);
        Key key = keyboard_read(&byte);
        if (key == KEY_CANCEL || (key == KEY_ACCEPT && take(picker)))
            return key == KEY_ACCEPT;
        if (key == KEY_UP || key == KEY_DOWN)
            move(picker, key == KEY_UP ? -1 : 1);
        else if (key == KEY_PAGE_UP || key == KEY_PAGE_DOWN)
            move(picker, key == KEY_PAGE_UP ? -ROWS : ROWS);
        else if (key == KEY_TOGGLE)
            toggle(picker, picker->cursor, picker->cursor + 1);
        else if (key == KEY_TOGGLE_ALL)
            toggle(picker, 0, G_MAXUINT);
        else if (key == KEY_TEXT || key == KEY_ERASE || key == KEY_ERASE_ALL)
            edit_search(picker, key, byte);
    }
}

bool
picker_choose(const char *question, Choice *choices, guint count, bool many, GError **error)
{
    g_autoptr(GString) search = g_string_new(NULL);
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    Picker picker = {question, choices, count, many, search, matches, .name_width = 1};

    for (guint i = 0; i < count; i++) {
        g_autofree char *name = text_fit(choices[i].value, WIDEST_NAME);

        picker.name_width = MAX(picker.name_width, text_width(name));
    }
    filter(&picker);
    for (guint i = 0; i < count && !many; i++)
        move(&picker, choices[i].chosen ? (int)i : 0);

    Keyboard keyboard = keyboard_grab();
    fputs("\033[?25l", stderr);
    bool taken = interact(&picker);
    go_back(&picker);
    fputs("\033[J\033[?25h", stderr);
    keyboard_release(&keyboard);
    return taken || fail(error, E_CANCELLED, "cancelled; nothing was changed");
}
