/* The options that choose a profile and a key. main.c hands them to the library. */
#pragma once

#include "cli/command.h"

#define PROFILE_OPTION                                                                      \
    {                                                                                       \
        "profile", 0, OPTION_VALUE, "NAME", "Use this profile of the remote registry", NULL \
    }
#define API_KEY_OPTION                                                                         \
    {                                                                                          \
        "api-key", 0, OPTION_VALUE, "KEY", "Use this key; \"-\" reads it from standard input", \
            NULL                                                                               \
    }
