/* Compiles X.agent.yaml into the Markdown file that a model reads to become that agent. */
#pragma once

#include "installer/bmad/distribution.h"

#define AGENT_COMPONENTS "src/utility/agent-components/"

/* The pieces of text that an activation is made of, by file name. Those that `distribution` lacks,
 * or all if it is NULL, are outfit's own. */
Node *agent_components(const Distribution *distribution);

typedef struct {
    const char *name;
    const char *file;      /* What messages call its source. */
    const char *module;    /* The one whose config.yaml it loads. */
    const Node *document;  /* X.agent.yaml. */
    const Node *customize; /* The user's M-N.customize.yaml. */
    const Node *components;
    bool has_party_mode;
    Notes *notes; /* For what is not supported. */
} AgentSource;

GString *agent_compile(const AgentSource *source, GError **error);
