/* The options that choose a registry, a profile and a key. main.c hands them to the library. */
#pragma once

#include "cli/command.h"

// clang-format off
#define PROFILE_OPTION \
    {"profile", 0, OPTION_VALUE, "NAME", "Use this profile of the remote registry", NULL}
#define API_KEY_OPTION \
    {"api-key", 0, OPTION_VALUE, "KEY", "Use this API key; - reads it from standard input", NULL}
#define REGISTRY_OPTIONS \
    {"local", 0, OPTION_FLAG, NULL, "Never ask the remote registry for a name", NULL}, \
    {"remote", 0, OPTION_FLAG, NULL, "Ask only the remote registry for a name", NULL}, \
    PROFILE_OPTION, \
    API_KEY_OPTION
// clang-format on
