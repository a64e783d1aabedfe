executable('outfit-bench-detect', 'detect.c', dependencies: liboutfit_dependency)
