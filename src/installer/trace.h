/* OpenTelemetry spans for the stages of installers. A NULL Trace is tracing turned off, and every
 * function takes it, at no cost. Thread-safe. */
#pragma once

#include "base/workspace.h"

typedef struct Trace Trace;
typedef struct TraceSpan TraceSpan;

/* NULL unless `file` is given or the OTEL_EXPORTER_OTLP_* variables name a collector. */
Trace *trace_new(const Workspace *workspace, const char *file);

/* Writes the file, sends the spans and frees the trace. What goes wrong is only a warning. */
void trace_finish(Trace *trace);

/* Opens the span "installer.STAGE", which belongs to the trace. */
TraceSpan *trace_open(Trace *trace, const char *stage, const char *id, const char *version);
void trace_close(TraceSpan *span, const GError *failure);

/* TRACEPARENT for a program that runs within the open span of installer `id`, or NULL. */
char *trace_parent(Trace *trace, const char *id);
