/* Single keys from the terminal. */
#pragma once

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <termios.h>

typedef enum {
    KEY_NONE, /* The window changed, or the key means nothing here. */
    KEY_TEXT,
    KEY_UP,
    KEY_DOWN,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN,
    KEY_TOGGLE,
    KEY_TOGGLE_ALL,
    KEY_ERASE,
    KEY_ERASE_ALL,
    KEY_ACCEPT,
    KEY_CANCEL,
} Key;

typedef struct {
    struct termios settings;
    sigset_t mask;
} Keyboard;

/* Until keyboard_release nothing is echoed, and a signal that would end the program waits. */
Keyboard keyboard_grab(void);
void keyboard_release(const Keyboard *keyboard);

/* `byte` is set for KEY_TEXT. A waiting signal, or the end of input, reads as KEY_CANCEL. */
Key keyboard_read(char *byte);
