name: kill-between-pages
about: The pipeline is killed as an update's second page arrives.
kind: ingest
labels: [provider, pages, restart]
steps:
  - fault: {link: provider, at: next-page, do: kill}
  - update: {purchases: 6, page_size: 2}
