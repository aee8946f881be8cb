"""No file imports itself by way of others. Imports inside functions count, and those under TYPE_CHECKING do not."""

from graphlib import TopologicalSorter

import grimp


def test_no_files_import_each_other():
    graph = grimp.build_graph("nodelabel", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "nodelabel.report.html" in imports["nodelabel.results.result"]  # from inside a function
    TopologicalSorter(imports).prepare()  # its CycleError names the files
