# In: the manifests of catalogs and suites. Out: the catalog, each suite's data set, the audit.

CPU_DATA_TARGETS = []
