/* One program for all targets: `fuzz --target=NAME`, followed by libFuzzer's own arguments. */
#include "fuzz.h"

#include <stdint.h>
#include <string.h>

#define TARGET_OPTION "--target="

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Each has a folder of the same name in seeds/. */
static const struct {
    const char *name;
    void (*run)(Slice input);
} targets[] = {
    {"edit", fuzz_edit},         {"frontmatter", fuzz_frontmatter},
    {"glob", fuzz_glob},         {"journal", fuzz_journal},
    {"json", fuzz_json},         {"lock", fuzz_lock},
    {"range", fuzz_range},       {"receipt", fuzz_receipt},
    {"sections", fuzz_sections}, {"source", fuzz_source},
    {"toml", fuzz_toml},         {"yaml", fuzz_yaml},
};

/* libFuzzer passes no context to its callback. */
static void (*chosen)(Slice input);

char *
take_line(Slice *input)
{
    Slice line = {0};

    slice_next_line(input, &line);
    return slice_dup(line);
}

int
LLVMFuzzerInitialize(int *count, char ***arguments)
{
    const char *option = *count > 1 ? (*arguments)[1] : "";

    for (size_t i = 0; g_str_has_prefix(option, TARGET_OPTION) && i < G_N_ELEMENTS(targets); i++) {
        if (g_str_equal(option + strlen(TARGET_OPTION), targets[i].name))
            chosen = targets[i].run;
    }
    if (chosen == NULL)
        g_error("the first argument must be " TARGET_OPTION "NAME");
    g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
    return 0;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    chosen((Slice){(const char *)data, size});
    return 0;
}
