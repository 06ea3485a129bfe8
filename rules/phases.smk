# In: the manifest of each trace. Out: the tables and figures under phases/.

TRACE_DATA_TARGETS = []
PHASE_TARGETS = []
