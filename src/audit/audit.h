/* What installed packages, or a source, would do to those who install them. Writes only the cache.
 */
#pragma once

#include "audit/policy.h"

typedef enum {
    SEVERITY_ERROR,
    SEVERITY_WARNING,
    SEVERITY_NOTE, /* Inventory: worth knowing, and no fault. */
    SEVERITY_COUNT,
} Severity;

typedef enum {
    CHECK_HIDDEN_TEXT,
    CHECK_SECRET,
    CHECK_POLICY,
    CHECK_DRIFT,
    CHECK_UNPINNED,
    CHECK_COMMAND,
    CHECK_PERMISSION,
    CHECK_COUNT,
} Check;

typedef struct {
    const char *id;
    const char *title;
} CheckInfo;

extern const CheckInfo AUDIT_CHECKS[CHECK_COUNT];
const char *severity_name(Severity severity); /* "error", "warning", "note". */

typedef struct {
    const char *package; /* May be NULL. */
    /* From the workspace's root; absolute for a folder elsewhere; within a remote source. */
    const char *path;
    guint line; /* These two are 0 if unknown. */
    guint column;
} Whereabouts;

typedef struct {
    Check check;
    Severity severity;
    Whereabouts where;
    const char *message;
} Remark;

typedef struct {
    GArray *remarks;        /* Remark, in the order of discovery. */
    Resolution *resolution; /* Every package that was looked at. */
    Manifest *manifest;
    guint file_count;

    const Workspace *workspace;
    Policy *policy;
    Lock *lock;
    Resolver *resolver;
    GStringChunk *strings;
} Audit;

/* `spec` is a source, with what it depends on; or NULL for the workspace's packages, as they are
 * locked. `plugins` picks from a marketplace, and may be NULL. */
Audit *audit_run(const Workspace *workspace, const char *spec, const GPtrArray *plugins,
                 GError **error);
void audit_free(Audit *audit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Audit, audit_free)

/* Looks for hidden text in a file of the workspace that no audited source accounts for. */
void audit_installed_file(Audit *audit, const char *owner, const char *path);

/* Copies its arguments, and masks any secret in the message. */
void audit_add(Audit *audit, Check check, Severity severity, Whereabouts where, const char *format,
               ...) G_GNUC_PRINTF(5, 6);
guint audit_count(const Audit *audit, Severity severity);

Node *audit_to_sarif(const Audit *audit);     /* SARIF 2.1.0. */
Node *audit_to_cyclonedx(const Audit *audit); /* A CycloneDX 1.6 bill of materials. */
