name: provider-reset
about: The connection is reset in place of an update's second page.
kind: ingest
labels: [provider, pages, reset]
steps:
  - fault: {link: provider, at: next-page, do: reset}
  - update: {purchases: 6, page_size: 2}
