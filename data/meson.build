data_sources = []
