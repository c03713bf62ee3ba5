name: provider-mutation
about: The second page is a mutation error, and the whole update must still arrive, once.
kind: ingest
labels: [provider, pages]
steps:
  - fault: {link: provider, at: next-page, do: status, status: 400, result: TRANSACTIONS_SYNC_MUTATION_DURING_PAGINATION}
  - update: {purchases: 6, page_size: 2}
