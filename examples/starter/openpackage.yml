name: starter
version: 1.0.0
description: One small item of each common kind, to try outfit with.
license: MIT
