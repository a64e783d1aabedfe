/* Who gets a place that several want, or that the user has. */
#pragma once

#include "plan/survey.h"

/* A file, or a skill's folder, that one item cannot have. */
typedef struct {
    Clash clash;
    GPtrArray *wants; /* All of the item's that go there. They are refused. */
} Blockage;

/* Blockage* for whole files. Call after survey_read_files. */
GPtrArray *survey_find_blockages(Survey *survey, GError **error);

/* Refuses each want that differs from what a stronger owner has or wants in the slot. */
bool slot_refuse_rivals(Slot *slot, GError **error);
