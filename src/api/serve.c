/* A C plugin as an executable. Here the library is the whole program, so it uses the streams. */
#include "api/context.h"

#include "doc/document.h"

#include <stdio.h>
#include <stdlib.h>

static void
say(const char *line)
{
    fprintf(stderr, "%s\n", line);
}

static Node *
read_request(GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char buffer[BUFSIZ];

    for (size_t count; (count = fread(buffer, 1, sizeof buffer, stdin)) > 0;)
        g_string_append_len(text, buffer, (gssize)count);
    return document_parse(FORMAT_JSON, slice_of_string(text), "stdin", error);
}

static Node *
serve(const OutfitInstaller *installer, const char *stage, GError **error)
{
    Workspace workspace = {.console.say = say};
    g_autoptr(Node) request = g_str_equal(stage, "describe") ? node_new_map() : read_request(error);

    return request == NULL ? NULL
                           : context_call((void *)installer, &workspace, stage, request, error);
}

static Node *
describe_failure(const GError *error)
{
    Node *reply = node_new_map();
    Node *failure = node_set(reply, "error", node_new_map());

    node_set_string(failure, "code", error_code(error));
    node_set_string(failure, "message", error->message);
    return reply;
}

int
outfit_installer_main(const OutfitInstaller *installer, int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Node) reply = NULL;
    g_autoptr(GString) text = g_string_new(NULL);

    if (argc == 2)
        reply = serve(installer, argv[1], &error);
    else
        fail(&error, E_USAGE, "run this plugin with: outfit installers run %s", installer->id);
    if (error != NULL)
        reply = describe_failure(error);
    json_write_compact(reply, text);
    bool sent = puts(text->str) >= 0 && fflush(stdout) == 0;
    return sent && error == NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}
