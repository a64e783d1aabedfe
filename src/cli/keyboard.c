#include "cli/keyboard.h"

#include <poll.h>
#include <unistd.h>

#define ESCAPE '\033'
#define CONTROL(letter) ((letter)&0x1f)

/* How long the rest of an escape sequence may take, and how often signals are looked for. */
#define PATIENCE_MS 50

static const int ENDING_SIGNALS[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

Keyboard
keyboard_grab(void)
{
    Keyboard keyboard = {0};
    sigset_t held;

    sigemptyset(&held);
    for (size_t i = 0; i < G_N_ELEMENTS(ENDING_SIGNALS); i++)
        sigaddset(&held, ENDING_SIGNALS[i]);
    pthread_sigmask(SIG_BLOCK, &held, &keyboard.mask);

    tcgetattr(STDIN_FILENO, &keyboard.settings);
    struct termios raw = keyboard.settings;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG | IEXTEN);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    return keyboard;
}

void
keyboard_release(const Keyboard *keyboard)
{
    tcsetattr(STDIN_FILENO, TCSANOW, &keyboard->settings);
    pthread_sigmask(SIG_SETMASK, &keyboard->mask, NULL);
}

static bool
signal_is_waiting(void)
{
    sigset_t waiting;

    sigpending(&waiting);
    for (size_t i = 0; i < G_N_ELEMENTS(ENDING_SIGNALS); i++) {
        if (sigismember(&waiting, ENDING_SIGNALS[i]))
            return true;
    }
    return false;
}

static bool
input_comes(void)
{
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, PATIENCE_MS) > 0;
}

static Key
read_escape_sequence(void)
{
    char first = 0;
    char byte = 0;

    if (!input_comes() || read(STDIN_FILENO, &byte, 1) != 1)
        return KEY_CANCEL;
    do {
        if (!input_comes() || read(STDIN_FILENO, &byte, 1) != 1)
            return KEY_NONE;
        if (first == 0)
            first = byte;
    } while (g_ascii_isdigit(byte) || byte == ';');

    if (byte == 'A' || byte == 'B')
        return byte == 'A' ? KEY_UP : KEY_DOWN;
    if (first == '5' || first == '6')
        return first == '5' ? KEY_PAGE_UP : KEY_PAGE_DOWN;
    return KEY_NONE;
}

Key
keyboard_read(char *byte)
{
    while (!input_comes()) {
        if (signal_is_waiting())
            return KEY_CANCEL;
    }
    if (read(STDIN_FILENO, byte, 1) != 1)
        return KEY_CANCEL;
    switch (*byte) {
    case ESCAPE:
        return read_escape_sequence();
    case CONTROL('c'):
    case CONTROL('d'):
        return KEY_CANCEL;
    case '\n':
    case '\r':
        return KEY_ACCEPT;
    case ' ':
    case '\t':
        return KEY_TOGGLE;
    case CONTROL('a'):
        return KEY_TOGGLE_ALL;
    case CONTROL('p'):
        return KEY_UP;
    case CONTROL('n'):
        return KEY_DOWN;
    case CONTROL('u'):
        return KEY_ERASE_ALL;
    case CONTROL('h'):
    case '\177':
        return KEY_ERASE;
    default:
        return g_ascii_iscntrl(*byte) ? KEY_NONE : KEY_TEXT;
    }
}
