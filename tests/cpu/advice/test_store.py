import json

FORMAT_1 = {
    "Advisor": "knowledge cpus prepared prepared_estimates synthetic",
    "Knowledge": "parts workloads measured space prior",
    "Part": "suite parallel sliced surface scaling anchors",
    "Surface": "space blocks workloads",
    "FeatureSpace": "names centre scale covariance bounds",
    "Block": "kernel points support targets centre spread calibration generation_variance slopes",
    "Kernel": "amplitudes lengths",
    "Points": "position missing cpu family",
    "WorkloadPrior": "centre covariance amplitudes widening",
}


def test_the_stored_layout_changes_only_with_its_format_number(results):
    """If this fails, users' stored models no longer open: raise FORMAT and write a migration."""
    layout = {}

    def note(node):
        if "class" in node:
            layout[node["class"]] = " ".join(node["fields"])
        return node

    index = json.loads((results / "advisor/advisor.json").read_text(), object_hook=note)
    assert (index["format"], layout) == (1, FORMAT_1)
