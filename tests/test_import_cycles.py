"""No file imports itself by way of others. Imports inside functions count, and those under TYPE_CHECKING do not."""

from graphlib import TopologicalSorter

import grimp

# Imports that close a cycle, and have yet to be removed.
KNOWN = {
    ("nodelabel.records.engine", "nodelabel.records.spark"),
}


def test_no_files_import_each_other():
    graph = grimp.build_graph("nodelabel", exclude_type_checking_imports=True, cache_dir=None)
    imports = {
        module: {other for other in graph.find_modules_directly_imported_by(module) if (module, other) not in KNOWN}
        for module in graph.modules
    }
    assert "nodelabel.report.html" in imports["nodelabel.results.result"]  # from inside a function
    TopologicalSorter(imports).prepare()  # its CycleError names the files
