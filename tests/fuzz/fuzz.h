/* The fuzz targets. Each takes any bytes, and aborts if a property of its parser fails. */
#pragma once

#include "base/text.h"

void fuzz_json(Slice input);
void fuzz_toml(Slice input);
void fuzz_yaml(Slice input);
void fuzz_frontmatter(Slice input);
void fuzz_sections(Slice input);
void fuzz_edit(Slice input);

void fuzz_lock(Slice input);
void fuzz_receipt(Slice input);
void fuzz_journal(Slice input);
void fuzz_source(Slice input);
void fuzz_range(Slice input);
void fuzz_glob(Slice input);

/* Takes the first line off `input`, for targets that need two texts. */
char *take_line(Slice *input);
