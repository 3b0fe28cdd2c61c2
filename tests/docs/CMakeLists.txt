flowprof_python_test(docs_pages test_pages.py LABELS unsanitized)
flowprof_python_test(docs_snippets test_snippets.py LABELS unsanitized)
flowprof_python_test(docs_commands test_commands.py LABELS heavy)
