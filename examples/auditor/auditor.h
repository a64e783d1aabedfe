#pragma once

#include <outfit.h>

extern const OutfitInstaller AUDITOR;
